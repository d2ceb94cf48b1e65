package io.tributary.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.RestClient;

@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = "spring.kafka.streams.state-dir=target/state/${random.uuid}")
@EmbeddedKafka
@DirtiesContext
class OrderServiceTests {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @LocalServerPort
    int port;

    @Test
    void anOrderIsEnrichedAndItsCustomersTotalsFollowAmendmentAndCancellation() {
        call(port, "PUT /customers/c-1", "{'name':'Cafe','country':'de'}");
        call(port, "PUT /products/p-1", "{'title':'Tea','price':10}");
        call(port, "PUT /rates/old", "{'from':'2020-01-01T00:00:00Z','dollars':1.1}");
        call(port, "PUT /rates/coming", "{'from':'2999-01-01T00:00:00Z','dollars':1.2}");
        String receipt = call(port, "POST /orders", "{'customerId':'c-1','productId':'p-1','quantity':2}");
        assertThat(receipt).startsWith("201");
        String order = "/orders/" + receipt.split("'", -1)[3];

        awaitGet(order, "'product':'Tea','net':20,'tax':3.80,'risk':'low','netInDollars':22.00");
        awaitGet("/customers/c-1/totals", "{'orders':1,'items':2}");
        call(port, "PUT /customers/c-1", "{'name':'Grand Cafe','country':'de'}");
        awaitGet(order, "'name':'Grand Cafe'");

        call(port, "PUT /risk-service", "{'up':false}");
        String amendment = "{'customerId':'c-1','productId':'p-1','quantity':5}";
        assertThat(call(port, "PUT " + order, amendment, "\"1\"")).startsWith("200");
        assertThat(call(port, "PUT " + order, amendment, "\"1\"")).startsWith("412");
        awaitGet("/actuator/health", "'outages':{'withRisk'");
        call(port, "PUT /risk-service", "{'up':true}");
        awaitGet(order, "'net':50");
        awaitGet("/sales", "{'country':'de','net':50.0000}");
        awaitGet("/customers/c-1/totals", "{'orders':1,'items':5}");
        call(port, "DELETE " + order, "");
        awaitGet("/customers/c-1/totals", "{'orders':0,'items':0}");
        awaitGet(order, "404");
        awaitGet("/sales", "[]");
        assertThat(call(port, "PUT " + order, amendment)).startsWith("422").contains("cancelled");
    }

    @Test
    void badOrdersAreRefusedOrListed() {
        assertThat(call(port, "POST /orders", "{'customerId':'c','productId':'p','quantity':0}"))
                .startsWith("422")
                .contains("bad-quantity");
        assertThat(call(port, "POST /orders", "{'quantity':1}"))
                .startsWith("400")
                .contains("needs a customerId");

        call(port, "POST /orders", "{'customerId':'nobody','productId':'p','quantity':1}");
        awaitGet("/dead-letters", "'step':'withCustomer','reason':'miss'");
    }

    @Test
    void theClientProfileOnlySendsCommands(@Autowired EmbeddedKafkaBroker broker) {
        try (ConfigurableApplicationContext client = SpringApplication.run(
                OrderServiceApplication.class,
                "--spring.profiles.active=client",
                "--server.port=0",
                "--spring.kafka.bootstrap-servers=" + broker.getBrokersAsString())) {
            int clientPort = client.getEnvironment().getRequiredProperty("local.server.port", Integer.class);

            assertThat(call(clientPort, "POST /orders", "{'customerId':'c-2','productId':'p','quantity':7}"))
                    .startsWith("201");
            assertThat(client.getBean(StreamsBuilderFactoryBean.class).isRunning())
                    .isFalse();
            awaitGet("/customers/c-2/totals", "{'orders':1,'items':7}");
        }
    }

    private void awaitGet(String path, String expected) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(call(port, "GET " + path, "")).contains(expected));
    }

    /** The status and the body, with single quotes for double ones both ways. */
    private static String call(int port, String request, String body, String... ifMatch) {
        String[] parts = request.split(" ", 2);
        return RestClient.create("http://127.0.0.1:" + port)
                .method(HttpMethod.valueOf(parts[0]))
                .uri(parts[1])
                .contentType(MediaType.APPLICATION_JSON)
                .headers(headers -> Stream.of(ifMatch).forEach(headers::setIfMatch))
                .body(body.replace('\'', '"'))
                .exchange((sent, response) -> response.getStatusCode().value() + " "
                        + response.bodyTo(String.class).replace('"', '\''));
    }
}
