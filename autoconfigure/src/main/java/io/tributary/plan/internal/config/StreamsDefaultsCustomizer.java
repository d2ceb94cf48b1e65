package io.tributary.plan.internal.config;

/** A bean that adds to the Streams configuration, after the user's configurers have run. */
public interface StreamsDefaultsCustomizer {

    void customize(StreamsDefaults defaults);
}
