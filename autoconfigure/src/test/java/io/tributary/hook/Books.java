package io.tributary.hook;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.function.StreamFunction;
import io.tributary.testing.Waits;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;

/** Records what hooks do, and any breach of their contract. */
final class Books {

    final List<String> events = new CopyOnWriteArrayList<>();
    final List<String> breaches = new CopyOnWriteArrayList<>();
    final Set<String> failing = ConcurrentHashMap.newKeySet();
    final Set<String> threads = ConcurrentHashMap.newKeySet();
    final AtomicInteger running = new AtomicInteger();
    final CountDownLatch letGo = new CountDownLatch(1);

    long count(String prefix) {
        return events.stream().filter(event -> event.startsWith(prefix)).count();
    }

    void assertBalanced() {
        assertThat(breaches).isEmpty();
        assertThat(names("cleanup ")).isNotEmpty().containsExactlyInAnyOrderElementsOf(names("setup "));
    }

    private List<String> names(String prefix) {
        return events.stream()
                .filter(event -> event.startsWith(prefix))
                .map(event -> event.substring(prefix.length()))
                .toList();
    }

    private void expect(boolean condition, String breach) {
        if (!condition) {
            breaches.add(breach);
        }
    }

    /** A hook that is also a function. Its input "block" waits for the test, and "die" kills the thread once. */
    final class Hook implements ResourceHook, Function<String, String>, DisposableBean {

        private final AtomicInteger users = new AtomicInteger();
        private volatile HookContext open;

        @Override
        public void setup(HookContext context) throws IOException {
            expect(open == null, "set up twice");
            if (failing.remove("setup " + context.name())) {
                throw new IOException("no connection");
            }
            open = context;
            events.add("setup " + label());
        }

        @Override
        public String apply(String value) {
            expect(open != null, "used while not set up");
            expect(users.incrementAndGet() == 1 || open.taskId().isEmpty(), "used by two threads");
            running.incrementAndGet();
            threads.add(Thread.currentThread().getName());
            try {
                if (value.equals("block")) {
                    Waits.block(letGo);
                } else if (failing.remove(value)) {
                    throw new LinkageError("fatal");
                }
                LockSupport.parkNanos(100_000);
                return value;
            } finally {
                users.decrementAndGet();
                running.decrementAndGet();
            }
        }

        @Override
        public void cleanup() throws IOException {
            expect(open != null, "cleaned up twice");
            expect(
                    open.taskId().isPresent() ? users.get() == 0 : running.get() == 0,
                    "cleaned up under a running step");
            String label = label();
            open = null;
            events.add("cleanup " + label);
            if (failing.remove("cleanup " + label)) {
                throw new IOException("cannot close");
            }
        }

        @Override
        public void destroy() {
            expect(open == null, "destroyed before cleanup");
        }

        HookContext context() {
            return open;
        }

        private String label() {
            return open.name() + open.taskId().map(task -> "@" + task).orElse("");
        }
    }

    /** Three singletons, declared out of order, and two steps with an instance for each task. */
    static class Beans {

        @Bean
        @org.springframework.core.annotation.Order(3)
        Object third(Books books) {
            return books.new Hook();
        }

        @Bean
        @org.springframework.core.annotation.Order(1)
        Hook first(Books books) {
            return books.new Hook();
        }

        @Bean
        @org.springframework.core.annotation.Order(2)
        @StreamFunction(from = "${app}-in")
        Function<String, String> second(Books books) {
            return books.new Hook();
        }

        @Bean
        @Scope("prototype")
        @StreamFunction(after = "second")
        Function<String, String> perTask(Books books) {
            return books.new Hook();
        }

        @Bean
        @Scope("prototype")
        @StreamFunction(after = "perTask", to = "${app}-out")
        Function<String, String> lastPerTask(Books books) {
            return books.new Hook();
        }
    }
}
