package io.tributary.serde.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tributary.internal.Text;
import io.tributary.serde.internal.format.SerdeRequest;
import io.tributary.serde.internal.format.TopicWarnings;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Nullness;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;

/** The fields of one type, numbered, and the rules by which the names in an object match them. */
final class KnownFields {

    /** The field by which Debezium marks a flattened row as deleted. */
    static final String DELETE_MARK = "__deleted";

    /** What Debezium and Kafka Connect put around a row, apart from the fields that hold the row. */
    private static final Set<String> METADATA = Set.of("source", "transaction", "ts_ms", "ts_us", "ts_ns", "schema");

    private static final int MOST_REMEMBERED = 2_000;
    private static final int LONGEST_REMEMBERED = 200;

    private final Class<?> type;
    private final boolean takesAnyName;
    private final boolean dropsUnknown;

    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> exact = new HashMap<>();
    private final Map<String, Set<Integer>> folded = new HashMap<>();
    private final Set<String> ignored;
    private final BitSet required = new BitSet();
    /** The fields that a row could have, unlike those that only an envelope would. */
    private final BitSet ofRows = new BitSet();
    /** A bean's {@code isActive()} makes the property {@code active}, though its field and its column have the prefix. */
    private final Map<String, Set<Integer>> prefixed = new HashMap<>();

    /** The records of a topic repeat their names, and mostly their order. */
    private final Map<String, FieldName> seen = new ConcurrentHashMap<>();

    private final FieldName start = new FieldName("", -1, List.of());

    private final boolean isLenient;

    KnownFields(
            BeanDeserializerBase bean,
            DeserializationConfig config,
            Set<String> ignored,
            boolean passesOn,
            boolean inexact,
            SerdeRequest.Strictness strictness) {
        boolean strict = strictness == SerdeRequest.Strictness.STRICT;
        this.isLenient = strictness == SerdeRequest.Strictness.AS_SECOND_RELEASE;
        this.type = bean.handledType();
        this.takesAnyName = bean.hasAnySetter();
        this.dropsUnknown = !takesAnyName
                && !passesOn
                && !bean.getValueInstantiator().canCreateUsingDelegate()
                && (type.isRecord() || !bean.getValueInstantiator().canCreateFromObjectWith())
                && config.getProblemHandlers() == null;
        this.ignored = ignored;
        for (Iterator<SettableBeanProperty> all = bean.properties(); all.hasNext(); ) {
            SettableBeanProperty property = all.next();
            int number = add(property.getName());
            property.findAliases(config).forEach(alias -> exact.putIfAbsent(alias.getSimpleName(), number));
            if (inexact
                    && !isLenient
                    && ClassUtils.resolvePrimitiveIfNecessary(property.getType().getRawClass()) == Boolean.class) {
                prefixed.put("is" + Text.folded(property.getName()), Set.of(number));
            }
            required.set(number, strict && !ignored.contains(property.getName()) && isNeeded(property));
        }
        Set<String> withUnwrapped = new TreeSet<>();
        bean.collectAllPropertyNamesTo(withUnwrapped);
        withUnwrapped.stream().filter(name -> !exact.containsKey(name)).forEach(this::add);
        if (inexact) {
            exact.forEach((name, number) -> folded.computeIfAbsent(Text.folded(name), unused -> new TreeSet<>())
                    .add(number));
        }
    }

    boolean isEmpty() {
        return names.isEmpty();
    }

    /** Whether no code sees the value of a name that matches no field. A creator could take it, or return a subclass that does. */
    boolean dropsUnknown() {
        return dropsUnknown;
    }

    /** Stands before the first name of an object. */
    FieldName start() {
        return start;
    }

    FieldName after(FieldName previous, String text) {
        FieldName name = previous.next;
        if (name != null && name.spelling.getValue().equals(text)) {
            return name;
        }
        name = seen.get(text);
        if (name == null) {
            name = new FieldName(text, numberOf(text), List.copyOf(resembling(text)));
            // Half of a surrogate pair has no bytes to expect.
            if (seen.size() >= MOST_REMEMBERED
                    || text.length() > LONGEST_REMEMBERED
                    || !UTF_8.newEncoder().canEncode(text)) {
                return name;
            }
            seen.put(text, name);
        }
        previous.next = name;
        return name;
    }

    String nameOf(int number) {
        return names.get(number);
    }

