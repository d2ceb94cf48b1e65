package io.tributary.plan.internal.path;

import io.tributary.serde.internal.Codec;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stands for a record's key where no step declares its type. It is decoded only for a mapper bean that takes any key. */
public record UndeclaredKey(Supplier<Codec> codec, byte[] bytes) {
    static @Nullable Object decoded(@Nullable Object key) {
        return key instanceof UndeclaredKey undeclared ? undeclared.codec.get().decode(undeclared.bytes) : key;
    }
}
