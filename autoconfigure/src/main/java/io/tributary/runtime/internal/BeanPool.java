package io.tributary.runtime.internal;

import io.tributary.hook.internal.TaskBeans;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * A task's instances of its step's bean. A prototype gets one more whenever all are in use, so that none is ever in two
 * calls; a singleton is simply found again.
 */
final class BeanPool {

    private final TaskBeans beans;
    private final String name;
    private final Deque<Object> idle = new ConcurrentLinkedDeque<>();

    BeanPool(TaskBeans beans, String name) {
        this.beans = beans;
        this.name = name;
        idle.push(beans.get(name));
    }

    Loan borrow() {
        return new Loan(beans.beginCall());
    }

    /** Until it is given back, the task's hooks are not cleaned up. */
    final class Loan {
        private final boolean granted;
        private @Nullable Object bean;

        private Loan(boolean granted) {
            this.granted = granted;
        }

        Object bean() {
            if (!granted) {
                throw new IllegalStateException(beans + " has closed");
            }
            Object free = idle.poll();
            bean = free != null ? free : beans.getDuringCall(name);
            return bean;
        }

        void giveBack() {
            if (bean != null) {
                idle.push(bean);
            }
            beans.endCall();
        }
    }
}
