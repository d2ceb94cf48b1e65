package io.tributary.serde.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.jdk.EnumDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.util.EnumResolver;

/** Reads {@code "in-progress"}, {@code "In Progress"} and {@code "inProgress"} as {@code IN_PROGRESS}. */
final class EnumNames extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    /** Only between letters and digits, since the grade {@code A-} is not {@code A}, and {@code 1-2} is not {@code 12}. */
    private static final Pattern SEPARATOR =
            Pattern.compile("(?<=\\p{L})[ _-](?=[\\p{L}0-9])|(?<=[0-9])[ _-](?=\\p{L})");

    @Override
    public ValueDeserializer<?> modifyEnumDeserializer(
            DeserializationConfig config,
            JavaType type,
            BeanDescription.Supplier description,
            ValueDeserializer<?> standard) {
        return standard instanceof EnumDeserializer
                ? new Values(standard, new Constants(config, description))
                : standard;
    }

    @Override
    public KeyDeserializer modifyKeyDeserializer(
            DeserializationConfig config, JavaType type, KeyDeserializer standard) {
        if (!type.isEnumType()) {
            return standard;
        }
        return new KeyDeserializer() {
            @Override
            public Object deserializeKey(String key, DeserializationContext context) {
                try {
                    return standard.deserializeKey(key, context);
                } catch (MismatchedInputException ex) {
                    return Optional.ofNullable(
                                    new Constants(config, context.lazyIntrospectBeanDescription(type)).inexactly(key))
                            .orElseThrow(() -> ex);
                }
            }
        };
    }

    private static final class Constants {

        private final Set<String> exact = new HashSet<>();
        private final Map<String, Set<Enum<?>>> folded = new HashMap<>();

        Constants(DeserializationConfig config, BeanDescription.Supplier type) {
            AnnotatedMember value = type.get().findJsonValueAccessor();
            if (value != null) {
                value.fixAccess(true);
            }
            EnumResolver names = value != null
                    ? EnumResolver.constructUsingMethod(config, type.getClassInfo(), value)
                    : config.isEnabled(EnumFeature.READ_ENUMS_USING_TO_STRING)
                            ? EnumResolver.constructUsingToString(config, type.getClassInfo())
                            : EnumResolver.constructFor(config, type.getClassInfo());
            for (String name : names.getEnumIds()) {
                exact.add(name);
                folded.computeIfAbsent(fold(name), unused -> new HashSet<>()).add(names.findEnum(name));
            }
        }

        /** The one constant that the text stands for without being its name, or null. */
        @Nullable
        Enum<?> inexactly(String text) {
            Set<Enum<?>> found = exact.contains(text) ? null : folded.get(fold(text));
            return found != null && found.size() == 1 ? found.iterator().next() : null;
        }

        private static String fold(String name) {
            return SEPARATOR.matcher(name.strip()).replaceAll("").toLowerCase(Locale.ROOT);
        }
    }

    private static final class Values extends DelegatingDeserializer {

        private final Constants constants;

        Values(ValueDeserializer<?> standard, Constants constants) {
            super(standard);
            this.constants = constants;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Values(standard, constants);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            Values contextual = (Values) super.createContextual(context, property);
            Boolean wanted = findFormatFeature(
                    context, property, handledType(), JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES);
            return Boolean.FALSE.equals(wanted) ? contextual._delegatee : contextual;
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            Enum<?> constant = parser.hasToken(JsonToken.VALUE_STRING) ? constants.inexactly(parser.getString()) : null;
            return constant != null ? constant : super.deserialize(parser, context);
        }
    }
}
