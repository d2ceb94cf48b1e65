package io.tributary.table.internal.follow;

import io.tributary.internal.Digests;
import io.tributary.internal.storage.FrameReader;
import io.tributary.internal.storage.FrameWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;

/** The lookups that a result rests on, as they are stored: each question, and one digest of all the answers. */
public final class Lookups {
    public static final Lookups NONE = new Lookups(new byte[0], 0);

    private static final int HEAD = 2 * Integer.BYTES;

    private final byte[] questions;
    private final long answers;

    private Lookups(byte[] questions, long answers) {
        this.questions = questions;
        this.answers = answers;
    }

    static Lookups of(Map<One, Long> answers, int mostBytes) {
        long size = 0;
        for (One lookup : answers.keySet()) {
            size += HEAD + lookup.question().get().length;
        }
        ByteBuffer questions = ByteBuffer.allocate((int) Math.min(size, mostBytes));
        long digest = 0;
        for (Map.Entry<One, Long> lookup : answers.entrySet()) {
            byte[] question = lookup.getKey().question().get();
            if (questions.remaining() >= HEAD + question.length) {
                questions
                        .putInt(lookup.getKey().source())
                        .putInt(question.length)
                        .put(question);
                digest = Digests.then(digest, lookup.getValue());
            }
        }
        return new Lookups(Arrays.copyOf(questions.array(), questions.position()), digest);
    }

    public static Lookups readFrom(FrameReader frame) {
        return new Lookups(frame.bytes(), frame.int64());
    }

    public void writeTo(FrameWriter frame) {
        frame.bytes(questions).int64(answers);
    }

    /** The bytes that {@link #writeTo} takes. */
    public int size() {
        return Integer.BYTES + questions.length + Long.BYTES;
    }

    /** Grows with the number of lookups, and is zero for none. */
    public int weight() {
        return questions.length;
    }

    public boolean asksTheSameAs(Lookups other) {
        return Arrays.equals(questions, other.questions);
    }

    public boolean foundTheSameAs(Lookups other) {
        return answers == other.answers && asksTheSameAs(other);
    }

    /** Whether any of them would find something else now. */
    public boolean areStale(FollowedTables tables) {
        long now = 0;
        for (One lookup : all()) {
            LookupSource source = tables.source(lookup.source());
            if (source == null) {
                return true;
            }
            now = Digests.then(now, source.answer(lookup.question().get()));
        }
        return now != answers;
    }

    public List<LookupSource.Finding> explain(FollowedTables tables) {
        return all().stream()
                .flatMap(lookup -> Stream.ofNullable(tables.source(lookup.source()))
                        .map(source -> source.explain(lookup.question().get())))
                .toList();
    }

    /** Gives the triggers of each lookup, and before them its table or index. */
    public void forEachTrigger(FollowedTables tables, Consumer<LookupSource> sources, LongConsumer triggers) {
        for (One lookup : all()) {
            LookupSource source = tables.source(lookup.source());
            if (source != null) {
                sources.accept(source);
                source.triggersOf(lookup.question().get(), triggers);
            }
        }
    }

    private List<One> all() {
        List<One> all = new ArrayList<>(2);
        for (ByteBuffer rest = ByteBuffer.wrap(questions); rest.hasRemaining(); ) {
            int source = rest.getInt();
            byte[] question = new byte[rest.getInt()];
            rest.get(question);
            all.add(new One(source, Bytes.wrap(question)));
        }
        return all;
    }

    record One(int source, Bytes question) {}
}
