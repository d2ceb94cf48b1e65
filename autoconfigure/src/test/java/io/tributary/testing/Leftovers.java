package io.tributary.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Fails any test that leaves a thread of Streams or Tributary running, or a record that it did not expect in a topic
 * that it awaited. JUnit finds it as a service, so it applies to every test.
 */
public final class Leftovers implements InvocationInterceptor, BeforeAllCallback, AfterEachCallback {

    /** The idle threads that complete a client's futures hold nothing, and end by themselves. */
    private static final Pattern WATCHED =
            Pattern.compile("StreamThread|StateUpdater|CleanupThread|^tributary-(?!calls-)");

    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(Leftovers.class);

    /** Runs the check when the current test has ended, unless the test gives another for the same subject. */
    static void checkAtEnd(String subject, Runnable check) {
        if (Thread.currentThread().getThreadGroup() instanceof TestRun run) {
            run.lastChecks.put(subject, check);
        }
    }

    /** A broker that is still running when {@link Scratch} deletes its logs halts the JVM, which fails the build. */
    @Override
    public void beforeAll(ExtensionContext context) {
        context.getRoot().getStore(NAMESPACE).computeIfAbsent("shared broker", key ->
                (AutoCloseable) Kafka::closeShared);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOf(context).execute(test::proceed);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        runOf(context).execute(test::proceed);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        runOf(context).verify(Duration.ofSeconds(30));
    }

    private static TestRun runOf(ExtensionContext context) {
        return context.getStore(NAMESPACE).computeIfAbsent(TestRun.class, type -> new TestRun(), TestRun.class);
    }

    /** Tests run side by side, so each has a thread group, which the threads that it starts inherit. */
    static final class TestRun extends ThreadGroup {

        private final Map<String, Runnable> lastChecks = new ConcurrentHashMap<>();

        TestRun() {
            super("test");
        }

        void execute(org.assertj.core.api.ThrowableAssert.ThrowingCallable test) throws Throwable {
            CompletableFuture<Throwable> outcome = new CompletableFuture<>();
            Thread thread = new Thread(this, () -> outcome.complete(catchThrowable(test)), "test");
            thread.start();
            try {
                if (outcome.get() != null) {
                    throw outcome.get();
                }
            } finally {
                thread.interrupt(); // passes on JUnit's timeout
            }
        }

        void verify(Duration timeToEnd) {
            Waits.patiently()
                    .atMost(timeToEnd)
                    .untilAsserted(() -> assertThat(watchedThreads())
                            .as("threads that the test left running")
                            .isEmpty());
            lastChecks.values().forEach(Runnable::run);
        }

        private List<String> watchedThreads() {
            Thread[] threads = new Thread[2 * activeCount() + 16];
            return Stream.of(threads)
                    .limit(enumerate(threads))
                    .map(Thread::getName)
                    .filter(WATCHED.asPredicate())
                    .toList();
        }
    }
}
