package io.tributary.runtime.internal;

import io.tributary.plan.internal.StepSpec;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** The executors of all steps. */
public final class CallExecutors {

    private final boolean virtual;
    private final List<CallExecutor> executors = new CopyOnWriteArrayList<>();

    public CallExecutors(boolean virtual) {
        this.virtual = virtual;
    }

    public CallExecutor create(StepSpec step, StepStats stats) {
        String prefix = "tributary-step-" + step.id() + "-";
        CustomizableThreadFactory platform = new CustomizableThreadFactory(prefix);
        platform.setDaemon(true);
        CallExecutor executor = new CallExecutor(
                step.calls(),
                stats,
                virtual ? new VirtualThreadTaskExecutor(prefix).getVirtualThreadFactory() : platform);
        executors.add(executor);
        return executor;
    }

    public List<Attempt> running() {
        return executors.stream()
                .flatMap(executor -> executor.running().stream())
                .toList();
    }
}
