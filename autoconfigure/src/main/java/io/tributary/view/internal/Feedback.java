package io.tributary.view.internal;

import static java.util.Objects.requireNonNullElseGet;

import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.Flows;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.table.GlobalTable;
import io.tributary.table.TableIndex;
import io.tributary.table.internal.Tables;
import io.tributary.topology.internal.StepNode;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ClassUtils;

/** Knows which tables each step follows, and refuses a view that would feed itself: at startup where that shows it, and else by the lookup. */
final class Feedback {

    private static final Logger log = LoggerFactory.getLogger(Feedback.class);

    private final Tables tables;
    private final ConfigurableListableBeanFactory beans;
    private final IdentityHashMap<PlannedStep, Set<String>> following = new IdentityHashMap<>();

    Feedback(Tables tables, ConfigurableListableBeanFactory beans) {
        this.tables = tables;
        this.beans = beans;
    }

    /** Returns whether the step would feed itself by looking up a table. If not, it counts as following that from then on. */
    Predicate<String> watch(StepNode node) {
        PlannedStep step = node.planned();
        Map<String, Boolean> answers = new ConcurrentHashMap<>();
        Function<String, Boolean> ask = table -> !follow(step, table, node.flows());
        node.onceAllTypesAreKnown(() -> {
            tablesOf(step).filter(ask::apply).findFirst().ifPresent(table -> {
                throw step.spec()
                        .invalid(
                                "follows the table '" + table
                                        + "', which its own results lead to, so it would feed itself.",
                                "Write them to another topic, or take follow off one step on the way.");
            });
            return step;
        });
        return table -> requireNonNullElseGet(answers.get(table), () -> answers.computeIfAbsent(table, ask));
    }

    /** False if the step's results lead to the table, be it by way of other views' tables. */
    private synchronized boolean follow(PlannedStep step, String table, Flows flows) {
        Set<String> topics = new HashSet<>();
        Set<String> seen = new HashSet<>();
        for (List<PlannedStep> next = List.of(step); !next.isEmpty(); ) {
            next.stream()
                    .flatMap(one -> flows.reachedFrom(one).stream())
                    .flatMap(one -> one.step().resultTopics())
                    .forEach(topics::add);
            next = following.entrySet().stream()
                    .filter(one -> !Collections.disjoint(one.getValue(), topics)
                            && seen.add(one.getKey().name()))
                    .map(Map.Entry::getKey)
                    .toList();
        }
        if (!topics.contains(table)) {
            following.computeIfAbsent(step, unused -> new HashSet<>()).add(table);
        }
        return !topics.contains(table);
    }

    /** Returns whether it has warned. */
    boolean warnOfSecondLookup(PlannedStep step) {
        boolean warns = step.isBehindView() && tablesOf(step).findAny().isPresent();
        if (warns) {
            log.warn(
                    "{} comes after a step with follow, but has none itself. It looks its rows up again whenever that one gives a new result, and at no other time. Set follow = true on it.",
                    step.spec());
        }
        return warns;
    }

    private Stream<String> tablesOf(PlannedStep step) {
        return Stream.concat(
                step.step().tables().stream().map(TopicUse::topic),
                step.spec().beans().stream().flatMap(this::tablesOf));
    }

    /** Those that the bean asked for while it was made, and those that it was given. */
    private Stream<String> tablesOf(String bean) {
        Method factory = beans.containsBeanDefinition(bean)
                        && beans.getMergedBeanDefinition(bean) instanceof RootBeanDefinition root
                ? root.getResolvedFactoryMethod()
                : null;
        Set<String> asked = factory != null
                ? tables.askedForIn(factory.getDeclaringClass(), factory.getName())
                : tables.askedForIn(
                        ClassUtils.getUserClass(Types.ofBean(beans, bean).toClass()), "<init>");
        return Stream.concat(
                asked.stream(),
                Stream.of(beans.getDependenciesForBean(bean))
                        .filter(given -> beans.containsBeanDefinition(given)
                                && (beans.isTypeMatch(given, GlobalTable.class)
                                        || beans.isTypeMatch(given, TableIndex.class)))
                        .flatMap(this::tablesOf));
    }
}
