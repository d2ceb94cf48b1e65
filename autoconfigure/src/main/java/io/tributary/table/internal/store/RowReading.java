package io.tributary.table.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.serde.internal.TableKeys;
import io.tributary.serde.internal.format.TopicWarnings;
import io.tributary.table.TableNotReadyException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** How a table's records become keys and rows, and what is wrong with those that do not. */
public final class RowReading {

    private final TopicWarnings warnings;
    private final Consumer<byte @Nullable []> keyless;
    private final Predicate<Throwable> outages;
    private volatile @Nullable TableKeys keys;
    private volatile boolean keepsHeaders;
    private volatile @Nullable String hint;
    private int keysToInspect = 100;

    public RowReading(TopicWarnings warnings, Consumer<byte @Nullable []> keyless, Predicate<Throwable> outages) {
        this.outages = outages;
        this.warnings = warnings;
        this.keyless = keyless;
    }

    public void useKeys(TableKeys typed) {
        keys = typed;
    }

    public void keepHeaders() {
        keepsHeaders = true;
    }

    /** Whether one key can be written in several ways. */
    public boolean hasSpellings() {
        TableKeys typed = keys;
        return typed != null && !typed.matchByBytes();
    }

    /** The key's canonical form, or the key itself if it has none. */
    public Bytes canonicalOrSame(byte[] key) {
        try {
            return Bytes.wrap(hasSpellings() ? requireNonNull(keys).canonicalOf(key, HeaderSets.empty()) : key);
        } catch (RuntimeException unreadable) {
            return Bytes.wrap(key);
        }
    }

    /** What the topic has that would explain a miss, and what to do; or null. */
    public @Nullable String hint() {
        return hint;
    }

    /** Differs whenever the same records would be stored differently. */
    @Override
    public String toString() {
        return (hasSpellings() ? requireNonNull(keys).meaning() : "") + (keepsHeaders ? " with headers" : "");
    }

    /** A canonical key as its type, or as text if nothing has declared one. */
    public @Nullable Object decodeKey(byte[] canonical) {
        TableKeys typed = keys;
        return typed == null ? new String(canonical, UTF_8) : typed.own().decode(canonical);
    }

    /** What the key sorts by: the function's bytes for its value, or else its own. */
    public byte[] sortableKey(byte[] canonical, Function<Object, byte @Nullable []> sortable) {
        try {
            return keys == null
                    ? canonical
                    : Optional.ofNullable(decodeKey(canonical)).map(sortable).orElse(canonical);
        } catch (RuntimeException unreadable) {
            return canonical;
        }
    }

    /** A mapper may read another table, which loads at its own pace. */
    public boolean isOutage(Throwable failure) {
        return failure instanceof TableNotReadyException || outages.test(failure);
    }

    public void unindexed(byte[] key, Throwable failure) {
        warnings.add(
                TopicWarnings.Reason.UNINDEXED_ROW,
                () -> "has a row that cannot be indexed, so no lookup finds it, under the key "
                        + Text.line(Bytes.wrap(key)) + ": " + Text.cause(failure));
    }

    Bytes canonical(byte[] key, Headers headers) {
        if (!hasSpellings()) {
            if (keysToInspect > 0) {
                keysToInspect--;
                inspect(key);
            }
            return Bytes.wrap(key);
        }
        try {
            return Bytes.wrap(requireNonNull(keys).canonicalOf(key, HeaderSets.copyOf(headers)));
        } catch (Exception | StackOverflowError ex) {
            if (outages.test(ex)) {
                throw new KeyOutageException(ex);
            }
            String problem = "has a key that cannot be read, so its row may not be found: " + Text.cause(ex);
            warnings.add(TopicWarnings.Reason.UNREADABLE_KEY, () -> problem);
            hint = requireNonNullElse(requireNonNull(keys).warnIfText(key), problem);
            return Bytes.wrap(key);
        }
    }

    void inspect(byte[] key) {
        TableKeys typed = keys;
        if (typed != null && hint == null && typed.matchByBytes()) {
            hint = typed.warnIfText(key);
        }
    }

    byte @Nullable [] row(ConsumerRecord<byte[], byte[]> record) {
        Header version = record.headers().lastHeader(HeaderSets.VERSION);
        if (record.value() == null || (!keepsHeaders && version == null)) {
            return record.value();
        }
        return new StoredRow(
                        record.value(),
                        keepsHeaders ? record.headers() : HeaderSets.empty().add(version))
                .toBytes();
    }

    void keyless(byte @Nullable [] value) {
        keyless.accept(value);
    }

    void respelled(Bytes key) {
        warnings.add(
                TopicWarnings.Reason.RESPELLED_KEY,
                () -> "has keys that differ but are all read as " + Text.line(key)
                        + ", so the later row replaces the earlier");
    }
}
