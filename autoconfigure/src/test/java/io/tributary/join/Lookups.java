package io.tributary.join;

import io.tributary.testing.App;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

/** One join that tests point at their own rows through settings. */
class Lookups {
    static App app(App app, String... settings) {
        return app.with(Stream.of(settings)
                .map(setting -> "tributary.joins.find." + setting)
                .toArray(String[]::new));
    }

    static String json(Object value) {
        return value == null ? null : JsonMapper.shared().writeValueAsString(value);
    }

    record Row(String id, String name, List<String> tags, BigDecimal from, BigDecimal until, Instant since) {
        static Row named(String id, String name) {
            return new Row(id, name, null, null, null, null);
        }
    }

    record Ask(String name, Double at, Instant when) {}

    static class One {
        @Bean
        @GlobalJoin(from = "${app}-in", table = "${app}-rows", to = "${app}-out")
        ValueJoinerWithStreamAndMappedKey<String, String, Ask, Row, String> find() {
            return (key, mapped, ask, row) -> mapped + ">" + (row == null ? null : row.id());
        }

        @Bean
        KeyValueMapper<String, Row, String> lowerCase() {
            return (key, row) -> row.name().toLowerCase(Locale.ROOT);
        }
    }

    static class ByMoment {
        @Bean
        @GlobalJoin(from = "app-in", table = "app-rows", at = "@timestamp", validFrom = "since", to = "app-out")
        ValueJoinerWithStreamAndMappedKey<String, Instant, Ask, Row, String> find() {
            return (key, at, ask, row) -> at + ">" + row.id();
        }
    }

    static class All {
        @Bean
        @GlobalJoin(from = "${app}-in", table = "${app}-rows", type = JoinType.LEFT, to = "${app}-out")
        ValueJoiner<Ask, List<Row>, String> find() {
            return (ask, rows) ->
                    rows == null ? "[]" : rows.stream().map(Row::id).toList().toString();
        }
    }
}
