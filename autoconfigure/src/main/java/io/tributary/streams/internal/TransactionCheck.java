package io.tributary.streams.internal;

import io.tributary.internal.StartupException;
import io.tributary.internal.Text;
import io.tributary.internal.cluster.Cluster;
import io.tributary.plan.internal.Plan;
import io.tributary.plan.internal.PlannedStep;
import io.tributary.plan.internal.StepSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.DescribeTransactionsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.jspecify.annotations.Nullable;

/** Streams waits without end for a broker that cannot run transactions, so that is found out first. */
record TransactionCheck(String applicationId, Plan<?> plan, Duration timeout) {

    private static final String REPLICAS = "transaction.state.log.replication.factor";
    private static final String MIN_ISR = "transaction.state.log.min.isr";

    void run(Cluster cluster, int brokers, Map<String, String> brokerConfig) {
        String wanted = brokerConfig.get(REPLICAS);
        if (wanted != null && Integer.parseInt(wanted) > brokers && !hasTransactionLog(cluster)) {
            throw new StartupException(
                    problem(REPLICAS + " is " + wanted + ", and there are only " + brokers + " brokers"), remedy());
        }
        // Describing a transaction finds its coordinator, which exists only once the log does, and changes nothing.
        String id = applicationId + "-startup-check";
        try {
            cluster.await(cluster.admin()
                    .describeTransactions(
                            List.of(id), new DescribeTransactionsOptions().timeoutMs((int) timeout.toMillis()))
                    .all());
        } catch (TransactionalIdNotFoundException expected) {
            // The coordinator has answered.
        } catch (AuthorizationException ex) {
            throw new StartupException(
                    problem("this user may not use transactional ids"),
                    "Give it Write on transactional ids with the prefix '" + applicationId + "-'.",
                    ex);
        } catch (KafkaException ex) {
            throw new StartupException(problem(Text.cause(ex)), remedy(), ex);
        }
    }

    /** Null if transactions work. */
    @Nullable
    String obstacle(Cluster cluster, Collection<Node> brokers) {
        try {
            run(
                    cluster,
                    brokers.size(),
                    cluster.configuration(
                            ConfigResource.Type.BROKER,
                            brokers.iterator().next().idString()));
            return null;
        } catch (StartupException ex) {
            return "the broker does not run transactions for this user";
        }
    }

    private static boolean hasTransactionLog(Cluster cluster) {
        try {
            return !cluster.describe(List.of("__transaction_state")).isEmpty();
        } catch (AuthorizationException cannotTell) {
            return true;
        }
    }

    private String problem(String cause) {
        List<StepSpec> needing = plan.steps().stream()
                .filter(step -> plan.atLeastOnceRisk(step) != null)
                .map(PlannedStep::spec)
                .toList();
        return "processing.guarantee is exactly_once_v2"
                + (needing.isEmpty() ? "" : ", the default with " + needing.get(0))
                + ", but the broker cannot run transactions: " + cause + ".";
    }

    private static String remedy() {
        return "On the broker, set " + REPLICAS + " and " + MIN_ISR + " to no more than the number of brokers."
                + " Or set spring.kafka.streams.properties.processing.guarantee=at_least_once.";
    }
}
