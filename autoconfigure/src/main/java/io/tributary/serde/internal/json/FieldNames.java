package io.tributary.serde.internal.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.tributary.internal.Types;
import io.tributary.serde.internal.format.SerdeRequest;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializer;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.bean.BuilderBasedDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.util.NameTransformer;

/** Puts a {@link FieldMatchingParser} in front of every object that is read into a class or a record. */
final class FieldNames extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    private final boolean inexact;
    private final SerdeRequest.Strictness strictness;

    FieldNames(boolean inexact, SerdeRequest.Strictness strictness) {
        this.inexact = inexact;
        this.strictness = strictness;
    }

    /** Unless it is told that they will be ignored, Jackson keeps a record's unknown fields until it has built that record. */
    @Override
    public BeanDeserializerBuilder updateBuilder(
            DeserializationConfig config, BeanDescription.Supplier type, BeanDeserializerBuilder builder) {
        if (type.getBeanClass().isRecord()
                && !config.isEnabled(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                && config.getProblemHandlers() == null) {
            builder.setIgnoreUnknownProperties(true);
        }
        return builder;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier type, ValueDeserializer<?> standard) {
        if ((standard.getClass() != BeanDeserializer.class && standard.getClass() != BuilderBasedDeserializer.class)
                || ClassUtils.isInnerClass(type.getBeanClass())) {
            return standard;
        }
        Set<String> ignored = new HashSet<>(type.get().getIgnoredPropertyNames());
        JsonIgnoreProperties.Value listed = config.getDefaultPropertyIgnorals(type.getBeanClass(), type.getClassInfo());
        if (listed != null) {
            ignored.addAll(listed.findIgnoredForDeserialization());
        }
        JsonFormat.Value format = type.findExpectedFormat(type.getBeanClass());
        // An unwrapped object, or one whose type id stands beside it, is given names that are none of the fields.
        boolean passesOn = type.get().findProperties().stream()
                .map(BeanPropertyDefinition::getPrimaryMember)
                .anyMatch(member -> member != null
                        && (member.hasAnnotation(JsonTypeInfo.class)
                                || config.getAnnotationIntrospector().findUnwrappingNameTransformer(config, member)
                                        != null));
        return new Matching(standard, ignored, passesOn, allowsInexact(format, inexact), strictness);
    }

    private static boolean allowsInexact(JsonFormat.Value format, boolean otherwise) {
        return requireNonNullElse(format.getFeature(JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES), otherwise);
    }

    private static final class Matching extends DelegatingDeserializer {

        private final Set<String> ignored;
        private final boolean passesOn;
        private final boolean inexact;
        private final SerdeRequest.Strictness strictness;

        /** Found on first use, as the properties are complete only once Jackson has resolved all deserializers. */
        private volatile @Nullable KnownFields fields;

        Matching(
                ValueDeserializer<?> standard,
                Set<String> ignored,
                boolean passesOn,
                boolean inexact,
                SerdeRequest.Strictness strictness) {
            super(standard);
            this.ignored = ignored;
            this.passesOn = passesOn;
            this.inexact = inexact;
            this.strictness = strictness;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Matching(standard, ignored, passesOn, inexact, strictness);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            Matching contextual = (Matching) super.createContextual(context, property);
            JsonFormat.Value format = property == null ? null : property.findFormatOverrides(context.getConfig());
            boolean here = format == null ? inexact : allowsInexact(format, inexact);
            return here == inexact
                    ? contextual
                    : new Matching(contextual._delegatee, ignored, passesOn, here, strictness);
        }

        /** The enclosing object matches the names of an unwrapped one. */
        @Override
        public ValueDeserializer<Object> unwrappingDeserializer(DeserializationContext context, NameTransformer names) {
            return Types.checked(_delegatee.unwrappingDeserializer(context, names));
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            JsonToken token = parser.currentToken();
            boolean inObject = token == JsonToken.START_OBJECT
                    || token == JsonToken.PROPERTY_NAME
                    || token == JsonToken.END_OBJECT;
            if (!inObject || !(_delegatee instanceof BeanDeserializerBase bean)) {
                return super.deserialize(parser, context);
            }
            KnownFields known = fields;
            if (known == null) {
                known = new KnownFields(bean, context.getConfig(), ignored, passesOn, inexact, strictness);
                fields = known;
            }
            return known.isEmpty()
                    ? bean.deserialize(parser, context)
                    : FieldMatchingParser.read(bean, known, parser, context);
        }
    }
}
