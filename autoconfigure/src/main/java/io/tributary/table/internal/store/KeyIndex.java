package io.tributary.table.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tributary.internal.HeaderSets;
import io.tributary.serde.internal.TableKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Leads from a key's canonical form to the bytes that it may be stored under. It is built from the store, and holds only
 * keys that differ from their canonical form. Most of those just have fixed text around it, as {@code {"id":1}} has around
 * {@code 1}, and all such keys share one entry.
 */
final class KeyIndex {

    private static final int MAX_WRAPPINGS = 8;

    private final TableKeys keys;
    private final List<Wrapping> wrappings = new ArrayList<>();
    private final Map<Bytes, List<Bytes>> irregular = new HashMap<>();
    private boolean hasCanonicalKeys;

    KeyIndex(TableKeys keys) {
        this.keys = keys;
    }

    void add(Bytes stored, Bytes canonical) {
        if (stored.equals(canonical)) {
            hasCanonicalKeys = true;
            return;
        }
        Wrapping wrapping = keys.isJson() ? Wrapping.between(stored, canonical) : null;
        if (wrapping != null && !wrappings.contains(wrapping) && wrappings.size() < MAX_WRAPPINGS) {
            wrappings.add(wrapping);
        }
        if (wrapping == null || !wrappings.contains(wrapping)) {
            irregular.merge(
                    canonical,
                    List.of(stored),
                    (some, more) -> Stream.concat(some.stream(), more.stream())
                            .distinct()
                            .toList());
        }
    }

    void remove(Bytes stored, Bytes canonical) {
        irregular.computeIfPresent(canonical, (unused, spellings) -> {
            List<Bytes> left =
                    spellings.stream().filter(one -> !one.equals(stored)).toList();
            return left.isEmpty() ? null : left;
        });
    }

    /** The bytes that a key with this meaning may be stored under, apart from those given. */
    List<Bytes> spellings(Bytes canonical, Bytes except) {
        if (wrappings.isEmpty() && irregular.isEmpty() && canonical.equals(except)) {
            return List.of();
        }
        List<Bytes> spellings = new ArrayList<>(irregular.getOrDefault(canonical, List.of()));
        if (hasCanonicalKeys) {
            spellings.add(canonical);
        }
        for (Wrapping wrapping : wrappings) {
            Bytes wrapped = wrapping.around(canonical);
            if (!wrapped.equals(except) && means(wrapped, canonical)) {
                spellings.add(wrapped);
            }
        }
        spellings.removeIf(except::equals);
        return spellings;
    }

    /** A wrapping was learnt from one key, and around another it can make a third, or none. */
    private boolean means(Bytes spelling, Bytes canonical) {
        try {
            return Arrays.equals(keys.canonicalOf(spelling.get(), HeaderSets.empty()), canonical.get());
        } catch (RuntimeException notAKey) {
            return false;
        }
    }

    /** Latin-1 maps each byte to one character, so that the string methods serve for bytes. */
    private record Wrapping(String before, String after) {

        static @Nullable Wrapping between(Bytes stored, Bytes canonical) {
            String whole = new String(stored.get(), ISO_8859_1);
            String core = core(canonical);
            int at = whole.lastIndexOf(core);
            return at < 0 || core.isEmpty()
                    ? null
                    : new Wrapping(whole.substring(0, at), whole.substring(at + core.length()));
        }

        Bytes around(Bytes canonical) {
            return Bytes.wrap((before + core(canonical) + after).getBytes(ISO_8859_1));
        }

        /** Without the quotes of a string, which a stored key may lack. */
        private static String core(Bytes canonical) {
            String text = new String(canonical.get(), ISO_8859_1);
            return text.length() > 1 && text.startsWith("\"") ? text.substring(1, text.length() - 1) : text;
        }
    }
}
