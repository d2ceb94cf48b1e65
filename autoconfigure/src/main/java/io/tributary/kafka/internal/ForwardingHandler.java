package io.tributary.kafka.internal;

import static java.util.Objects.requireNonNullElse;

import io.tributary.internal.Types;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A client with a few methods changed. Kafka's interfaces have dozens, and gain more with each release. */
public abstract class ForwardingHandler<T> implements InvocationHandler {

    private final T target;
    private final Class<?> type;

    protected ForwardingHandler(T target, Class<?> type) {
        this.target = target;
        this.type = type;
    }

    public final T proxy() {
        return Types.checked(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
    }

    @Override
    public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        return handle(method, requireNonNullElse(arguments, new Object[0]));
    }

    protected abstract @Nullable Object handle(Method method, Object[] arguments) throws Throwable;

    protected final @Nullable Object forwardTimed(Method method, Object[] arguments, LongConsumer nanos)
            throws Throwable {
        long began = System.nanoTime();
        try {
            return forward(method, arguments);
        } finally {
            nanos.accept(System.nanoTime() - began);
        }
    }

    protected final T target() {
        return target;
    }

    protected final @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException ex) {
            throw ex.getTargetException();
        }
    }
}
