package io.tributary.internal;

import java.lang.reflect.WildcardType;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Questions about generic types. */
public final class Types {

    private Types() {}

    /** A bean's declared type with its generics, found without creating the bean. */
    public static ResolvableType ofBean(ConfigurableListableBeanFactory beans, String name) {
        Class<?> type = beans.getType(name, false); // also resolves the factory method, which holds the generics
        ResolvableType declared = beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name).getResolvableType()
                : ResolvableType.NONE;
        return declared.resolve() == null || FactoryBean.class.isAssignableFrom(declared.toClass())
                ? ResolvableType.forClass(type)
                : declared;
    }

    /** The type, with a primitive replaced by its wrapper. */
    public static ResolvableType boxed(ResolvableType type) {
        return type.toClass().isPrimitive()
                ? ResolvableType.forClass(ClassUtils.resolvePrimitiveIfNecessary(type.toClass()))
                : type;
    }

    public static ResolvableType of(ParameterizedTypeReference<?> reference) {
        return boxed(ResolvableType.forType(reference));
    }

    /** Java's {@code Void}, or Kotlin's {@code Unit}. */
    public static boolean isVoid(ResolvableType type) {
        return type.toClass() == Void.class || type.toClass().getName().equals("kotlin.Unit");
    }

    public static boolean same(ResolvableType one, ResolvableType other) {
        return one.isAssignableFrom(other) && other.isAssignableFrom(one);
    }

    /** Carries a value across a boundary whose types were checked at startup. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    public static <T> T checked(@Nullable Object value) {
        return (T) value;
    }

    public static ResolvableType withoutWildcard(ResolvableType type) {
        return type.getType() instanceof WildcardType wildcard
                ? ResolvableType.forType(wildcard.getUpperBounds()[0], type)
                : type;
    }
}
