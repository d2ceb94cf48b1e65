package io.tributary.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Broker;
import io.tributary.testing.ManagedService;
import io.tributary.testing.Scratch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The sample has tables, held records, aggregates, a view, replays and commands, and so every kind of topic. */
@Tag("upgrade")
class ManagedServiceTests {

    @ParameterizedTest
    @EnumSource
    void theSampleRuns(ManagedService service) {
        try (Broker broker = service.start();
                SampleProcess sample = new SampleProcess("current", "current", broker.address(), Scratch.directory())) {
            sample.call("PUT /customers/c", "{'name':'Cafe','country':'NL'}");
            sample.call("PUT /products/tea", "{'title':'Tea','price':10}");
            assertThat(sample.call("PUT /orders/o", "{'customerId':'c','productId':'tea','quantity':2}"))
                    .startsWith("20");
            sample.awaitGet("/customers/c/totals", "{'orders':1,'items':2}");
            sample.call("PUT /customers/c", "{'name':'Deli','country':'NL'}");
            sample.awaitGet("/orders/o", "'name':'Deli'");
            sample.awaitGet("/actuator/health/readiness", "200");
        }
    }
}
