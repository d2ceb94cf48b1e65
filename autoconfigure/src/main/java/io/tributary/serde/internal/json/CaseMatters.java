package io.tributary.serde.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;

/** Turns Jackson's matching of names in any letter case off, for a type with two properties that differ in nothing else. */
final class CaseMatters extends NopAnnotationIntrospector {

    private static final long serialVersionUID = 1L;

    @Override
    public JsonFormat.@Nullable Value findFormat(MapperConfig<?> config, Annotated annotated) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        if (annotated instanceof AnnotatedClass type) {
            for (AnnotatedField field : type.fields()) {
                JsonProperty renamed = field.getAnnotation(JsonProperty.class);
                if (!names.add(renamed == null || renamed.value().isEmpty() ? field.getName() : renamed.value())) {
                    return JsonFormat.Value.empty()
                            .withoutFeature(JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES);
                }
            }
        }
        return null;
    }
}
