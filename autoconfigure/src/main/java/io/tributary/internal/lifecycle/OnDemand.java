package io.tributary.internal.lifecycle;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A Kafka client that is opened by the first thread that needs it. Opening may wait for a name server or a login, so no caller's thread does that. */
public final class OnDemand<T> implements Supplier<T> {
    private final Supplier<T> open;
    private volatile @Nullable T opened;
    private boolean closed;

    public OnDemand(Supplier<T> open) {
        this.open = open;
    }

    @Override
    public T get() {
        T client = opened;
        return client != null ? client : openOnce();
    }

    public synchronized void close(Consumer<T> close) {
        closed = true;
        T client = opened;
        if (client != null) {
            close.accept(client);
        }
    }

    private synchronized T openOnce() {
        Assert.state(!closed, "the application has stopped");
        T client = opened != null ? opened : open.get();
        opened = client;
        return client;
    }
}
