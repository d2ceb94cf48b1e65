package io.tributary.streams.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.cluster.TopicUse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses a topic in two roles that do not go together. */
final class TopicRoles {

    private TopicRoles() {}

    static void check(List<TopicUse> uses) {
        for (TopicUse one : uses) {
            for (TopicUse other : uses) {
                String remedy = one.topic().equals(other.topic()) ? remedy(one.role(), other.role()) : null;
                if (remedy != null) {
                    throw new StartupException(
                            "The topic '" + one.topic() + "' has two roles: " + one.user() + " uses it as " + one.role()
                                    + ", and " + other.user() + " as " + other.role() + ".",
                            remedy);
                }
            }
        }
    }

    private static @Nullable String remedy(TopicUse.Role one, TopicUse.Role other) {

        return one.isOwn() && other != one
                ? "That topic is Tributary's own. Use another, or read it with a @KafkaListener."
                : null;
    }
}
