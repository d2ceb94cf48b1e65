package io.tributary.testing;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Brokers with the limits that managed services document. */
public enum ManagedService {
    CONFLUENT_CLOUD("create.topic.policy.class.name=" + LongSegments.class.getName()),
    MSK_SERVERLESS(
            "create.topic.policy.class.name=" + FewSettings.class.getName(),
            "authorizer.class.name=" + NoBrokerConfiguration.class.getName(),
            "super.users=User:ANONYMOUS");

    @SuppressWarnings("ImmutableEnumChecker")
    private final String[] settings;

    ManagedService(String... settings) {
        this.settings = settings;
    }

    public Broker start() {
        return new Broker(settings).start();
    }

    /** Refuses a topic for any one setting, unless it is one of Kafka's own. */
    public abstract static class Policy implements CreateTopicPolicy {

        abstract boolean allows(String setting, String value);

        @Override
        public void validate(RequestMetadata topic) {
            topic.configs().forEach((setting, value) -> {
                if (!topic.topic().startsWith("__") && !allows(setting, value)) {
                    throw new PolicyViolationException(setting + "=" + value + " is not allowed");
                }
            });
        }

        @Override
        public void configure(Map<String, ?> unused) {}

        @Override
        public void close() {}
    }

    public static final class LongSegments extends Policy {
        private static final Map<String, Long> LEAST = Map.of("segment.bytes", 52_428_800L, "segment.ms", 14_400_000L);

        @Override
        boolean allows(String setting, String value) {
            return !LEAST.containsKey(setting) || Long.parseLong(value) >= LEAST.get(setting);
        }
    }

    public static final class FewSettings extends Policy {
        @Override
        boolean allows(String setting, String value) {
            return setting.matches(
                    "cleanup.policy|compression.type|max.message.bytes|retention.(ms|bytes)|message.timestamp.*");
        }
    }

    public static final class NoBrokerConfiguration extends StandardAuthorizer {
        @Override
        public List<AuthorizationResult> authorize(AuthorizableRequestContext request, List<Action> actions) {
            if (request.requestType() == ApiKeys.DESCRIBE_CONFIGS.id
                    && actions.stream()
                            .anyMatch(action -> action.resourcePattern().resourceType() == ResourceType.CLUSTER)) {
                throw new InvalidRequestException("A broker's configuration is not available");
            }
            return super.authorize(request, actions);
        }
    }
}
