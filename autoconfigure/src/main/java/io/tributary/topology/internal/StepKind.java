package io.tributary.topology.internal;

import java.lang.annotation.Annotation;
import java.util.function.Function;

/**
 * One kind of step. Each is a bean, so a new kind needs no change here.
 *
 * @param label how errors name such a step: {@code Join}
 * @param section where its settings are: {@code tributary.<section>.<bean-name>}
 * @param declare checks an annotated bean and describes it, without creating any bean
 */
public record StepKind(
        String label, String section, Class<? extends Annotation> annotation, Function<StepBean, Step> declare) {}
