package io.tributary.deploy;

import io.tributary.aggregate.TableAggregate;
import io.tributary.aggregate.TableAggregator;
import io.tributary.function.StreamFunction;
import io.tributary.join.GlobalJoin;
import io.tributary.join.JoinType;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** The application that is rolled, as a process. It uses only what the first release has, and settings choose its plan. */
@EnableAutoConfiguration
class RolledApp {
    public static void main(String[] arguments) {
        SpringApplication.run(RolledApp.class, arguments);
    }

    @Bean
    @GlobalJoin(from = "in", table = "table", type = JoinType.LEFT, to = "out")
    ValueJoiner<String, String, String> join() {
        return (value, row) -> value;
    }

    @Bean
    @StreamFunction(from = "added", to = "added-out")
    Function<String, String> added() {
        return value -> value;
    }

    @Bean
    KeyValueMapper<String, String, String> oneGroup() {
        return (key, value) -> "all";
    }

    @Bean
    @TableAggregate(from = "in", groupMapper = "oneGroup", to = "count")
    TableAggregator<String, String, String> count() {
        return TableAggregator.of(
                () -> "0",
                (count, row) -> String.valueOf(Long.parseLong(count) + 1),
                (count, row) -> String.valueOf(Long.parseLong(count) - 1));
    }
}
