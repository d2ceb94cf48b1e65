package io.tributary.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import io.tributary.testing.Message;
import io.tributary.testing.Scratch;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each release's sample leaves state of every kind behind, and today's code carries on from it. */
@Tag("upgrade")
class UpgradeTests {

    private static final String[] ONCE = {"Idempotency-Key", "once"};

    @ParameterizedTest(name = "from {0} to the {1} sample, with its state directory kept: {2}")
    @CsvSource({
        "release-1,current,true",
        "release-1,current,false",
        "release-1,release-1,true",
        "release-2,current,false",
        "release-2,release-2,true"
    })
    void parkedRecordsTotalsResponsesAndTablesCarryOn(String release, String sample, boolean keepState) {
        Path state = Scratch.directory();
        try (Broker broker = new Broker().start();
                Kafka kafka = new Kafka(broker.address())) {
            String receipt;
            try (SampleProcess released = new SampleProcess(release, release, broker.address(), state)) {
                released.call("PUT /customers/early", "{'name':'Cafe','country':'NL'}");
                released.call("PUT /products/tea", "{'title':'Tea','price':10}");
                receipt = released.call("POST /orders", order("early", 2), ONCE);
                released.call("PUT /orders/amended", order("early", 3));
                released.call("PUT /orders/parked", order("late", 1));
                released.call("PUT /orders/parked", order("late", 4));
                released.awaitGet("/customers/early/totals", "{'orders':2,'items':5}");
                released.awaitGet("/customers/late/totals", "{'orders':1,'items':4}");
                released.awaitGet("/actuator/tributary", "'waiting':2");
            }

            try (SampleProcess upgraded =
                    new SampleProcess(sample, "current", broker.address(), keepState ? state : Scratch.directory())) {
                assertThat(upgraded.call("POST /orders", order("early", 99), ONCE))
                        .startsWith("201")
                        .isEqualTo(receipt);
                upgraded.call("PUT /orders/amended", order("early", 7));
                upgraded.call("PUT /customers/late", "{'name':'Deli','country':'DE'}");

                upgraded.awaitGet("/customers/early/totals", "{'orders':2,'items':9}");
                upgraded.awaitGet("/orders/amended", "'name':'Cafe','country':'NL'},'product':'Tea','net':70");
                upgraded.awaitGet("/orders/parked", "'name':'Deli','country':'DE'},'product':'Tea','net':40");
                assertThat(upgraded.output())
                        .doesNotContain("Rebuilding the stores")
                        .contains("Loaded table 'customers': " + (keepState ? 0 : 1) + " rows read");
            }

            assertThat(kafka.read("orders"))
                    .as("a repeated command has no effect")
                    .hasSize(5);
            assertThat(kafka.read("orders-enriched"))
                    .hasSize(5)
                    .filteredOn(result -> result.key().equals("parked"))
                    .extracting(result -> result.json().at("/order/quantity").asInt())
                    .containsExactly(1, 4);
            assertThat(kafka.read("order-service.dead-letters")).isEmpty();
        }
    }

    @Test
    void aRollFromTheSecondReleaseKeepsHeldCallsStatesAndLetters() {
        try (Broker broker = new Broker().start();
                Kafka kafka = new Kafka(broker.address());
                SampleProcess released =
                        new SampleProcess("release-2", "release-2", broker.address(), Scratch.directory())) {
            released.call("PUT /customers/early", "{'name':'Cafe','country':'NL'}");
            released.call("PUT /products/tea", "{'title':'Tea','price':10}");
            released.call("PUT /risk-service", "{'up':false}");
            IntStream.range(0, 8).forEach(number -> released.call("PUT /orders/o" + number, order("early", 1)));
            released.awaitGet("/actuator/tributary", "'waiting':8");
            Stream.of("replayed", "discarded", "open").forEach(key -> kafka.send("parcels", key, "{\"grams\":500}"));
            released.awaitGet("/actuator/tributaryrecords/causes", "'count':3");
            released.call("POST /actuator/tributaryrecords/discard", "{'key':'discarded','limit':1}");
            released.awaitGet("/actuator/tributaryrecords/causes", "'count':2");

            try (SampleProcess upgraded =
                    new SampleProcess("current", "current", broker.address(), Scratch.directory())) {
                upgraded.awaitGet("/actuator/health/readiness", "200");
                released.stop();

                assertThat(kafka.await("orders-enriched", 8))
                        .extracting(Message::key)
                        .doesNotHaveDuplicates();
                assertThat(upgraded.call("PUT /orders/o0", order("early", 2), "If-Match", "1"))
                        .startsWith("200");
                upgraded.awaitGet("/customers/early/totals", "{'orders':8,'items':9}");
                upgraded.call("PUT /bands/small", "{'from':0,'until':1000,'price':4}");
                upgraded.call("POST /actuator/tributaryrecords/replay", "{'key':'replayed','limit':1}");
                upgraded.awaitGet("/actuator/tributaryrecords/causes", "'count':1");
                assertThat(kafka.await("postage", 1)).extracting(Message::key).containsExactly("replayed");
                kafka.await("orders-enriched", 9);
            }
        }
    }

    private static String order(String customer, int quantity) {
        return "{'customerId':'" + customer + "','productId':'tea','quantity':" + quantity + "}";
    }
}
