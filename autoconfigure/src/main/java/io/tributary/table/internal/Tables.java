package io.tributary.table.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.internal.settings.Settings;
import io.tributary.internal.settings.TopicSettings;
import io.tributary.serde.internal.Codecs;
import io.tributary.table.internal.cache.CacheBudget;
import io.tributary.table.internal.follow.FollowedTables;
import io.tributary.table.internal.store.RowReading;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/** The tables that the application has declared, by topic. */
public final class Tables {

    private final Settings settings;
    private final Codecs codecs;
    private final Map<String, Table> tables = new ConcurrentSkipListMap<>();
    private final Predicate<Throwable> outages;
    private final CacheBudget caches;
    private final Supplier<String> code;
    private final FollowedTables followed = new FollowedTables();
    private final Map<String, Set<String>> askedForIn = new ConcurrentHashMap<>();
    private volatile boolean complete;

    public Tables(
            Settings settings, Codecs codecs, Predicate<Throwable> outages, CacheBudget caches, Supplier<String> code) {
        this.code = SingletonSupplier.of(code);
        this.caches = caches;
        this.outages = outages;
        this.settings = settings;
        this.codecs = codecs;
    }

    /** Declares the table if need be. The key type is null for a user who looks up raw keys. */
    public Rows rows(TopicUse use, @Nullable ResolvableType keyType, ResolvableType rowType) {
        if (complete && !tables.containsKey(use.topic())) {
            throw new StartupException(
                    "The table '" + use.topic() + "' was asked for after startup, and nothing had declared it.",
                    "Ask GlobalTables for it in a constructor or a @Bean method. Or, of the tables there are: "
                            + StartupException.oneOf(tables.keySet()));
        }
        Table table = tables.computeIfAbsent(use.topic(), topic -> newTable(use));
        if (!complete) {
            StackWalker.getInstance()
                    .forEach(frame -> askedForIn
                            .computeIfAbsent(
                                    frame.getClassName() + "." + frame.getMethodName(),
                                    unused -> ConcurrentHashMap.newKeySet())
                            .add(use.topic()));
        }
        if (keyType != null) {
            table.expectKeys(keyType, codecs.tableKeys(use.topic(), keyType), use.user());
        }
        return table.view(rowType, codecs.rows(use.topic(), rowType));
    }

    public Collection<Table> all() {
        return tables.values();
    }

    public FollowedTables followed() {
        return followed;
    }

    /** The tables that were asked for at startup while that method ran. A constructor is named {@code <init>}. */
    public Set<String> askedForIn(Class<?> type, String method) {
        return askedForIn.getOrDefault(type.getName() + "." + method, Set.of());
    }

    /** Changes whenever the application's code may have. A test driver's state never outlives its code, so there it is empty. */
    public String code() {
        return all().stream().anyMatch(table -> table.progress().isOnBroker()) ? code.get() : "";
    }

    /** Takes no more tables, since the topology is being built. */
    public void complete() {
        complete = true;
    }

    private Table newTable(TopicUse use) {
        String topic = use.topic();
        Table table = new Table(
                use,
                TopicSettings.of(settings, topic).table(),
                new RowReading(codecs.warnings(topic), codecs.keylessRows(topic), outages),
                caches,
                code,
                followed);
        followed.add(table);
        return table;
    }
}
