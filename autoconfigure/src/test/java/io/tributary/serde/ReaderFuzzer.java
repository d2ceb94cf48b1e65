package io.tributary.serde;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.internal.HeaderSets;
import io.tributary.serde.internal.Codec;
import io.tributary.serde.internal.TableKeys;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JacksonException;

/**
 * Jazzer's target. Any bytes must be read or refused on purpose, and never crash or hang a reader. A key that is read
 * must have a canonical form that is its own canonical form.
 */
public final class ReaderFuzzer {

    private static final List<Codec> VALUES = new ArrayList<>();
    private static final List<TableKeys> KEYS = new ArrayList<>();

    private ReaderFuzzer() {}

    public static void fuzzerInitialize() {
        for (String[] settings : new String[][] {
            {},
            {"format=json", "epoch-unit=millis", "strict=true"},
            {"format=debezium"},
            {"format=debezium", "epoch-unit=micros"}
        }) {
            try (Reading topic = new Reading(settings)) {
                Stream.of(Row.class, String.class, Map.class)
                        .forEach(type -> VALUES.add(topic.codecs().values("t", ResolvableType.forClass(type))));
                Stream.of(Key.class, String.class, Long.class)
                        .map(type -> topic.codecs().tableKeys("t", ResolvableType.forClass(type)))
                        .filter(TableKeys::isJson)
                        .forEach(KEYS::add);
            }
        }
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        VALUES.forEach(codec -> readOrNull(() -> codec.decode(bytes)));
        for (TableKeys keys : KEYS) {
            if (readOrNull(() -> keys.canonicalOf(bytes, HeaderSets.empty())) instanceof byte[] canonical) {
                assertThat(keys.canonicalOf(canonical, HeaderSets.empty())).isEqualTo(canonical);
            }
        }
    }

    private static Object readOrNull(Supplier<Object> read) {
        try {
            return read.get();
        } catch (JacksonException | SerializationException | NumberFormatException refused) {
            // Jackson wraps whatever a deserializer throws, which would hide a fault in one of ours.
            if (refused.getCause() instanceof NullPointerException
                    || refused.getCause() instanceof IndexOutOfBoundsException
                    || refused.getCause() instanceof ClassCastException) {
                throw refused;
            }
            return null;
        }
    }

    enum State {
        IN_PROGRESS,
        DONE
    }

    record Key(String id, BigDecimal creditLimit, Instant createdAt) {}

    record Row(
            int id,
            String fullName,
            BigDecimal creditLimit,
            State state,
            Instant createdAt,
            LocalDate day,
            LocalDateTime local,
            LocalTime time,
            Map<String, Object> extra,
            List<Row> children) {}
}
