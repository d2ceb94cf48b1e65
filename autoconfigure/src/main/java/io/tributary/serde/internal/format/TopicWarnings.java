package io.tributary.serde.internal.format;

import io.tributary.internal.Counts;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what looks wrong in one topic's records without making them unreadable, and logs the first of each kind. */
public final class TopicWarnings {

    private static final Logger log = LoggerFactory.getLogger(TopicWarnings.class);

    private final String topic;
    private final boolean logged;
    private final Consumer<String> wrong;
    private final Counts<Reason> counts = new Counts<>(Reason.class);
    private final Set<Reason> seen = ConcurrentHashMap.newKeySet();

    public TopicWarnings(String topic) {
        this(topic, true, reason -> {});
    }

    /** @param wrong is told why the topic's rows no longer match its database */
    public TopicWarnings(String topic, Consumer<String> wrong) {
        this(topic, true, wrong);
    }

    private TopicWarnings(String topic, boolean logged, Consumer<String> wrong) {
        this.wrong = wrong;
        this.topic = topic;
        this.logged = logged;
    }

    /** For reading a record once more, whose warnings have been given. */
    public TopicWarnings muted() {
        return new TopicWarnings(topic, false, reason -> {});
    }

    public String topic() {
        return topic;
    }

    public Counts<Reason> counts() {
        return counts;
    }

    /** The full name of one of the topic's settings, for a remedy. */
    public String setting(String name) {
        return "tributary.topics[" + topic + "]." + name;
    }

    public void add(Reason reason, Supplier<String> message) {
        counts.add(reason);
        if (logged && !seen.contains(reason) && seen.add(reason)) {
            log.warn("The topic '{}' {}. More like it are only counted.", topic, message.get());
        }
    }

    public void truncated() {
        counts.add(Reason.TRUNCATE);
        wrong.accept("its table was truncated, and the rows from before are still in it");
    }

    /** The values of the {@code reason} tag. */
    public enum Reason {
        /** An object has none of its type's fields. */
        NO_SHARED_FIELD,
        /** A key or value is text, but is read as binary; or is JSON, but is read as plain text. */
        LOOKS_LIKE_TEXT,
        /** A table's key cannot be decoded, so only its very bytes find the row. */
        UNREADABLE_KEY,
        /** A row replaced one whose key has other bytes but the same meaning. */
        RESPELLED_KEY,
        /** A row cannot be decoded or indexed, so no index finds it. */
        UNINDEXED_ROW,
        /** A record of a table or an aggregate has no key. */
        NO_KEY,
        /** An update of MongoDB's has no document, and is read as a delete. */
        NO_DOCUMENT,
        TRUNCATE
    }
}
