package io.tributary.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tributary.command.CommandClients;
import io.tributary.deadletter.DeadLetters;
import io.tributary.serde.TopicSerdes;
import io.tributary.table.GlobalTables;
import io.tributary.test.Store.Buyer;
import io.tributary.test.Store.Purchase;
import io.tributary.topology.Steps;
import java.lang.reflect.Method;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

class WithoutBrokerTests extends ScenarioContract {
    @Test
    void deadlinesRetriesAndOutagesFollowTheScenariosClockAlone() {
        scenario.send("orders", "o1", new Purchase("b1", 1)).advance(Duration.ofMillis(2_999));
        assertThat(scenario.deadLetters()).isEmpty();

        store.flaky.set(2);
        scenario.send("buyers", "b1", new Buyer("Ada")).advance(Duration.ofMillis(1_900));
        assertThat(scenario.texts("greetings")).isEmpty();
        assertThat(scenario.advance(Duration.ofMillis(400)).texts("greetings")).hasSize(1);

        store.down.set(true);
        scenario.send("orders", "o1", new Purchase("b1", 1)).advance(Duration.ofMinutes(9));
        assertThat(scenario.deadLetters()).isEmpty();
        assertThat(scenario.advance(Duration.ofMinutes(2)).deadLetters()).hasSize(1);
        store.down.set(false);
        assertThat(Thread.getAllStackTraces().keySet())
                .as("Kafka's clients")
                .noneMatch(thread -> thread.getName().matches("kafka-(admin|producer).*test.*"));
    }

    @Test
    void aTestThatLeavesDeadLettersUnseenFailsAndEveryPublicBeanCanBeMocked() throws Exception {
        Careless test = new Careless();
        Method method = Object.class.getMethod("toString");
        TestContextManager manager = new TestContextManager(Careless.class);
        manager.prepareTestInstance(test);
        manager.beforeTestMethod(test, method);
        test.scenario.sendRaw("orders", "o1", "broken");

        assertThatThrownBy(() -> manager.afterTestMethod(test, method, null))
                .hasMessageContainingAll(
                        "has not looked at", "Step 'withBuyer' on orders-0@0 (unreadable-record)", "o1 = broken");
    }

    @TributaryTest(value = Store.class, properties = "wait=0s")
    @MockitoBean(types = {GlobalTables.class, TopicSerdes.class, CommandClients.class, Steps.class, DeadLetters.class})
    static class Careless {
        @Autowired
        Scenario scenario;
    }
}
