package io.tributary.plan.internal.config;

import java.util.Map;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code tributary.pipelines.<name>}.
 *
 * @param properties Kafka Streams settings, which override the application's.
 */
public record PipelineSettings(@DefaultValue Map<String, String> properties) {}