    /**
     * Decides which inexact names stand for a field. One whose field is also given exactly stays unknown.
     *
     * @param given the fields that have been given so far, to which this adds those that the names give exactly
     * @return the field's name for each inexact name that stands for one
     */
    Map<String, String> resolve(List<String> found, BitSet given, DeserializationContext context) {
        found.stream().mapToInt(this::numberOf).filter(number -> number >= 0).forEach(given::set);
        Map<String, String> renamed = new HashMap<>();
        Map<String, String> claimedBy = new HashMap<>();
        for (String name : found) {
            List<String> open = numberOf(name) >= 0 || isOutranked(name, found)
                    ? List.of()
                    : resembling(name).stream()
                            .filter(number -> !given.get(number))
                            .map(names::get)
                            .toList();
            if (open.size() > 1) {
                context.reportInputMismatch(
                        type, "The field '%s' could be any of %s in %s", name, open, type.getName());
            }
            for (String field : open) {
                String rival = claimedBy.put(field, name);
                if (rival != null && !rival.equals(name)) {
                    context.reportInputMismatch(
                            type,
                            "The fields '%s' and '%s' could both be '%s' in %s",
                            rival,
                            name,
                            field,
                            type.getName());
                }
                renamed.put(name, field);
            }
        }
        return renamed;
    }

    /** Judges a whole object, before its instance is built. */
    void check(BitSet given, List<String> unknown, DeserializationContext context) {
        if (!unknown.isEmpty() && !takesAnyName && !given.intersects(ofRows)) {
            checkForeign(given, unknown, context);
        }
        if (!isLenient && !takesAnyName && unknown.size() > 1 && context.getAttribute(TopicWarnings.class) != null) {
            ForeignEnvelope foreign =
                    ForeignEnvelope.of(unknown, name -> numberOf(name) >= 0 && given.get(numberOf(name)));
            if (foreign != null) {
                context.reportInputMismatch(
                        type,
                        "Found the envelope of %s, but expected %s. Capture the table with Debezium, or declare a type with the field '%s'",
                        foreign.tool(),
                        type.getName(),
                        foreign.row());
            }
        }
        for (int number = required.nextSetBit(0); number >= 0; number = required.nextSetBit(number + 1)) {
            if (!given.get(number)) {
                context.reportInputMismatch(
                        type,
                        "Found no field '%s', which %s needs since the topic is strict",
                        names.get(number),
                        type.getName());
            }
        }
    }

    /** A type that does not take the mark would make a deleted row look alive. */
    void checkDeleteMark(@Nullable String value, DeserializationContext context) {
        if ("true".equalsIgnoreCase(value)
                && !takesAnyName
                && context.getAttribute(TopicWarnings.class) instanceof TopicWarnings warnings) {
            refuse("a row that Debezium has marked as deleted", warnings, context);
        }
    }

    private int numberOf(String name) {
        return exact.getOrDefault(name, -1);
    }

    /** The fields that a name which is not exact could stand for. */
    private Set<Integer> resembling(String name) {
        String plain = Text.folded(name);
        return ignored.contains(name) ? Set.of() : folded.getOrDefault(plain, prefixed.getOrDefault(plain, Set.of()));
    }

    private boolean isOutranked(String name, List<String> found) {
        String plain = Text.folded(name);
        return !folded.containsKey(plain)
                && prefixed.containsKey(plain)
                && found.stream().map(Text::folded).anyMatch(plain.substring(2)::equals);
    }

    private void refuse(String found, TopicWarnings warnings, DeserializationContext context) {
        context.reportInputMismatch(
                type, "Found %s, but expected %s. Set %s=debezium", found, type.getName(), warnings.setting("format"));
    }

    private void checkForeign(BitSet given, List<String> unknown, DeserializationContext context) {
        if (!(context.getAttribute(TopicWarnings.class) instanceof TopicWarnings warnings)) {
            return;
        }
        boolean isWrapper = unknown.contains("payload") && (unknown.contains("schema") || exact.containsKey("schema"));
        boolean isEnvelope = unknown.contains("op") && (unknown.contains("after") || unknown.contains("before"));
        if (isWrapper || isEnvelope) {
            refuse(isWrapper ? "Kafka Connect's schema and payload" : "a Debezium envelope", warnings, context);
        }
        if (given.isEmpty()) {
            warnings.add(
                    TopicWarnings.Reason.NO_SHARED_FIELD,
                    () -> "has an object with the fields " + Text.line(unknown) + ", none of which " + type.getName()
                            + " has, so it is read as nulls and zeros. Use the fields " + names + ", or set "
                            + warnings.setting("strict") + " to refuse it");
        }
    }

    private int add(String name) {
        names.add(name);
        ofRows.set(names.size() - 1, !METADATA.contains(Text.dashed(name).replace('-', '_')));
        exact.put(name, names.size() - 1);
        return names.size() - 1;
    }

    private static boolean isNeeded(SettableBeanProperty property) {
        AnnotatedMember member = property.getMember();
        if (property.getType().isReferenceType() || property.isInjectionOnly() || member == null) {
            return false;
        }
        Nullness nullness = member.getMember() instanceof Executable code
                ? code.getParameterCount() == 0
                        ? Nullness.NULLABLE
                        : Nullness.forParameter(code.getParameters()[
                                member instanceof AnnotatedParameter parameter ? parameter.getIndex() : 0])
                : member.getMember() instanceof Field field ? Nullness.forField(field) : Nullness.UNSPECIFIED;
        return nullness != Nullness.NULLABLE;
    }
}
