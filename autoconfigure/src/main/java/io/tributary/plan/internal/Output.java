package io.tributary.plan.internal;

import io.tributary.internal.cluster.TopicUse;

/** A topic that a step writes. */
public sealed interface Output {

    /** The name of the output that a step's {@code to} gives. */
    String RESULTS = "output";

    /** Where dead letters are closed. A view closes its own. */
    Output CLOSED_LETTERS = new OfApplication("closed-letters");

    /** What the step calls the output. Its sink node is {@code <step>.<name>}. */
    String name();

    String topic(String applicationId);

    /** A topic that the step's attributes or the settings name. */
    record Named(String name, TopicUse use) implements Output {

        @Override
        public String topic(String applicationId) {
            return use.topic();
        }
    }

    /** The topic {@code <application-id>.<name>}, which steps share. The feature that reads it has it created, and each record chooses its partition. */
    record OfApplication(String name) implements Output {

        @Override
        public String topic(String applicationId) {
            return applicationId + "." + name;
        }
    }
}
