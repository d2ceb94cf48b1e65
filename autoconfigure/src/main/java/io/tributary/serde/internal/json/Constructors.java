package io.tributary.serde.internal.json;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.StdValueInstantiator;
import tools.jackson.databind.introspect.AnnotatedConstructor;

/** Calls the constructor of a record directly. Jackson adapts a method handle anew for each instance, which is a sixth of reading a small one. */
final class Constructors extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    @Override
    public BeanDeserializerBuilder updateBuilder(
            DeserializationConfig config, BeanDescription.Supplier type, BeanDeserializerBuilder builder) {
        if (builder.getValueInstantiator() instanceof StdValueInstantiator standard
                && standard.getClass() == StdValueInstantiator.class
                && standard.getWithArgsCreator() instanceof AnnotatedConstructor creator
                && creator.getAnnotated().trySetAccessible()) {
            builder.setValueInstantiator(new Direct(standard, creator.getAnnotated()));
        }
        return builder;
    }

    private static final class Direct extends StdValueInstantiator {

        private final Constructor<?> constructor;

        Direct(StdValueInstantiator standard, Constructor<?> constructor) {
            super(standard);
            this.constructor = constructor;
        }

        @Override
        public Object createFromObjectWith(DeserializationContext context, Object[] arguments) {
            try {
                return constructor.newInstance(arguments);
            } catch (InvocationTargetException ex) {
                if (ex.getTargetException() instanceof Error error) {
                    throw error;
                }
                return context.handleInstantiationProblem(_valueClass, arguments, rewrapCtorProblem(context, ex));
            } catch (ReflectiveOperationException | IllegalArgumentException notCalled) {
                return super.createFromObjectWith(context, arguments);
            }
        }
    }
}
