package io.tributary.hook.internal;

import io.tributary.hook.ResourceHook;
import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.lifecycle.Phases;
import io.tributary.internal.lifecycle.ShutdownBudget;
import io.tributary.internal.lifecycle.Signal;
import io.tributary.internal.settings.Settings;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.apache.kafka.streams.processor.TaskId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/** Sets up singleton hooks before Streams starts, and releases everything that is still held once it has stopped. */
public final class Hooks implements SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(Hooks.class);

    private final DefaultListableBeanFactory beans;
    private final Settings settings;
    private final String applicationId;
    private final ShutdownBudget budget;
    private final Deque<Cleanup> singletons = new ConcurrentLinkedDeque<>();
    private final Set<TaskBeans> tasks = ConcurrentHashMap.newKeySet();
    private final Signal stepEnded = new Signal();
    private final IntSupplier streamsPhase;
    private volatile boolean running;

    public Hooks(
            DefaultListableBeanFactory beans,
            Settings settings,
            String applicationId,
            ShutdownBudget budget,
            IntSupplier streamsPhase) {
        this.streamsPhase = streamsPhase;
        this.beans = beans;
        this.settings = settings;
        this.applicationId = applicationId;
        this.budget = budget;
    }

    /** Creates a bean that steps will use. A prototype gets a trial instance, so that its needs are known at startup. */
    public void expect(String name) {
        Object bean = beans.getBean(name);
        if (beans.isPrototype(name)) {
            if (bean instanceof ResourceHook) {
                settings.allowAnyUnder(BoundHookContext.prefix(name));
            }
            beans.destroyBean(name, bean);
        }
    }

    /** Makes the settings of the singleton hooks known. */
    public void declareSettings() {
        findSingletons().keySet().forEach(name -> settings.allowAnyUnder(BoundHookContext.prefix(name)));
    }

    /** Starts to track the beans that one processor of one task obtains. */
    public TaskBeans open(String processor, TaskId task) {
        // Kafka closes no processor of a task in which one failed to start, so a predecessor may still be open.
        release(other -> other.belongsTo(task) && other.isFor(processor));
        TaskBeans opened = new TaskBeans(this, processor, task);
        tasks.add(opened);
        return opened;
    }

    /** Releases what a task had opened before one of its processors failed to start. */
    public void abandon(TaskId task) {
        release(other -> other.belongsTo(task));
    }

    @Override
    public void start() {
        budget.renew();
        try {
            findSingletons().forEach((name, hook) -> singletons.push(setUp(name, hook, Optional.empty())));
        } catch (RuntimeException | Error ex) {
            stop(); // Spring does not stop a bean whose start failed
            throw ex;
        }
        running = true;
    }

    @Override
    public void stop() {
        tasks.forEach(TaskBeans::refuseNewWork);
        tasks.stream().filter(task -> !task.isOnItsThread()).forEach(TaskBeans::close); // which ends their calls
        if (!stepEnded.await(budget.deadline(), () -> tasks.stream().noneMatch(TaskBeans::isBusy))) {
            log.warn(
                    "Cleaning up although steps still run after tributary.shutdown-timeout: {}",
                    tasks.stream().filter(TaskBeans::isBusy).toList());
        }
        tasks.forEach(TaskBeans::close);
        tasks.forEach(TaskBeans::cleanUp);
        Cleanup.runAll(singletons);
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return Math.min(
                Phases.HOOKS,
                Math.max(Integer.MIN_VALUE + 1, streamsPhase.getAsInt()) - 1); // the user may have moved Streams
    }

    /** The bean for a task. A new instance of a prototype is added to {@code cleanups}. */
    Object obtain(String name, TaskId task, Deque<Cleanup> cleanups) {
        Object bean = beans.getBean(name);
        if (beans.isPrototype(name)) {
            cleanups.push(new Cleanup(name, () -> beans.destroyBean(name, bean)));
            if (bean instanceof ResourceHook hook) {
                cleanups.push(setUp(name, hook, Optional.of(task)));
            }
        }
        return bean;
    }

    void forget(TaskBeans closed) {
        tasks.remove(closed);
        stepEnded.send();
    }

    /** An instance on another thread is left to that thread, which may still be using it. */
    private void release(Predicate<TaskBeans> which) {
        tasks.stream().filter(which).filter(TaskBeans::isOrphanedOrOurs).forEach(TaskBeans::close);
    }

    private Cleanup setUp(String name, ResourceHook hook, Optional<TaskId> task) {
        try {
            hook.setup(new BoundHookContext(name, applicationId, task, settings));
            return new Cleanup(name, hook::cleanup);
        } catch (Exception ex) {
            throw new StartupException(
                    "The setup of hook '" + name + "' failed"
                            + task.map(id -> " for task " + id).orElse("") + ": " + Text.cause(ex),
                    "Make its resource available, or correct the settings under " + BoundHookContext.prefix(name) + ".",
                    ex);
        }
    }

    /** A bean's declared type need not show that it is a hook, so the instances are asked too. */
    private Map<String, ResourceHook> findSingletons() {
        Map<String, ResourceHook> found = new LinkedHashMap<>(beans.getBeansOfType(ResourceHook.class, false, true));
        for (String name : beans.getSingletonNames()) {
            if (beans.getSingleton(name) instanceof ResourceHook hook) {
                found.putIfAbsent(name, hook);
            }
        }
        Set<ResourceHook> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Map<String, ResourceHook> ordered = new LinkedHashMap<>();
        found.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> beans.getOrder(entry.getKey(), entry.getValue())))
                .filter(entry -> seen.add(entry.getValue()))
                .forEachOrdered(entry -> ordered.put(entry.getKey(), entry.getValue()));
        return ordered;
    }
}
