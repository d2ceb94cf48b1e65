package io.tributary.internal;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Kotlin's function types, such as {@code (Order) -> Out}. Kotlin is optional, so they are known by name. */
public final class KotlinFunctions {
    private static final String PREFIX = "kotlin.jvm.functions.Function";
    private static final List<Method> INVOKE = !KotlinDetector.isKotlinPresent()
            ? List.of()
            : IntStream.rangeClosed(1, 4)
                    .mapToObj(
                            arity -> ClassUtils.resolveClassName(PREFIX + arity, KotlinFunctions.class.getClassLoader())
                                    .getDeclaredMethods()[0])
                    .toList();

    private KotlinFunctions() {}

    /** Java's interfaces, and those of Kotlin's that take so many arguments. */
    public static Class<?>[] and(int fewest, int most, Class<?>... interfaces) {
        return Stream.concat(
                        Stream.of(interfaces),
                        INVOKE.stream()
                                .skip(fewest - 1L)
                                .limit(most - fewest + 1L)
                                .map(Method::getDeclaringClass))
                .toArray(Class<?>[]::new);
    }

    public static boolean is(ResolvableType type) {
        return type.toClass().getName().startsWith(PREFIX);
    }

    public static @Nullable Object call(Object function, @Nullable Object... arguments) {
        return ReflectionUtils.invokeMethod(INVOKE.get(arguments.length - 1), function, arguments);
    }
}
