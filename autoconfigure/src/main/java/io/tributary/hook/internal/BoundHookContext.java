package io.tributary.hook.internal;

import io.tributary.hook.HookContext;
import io.tributary.internal.settings.Settings;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.processor.TaskId;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;

record BoundHookContext(String name, String applicationId, Optional<TaskId> taskId, Settings settings)
        implements HookContext {

    static ConfigurationPropertyName prefix(String bean) {
        return Settings.ofBean("hooks", bean).append("config");
    }

    @Override
    public Map<String, String> config() {
        return settings.has(prefix(name))
                ? Collections.unmodifiableMap(
                        settings.bindFreely(prefix(name), Bindable.mapOf(String.class, String.class)))
                : Map.of();
    }

    @Override
    public <T> T config(ParameterizedTypeReference<T> type) {
        return settings.bindFreely(prefix(name), Bindable.of(ResolvableType.forType(type)));
    }
}
