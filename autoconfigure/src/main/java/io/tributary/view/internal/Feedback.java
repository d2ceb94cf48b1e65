package io.tributary.view.internal;

import io.tributary.internal.Types;
import io.tributary.internal.cluster.TopicUse;
import io.tributary.plan.internal.Flows;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.table.GlobalTable;
import io.tributary.table.TableIndex;
import io.tributary.table.internal.Tables;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ClassUtils;

/** Knows which tables each step looks up, as far as startup shows that, and refuses a view that would feed itself. */
final class Feedback {

    private static final Logger log = LoggerFactory.getLogger(Feedback.class);

    private final Tables tables;
    private final ConfigurableListableBeanFactory beans;
    private final List<PlannedStep> following = new ArrayList<>();

    Feedback(Tables tables, ConfigurableListableBeanFactory beans) {
        this.tables = tables;
        this.beans = beans;
    }

    void add(PlannedStep step) {
        following.add(step);
    }

    /** Returns the topics that the step's results lead to, also by way of other views' tables. */
    Set<String> check(PlannedStep step, Flows flows) {
        Set<String> topics = new HashSet<>();
        Set<String> seen = new HashSet<>();
        for (List<PlannedStep> next = List.of(step); !next.isEmpty(); ) {
            next.stream()
                    .flatMap(one -> flows.reachedFrom(one).stream())
                    .flatMap(one -> one.step().resultTopics())
                    .forEach(topics::add);
            next = following.stream()
                    .filter(one -> tablesOf(one).anyMatch(topics::contains) && seen.add(one.name()))
                    .toList();
        }
        tablesOf(step).filter(topics::contains).findFirst().ifPresent(table -> {
            throw step.spec()
                    .invalid(
                            "follows the table '" + table
                                    + "', which its own results lead to, so it would feed itself.",
                            "Write them to another topic, or take follow off one step on the way.");
        });
        return Set.copyOf(topics);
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
