package io.tributary.plan.internal;

import org.springframework.core.ResolvableType;

/**
 * The keys that a step gives its results.
 *
 * @param topic the topic whose serde turns them into the bytes that later steps go by
 * @param partitioned whether all results with one key come from one task
 */
public record NewKeys(ResolvableType type, String topic, boolean partitioned) {}
