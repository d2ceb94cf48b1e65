package io.tributary.test.internal;

import io.tributary.autoconfigure.TributaryAutoConfiguration;
import io.tributary.autoconfigure.TributaryStreamsAutoConfiguration;
import io.tributary.command.internal.ResponseProperties;
import io.tributary.command.internal.client.Loopback;
import io.tributary.command.internal.client.PendingCalls;
import io.tributary.deadletter.DeadLetter;
import io.tributary.deadletter.DeadLetterCause;
import io.tributary.deadletter.DeadLetterQuery;
import io.tributary.deadletter.DeadLetters;
import io.tributary.deadletter.ReplayOptions;
import io.tributary.deadletter.ReplayReport;
import io.tributary.internal.MemoryBudget;
import io.tributary.internal.cluster.TopicLimits;
import io.tributary.internal.cluster.TopicRecords;
import io.tributary.internal.settings.Settings;
import io.tributary.replay.internal.DefaultDeadLetters;
import io.tributary.replay.internal.LetterService;
import io.tributary.runtime.internal.records.LoggedStores;
import io.tributary.test.Scenario;
import java.util.List;
import org.apache.kafka.streams.state.Stores;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;

/** The beans of a {@link Scenario}. It comes first, so that its topics take the place of the broker's. */
@AutoConfiguration(before = {TributaryAutoConfiguration.class, TributaryStreamsAutoConfiguration.class})
public final class ScenarioAutoConfiguration {
    private ScenarioAutoConfiguration() {}

    @Bean
    DefaultScenario scenario(ApplicationContext context, Engine engine, Settings settings) {
        if (context.getEnvironment().getProperty(ScenarioCustomizerFactory.SOME_STEPS, Boolean.class, false)) {
            settings.allowAny();
        }
        return new DefaultScenario(new Application(context), engine);
    }

    /** A letter that a test finds through this bean counts as looked at. */
    @Bean
    @Primary
    DeadLetters scenarioDeadLetters(DefaultScenario scenario, ObjectProvider<LetterService> service) {
        DeadLetters letters = new DefaultDeadLetters(service::getObject);
        return new DeadLetters() {
            @Override
            public List<DeadLetter> find(DeadLetterQuery query) {
                return scenario.seen(letters.find(query));
            }

            @Override
            public List<DeadLetterCause> summarize(DeadLetterQuery query) {
                return letters.summarize(query);
            }

            @Override
            public ReplayReport replay(DeadLetterQuery query, ReplayOptions options) {
                return letters.replay(query, options);
            }

            @Override
            public int discard(DeadLetterQuery query) {
                return letters.discard(query);
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty(ScenarioCustomizerFactory.ON_BROKER)
    static class OnBroker {
        @Bean
        BrokerEngine scenarioEngine(ApplicationContext context) {
            return new BrokerEngine(new Application(context));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty(name = ScenarioCustomizerFactory.ON_BROKER, havingValue = false)
    static class WithoutBroker {
        @Bean
        DriverEngine scenarioEngine(ApplicationContext context) {
            return new DriverEngine(new Application(context));
        }

        @Bean
        ScenarioClock scenarioClock() {
            return new ScenarioClock();
        }

        /** A test could not start quickly on RocksDB. */
        @Bean
        LoggedStores scenarioStores(TopicLimits limits, MemoryBudget memory) {
            return new LoggedStores(limits, memory, Stores::inMemoryKeyValueStore);
        }

        @Bean
        TopicRecords scenarioTopics(DriverEngine engine) {
            return engine.topics();
        }

        @Bean
        Loopback scenarioLoopback(TopicRecords topics, PendingCalls calls, ResponseProperties responses) {
            return new Loopback(topics, calls, responses);
        }
    }
}
