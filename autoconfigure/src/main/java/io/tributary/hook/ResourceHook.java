package io.tributary.hook;

/**
 * A bean that holds a resource while records flow. Any singleton or step may implement it.
 *
 * <p>A singleton is set up before Streams starts, in {@code @Order}, and cleaned up after its threads end, in reverse.
 * A prototype-scoped step gets one instance for each stream task, used by one thread at a time, which is set up when
 * the task opens and cleaned up when it closes or moves.
 *
 * <p>Every setup that returned gets exactly one cleanup, before any bean is destroyed. Cleanup waits for running steps,
 * up to {@code tributary.shutdown-timeout}.
 */
public interface ResourceHook {

    /**
     * Opens the resource, before the first record. If it throws there is no cleanup, so it must release what it has
     * opened. A singleton's failure fails startup; a task's failure fails its stream thread.
     */
    void setup(HookContext context) throws Exception;

    /** Releases the resource, after the last record. A failure is logged, and the other cleanups still run. */
    void cleanup() throws Exception;
}
