package io.tributary.function.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tributary.deadletter.DeadLetterReason;
import io.tributary.deadletter.internal.RecordFailure;
import io.tributary.function.Deduplicate;
import io.tributary.internal.Types;
import io.tributary.internal.storage.StoredFormat;
import io.tributary.plan.internal.DeleteRule;
import io.tributary.plan.internal.State;
import io.tributary.plan.internal.StepBean;
import io.tributary.plan.internal.StepKind;
import io.tributary.plan.internal.StepSpec;
import io.tributary.runtime.internal.DropReason;
import io.tributary.runtime.internal.ExpiringStore;
import io.tributary.runtime.internal.Outcome;
import io.tributary.runtime.internal.StepLogic;
import io.tributary.runtime.internal.StepTask;
import io.tributary.runtime.internal.records.LoggedStore;
import io.tributary.runtime.internal.records.StepRecord;
import io.tributary.serde.internal.json.CanonicalJson;
import io.tributary.streams.internal.CaughtUp;
import io.tributary.topology.internal.Step;
import io.tributary.topology.internal.StepNode;
import io.tributary.topology.internal.shape.Emitter;
import io.tributary.topology.internal.shape.ResultShape;
import io.tributary.topology.internal.shape.ShapedStep;
import io.tributary.topology.internal.shape.Unwrapping;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.ThrowingSupplier;

/** A declared {@link Deduplicate}.  */
public record DeduplicateStep(StepSpec spec, ResultShape results, Duration within, boolean regroups, CaughtUp caughtUp)
        implements ShapedStep {

    private static final State SEEN = new State("seen", State.Medium.DISK, State.Content.BY_KEY);
    private static final StoredFormat FORMAT = new StoredFormat("id that was seen", 1);

    private static final int LONGEST_WHOLE = 48;

    public static StepKind<Step> kind(CaughtUp caughtUp) {
        return new StepKind<>(
                "Deduplicate",
                "deduplicates",
                Deduplicate.class,
                List.of(Set.of("from", "after")),
                List.of(SEEN),
                bean -> declare(bean, caughtUp));
    }

    private static Step declare(StepBean bean, CaughtUp caughtUp) {
        ResolvableType[] types = bean.as(Function.class).getGenerics();
        DeduplicateSettings settings = bean.settings(DeduplicateSettings.class);
        bean.rejectFuture(types[1], "Return the id itself.");
        bean.required("within", Objects.toString(settings.within(), null));
        ResultShape same = new ResultShape(
                types[0], new Unwrapping(types[0], false, false), null, null, null, DeleteRule.IF_WANTED);
        return new DeduplicateStep(
                bean.spec(settings, null, types[0], types[0]),
                same,
                requireNonNull(settings.within()),
                settings.acrossKeys(),
                caughtUp);
    }

    @Override
    public boolean keepsValues() {
        return true;
    }

    @Override
    public boolean needsKeysTogether() {
        return true;
    }

    @Override
    public String atLeastOnceRisk() {
        return "can lose a record, by remembering its id";
    }

    /** A record without an id may go anywhere. */
    @Override
    public BiFunction<StepTask, StepRecord, byte[]> gathering() {
        return (task, arrived) -> {
            Object value = task.codecs().decode(arrived).value();
            byte[] id = value == null
                    ? null
                    : RecordFailure.guard(DeadLetterReason.STEP_FAILED, () -> idOf(task.bean(), value));
            return id != null ? id : arrived.source().toString().getBytes(UTF_8);
        };
    }

    @Override
    public void wire(StepNode node) {
        if (regroups && node.flow().isRows()) {
            throw spec.invalid(
                    "has acrossKeys, but takes rows, whose versions would lose their order.",
                    "Remove acrossKeys, or set kind: events on its source.");
        }
        LoggedStore store = node.state().store(SEEN);
        Function<StepTask, Emitter> emitters = results.wire(node);
        CaughtUp.Mark mark = caughtUp.mark();
        mark.follow(node);
        node.process(
                task -> new Logic(
                        task,
                        emitters.apply(task),
                        new ExpiringStore(
                                task.context(), task.thread(), store, FORMAT, within, now -> mark.reached(now, now)),
                        mark,
                        regroups),
                store);
    }

    private static byte @Nullable [] idOf(Object bean, Object value) {
        Object id = Types.<Function<Object, @Nullable Object>>checked(bean).apply(value);
        id = id instanceof Optional<?> maybe ? maybe.orElse(null) : id;
        return id == null
                ? null
                : id instanceof CharSequence text ? text.toString().getBytes(UTF_8) : CanonicalJson.write(id);
    }

    private static final class Logic implements StepLogic {
        private final StepTask task;
        private final Emitter emitter;
        private final ExpiringStore seen;
        private final CaughtUp.Mark mark;
        private final boolean acrossKeys;
        private final MessageDigest digest =
                ThrowingSupplier.of(() -> MessageDigest.getInstance("SHA-256")).get();

        Logic(StepTask task, Emitter emitter, ExpiringStore seen, CaughtUp.Mark mark, boolean acrossKeys) {
            this.mark = mark;
            this.task = task;
            this.emitter = emitter;
            this.seen = seen;
            this.acrossKeys = acrossKeys;
            task.onClose(seen::close);
        }

        @Override
        public Outcome process(StepRecord arrived) {
            StepRecord record = task.codecs().decode(arrived);
            Object value = record.value();
            if (value == null) {
                return emitter.delete(record);
            }
            return new Outcome.Call(
                    record,
                    bean -> task.isRebuilding(record) ? null : idOf(bean, value),
                    id -> end(record, (byte[]) id));
        }

        private void end(StepRecord record, byte @Nullable [] id) {
            byte[] entry = id == null ? null : entryOf(acrossKeys ? null : record.keyBytes(), id);
            if (entry != null && seen.get(entry, mark.written(record.timestamp(), task.now())) != null) {
                task.drop(DropReason.DUPLICATE);
                return;
            }
            emitter.emit(record, record.value(), StepRecord::withValue);
            if (entry != null) {
                seen.put(entry, seen.newEntry().toBytes());
            }
        }

        /** A long one is digested, so that all entries are small. A short one is not, as ids that count up are far quicker to store in their order. */
        private byte[] entryOf(byte @Nullable [] key, byte[] id) {
            byte[] whole = FORMAT.writer().bytes(id).bytes(key).toBytes();
            return whole.length <= LONGEST_WHOLE ? whole : Arrays.copyOf(digest.digest(whole), 16);
        }
    }
}
