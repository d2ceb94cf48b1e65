package io.tributary.plan.internal;

import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One kind of step. Each is a bean, so a new kind needs no change here.
 *
 * @param label how errors name such a step: {@code Join}
 * @param section where its settings are: {@code tributary.<section>.<bean-name>}
 * @param alternatives sets of settings of which a step has only one, so that a property displaces the others' attributes
 * @param states all the state of its own that such a step can have, or had in an earlier release
 * @param declare checks an annotated bean and describes it, without creating any bean
 */
public record StepKind<S extends StepDeclaration>(
        String label,
        String section,
        Class<? extends Annotation> annotation,
        List<Set<String>> alternatives,
        List<State> states,
        Function<StepBean, S> declare) {

    /** The setting itself, and its alternatives. */
    Stream<String> displacing(String setting) {
        return Stream.concat(
                Stream.of(setting),
                alternatives.stream().filter(set -> set.contains(setting)).flatMap(Set::stream));
    }
}
