package io.tributary.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Broker;
import io.tributary.testing.Kafka;
import io.tributary.testing.Scratch;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The first release's sample leaves state of every kind behind, and today's code carries on from it. */
@Tag("upgrade")
class UpgradeTests {

    private static final String[] ONCE = {"Idempotency-Key", "once"};

    @ParameterizedTest(name = "the {0} sample, with its state directory kept: {1}")
    @CsvSource({"current,true", "current,false", "released,true"})
    void parkedRecordsTotalsResponsesAndTablesCarryOn(String sample, boolean keepState) {
        Path state = Scratch.directory();
        try (Broker broker = new Broker().start();
                Kafka kafka = new Kafka(broker.address())) {
            String receipt;
            try (SampleProcess released = new SampleProcess("released", "released", broker.address(), state)) {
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

    private static String order(String customer, int quantity) {
        return "{'customerId':'" + customer + "','productId':'tea','quantity':" + quantity + "}";
    }
}
