package io.tributary.kafka.internal;

import java.lang.reflect.Method;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A broker that has ended a transaction, after a timeout or a change of coordinator, says so in several ways. Streams dies of
 * some and recovers from others, by going back to its last commit with a new producer. This reports them all as one of the latter.
 */
final class RecoveringProducer extends ForwardingHandler<Producer<byte[], byte[]>> {

    /** Streams recovers from such a send, unless it first hears of it in the commit, whose error may not name the cause. */
    private volatile boolean sendHasExpired;

    RecoveringProducer(Producer<byte[], byte[]> producer) {
        super(producer, Producer.class);
    }

    @Override
    protected @Nullable Object handle(Method method, Object[] arguments) throws Throwable {
        boolean sends = method.getName().equals("send");
        if (sends && arguments.length == 2 && arguments[1] instanceof Callback callback) {
            arguments[1] = (Callback) (written, ex) -> {
                if (ex instanceof RetriableException) {
                    sendHasExpired = true;
                }
                callback.onCompletion(written, isLost(ex) ? fenced(ex) : ex);
            };
        } else if (method.getName().equals("beginTransaction")) {
            sendHasExpired = false;
        }
        try {
            return forward(method, arguments);
        } catch (KafkaException ex) {
            boolean commits = method.getName().equals("sendOffsetsToTransaction")
                    || method.getName().equals("commitTransaction");
            if (!(isLost(ex) || (commits && sendHasExpired)) || method.getName().equals("initTransactions")) {
                throw ex;
            }
            // After a send, Streams looks only at the cause.
            throw sends ? new KafkaException(fenced(ex)) : fenced(ex);
        }
    }

    /** Once a producer has failed, it throws that failure as the cause of every later one. */
    private static boolean isLost(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof InvalidTxnStateException
                        || failure instanceof TransactionAbortableException
                        || failure instanceof InvalidPidMappingException
                        || failure instanceof OutOfOrderSequenceException
                        || isCoordinatorsFault(failure)
                        || isLost(failure.getCause()));
    }

    /** A commit that crosses the transaction's expiry gets an unknown server error, which the client passes on only as text. */
    private static boolean isCoordinatorsFault(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return failure.getClass() == KafkaException.class
                && (message.endsWith(Errors.UNKNOWN_SERVER_ERROR.message())
                        || message.contains("=" + Errors.UNKNOWN_SERVER_ERROR.name()));
    }

    private static KafkaException fenced(Exception cause) {
        KafkaException fenced = new InvalidProducerEpochException("The broker has ended this transaction");
        fenced.initCause(cause);
        return fenced;
    }
}
