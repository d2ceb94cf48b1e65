package io.tributary.command.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.observation.Observation;
import io.micrometer.observation.transport.SenderContext;
import io.tributary.command.CommandClient;
import io.tributary.command.CommandException;
import io.tributary.command.CommandFailedException;
import io.tributary.command.CommandHeaders;
import io.tributary.command.SendOptions;
import io.tributary.command.Versioned;
import io.tributary.command.internal.Response;
import io.tributary.internal.HeaderSets;
import io.tributary.internal.Text;
import io.tributary.internal.Types;
import io.tributary.serde.internal.Codec;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Turns objects into a call, and the call's end into a future. Each call is one observation. */
record TypedClient<K, C, R>(CommandGateway gateway, String topic, Codec keys, Codec commands, Codec responses)
        implements CommandClient<K, C, R> {

    @Override
    public CompletableFuture<R> send(K key, C command, SendOptions options) {
        return send(key, command, options, Versioned::response);
    }

    @Override
    public CompletableFuture<Versioned<R>> sendVersioned(K key, C command, SendOptions options) {
        return send(key, command, options, response -> response);
    }

    private <T> CompletableFuture<T> send(
            K key, C command, SendOptions options, Function<Versioned<R>, @Nullable T> result) {
        String id = options.id().orElseGet(gateway::nextId);
        Headers headers = HeaderSets.empty();
        options.headers().forEach((name, value) -> HeaderSets.set(headers, name, value));
        gateway.config().responses().headers().removeFrom(headers);
        HeaderSets.set(headers, CommandHeaders.COMMAND_ID, id);
        HeaderSets.set(
                headers, CommandHeaders.CALL_ID, gateway.config().responses().isMapping() ? gateway.nextId() : null);
        Duration timeout = options.timeout().orElse(gateway.config().client().timeout());
        return call(
                id,
                timeout,
                headers,
                result,
                () -> new ProducerRecord<>(
                        topic, null, null, keys.encode(key, headers), commands.encode(command, headers), headers));
    }

    @Override
    public CompletableFuture<R> await(String commandId, Duration timeout) {
        return call(commandId, timeout, HeaderSets.empty(), Versioned::response, () -> {
            Assert.state(
                    gateway.config().responses().isMapping(),
                    "Awaiting a command id needs tributary.responses.routing=mapping");
            return null;
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private <T> CompletableFuture<T> call(
            String id,
            Duration timeout,
            Headers headers,
            Function<Versioned<R>, @Nullable T> result,
            Supplier<@Nullable ProducerRecord<byte[], byte[]>> command) {
        Call call = new Call(
                id,
                gateway.config().responses().isMapping() ? id : gateway.nextId(),
                HeaderSets.text(headers, CommandHeaders.CALL_ID),
                timeout);
        Observation observation = observe(headers);
        CompletableFuture<T> future = new CompletableFuture<>();
        gateway.whenEnded(call, (reply, failure) -> {
            T response = null;
            Throwable thrown = failure;
            try {
                response = failure == null ? result.apply(read(reply)) : null;
            } catch (CommandException ex) {
                thrown = ex;
            }
            observation.lowCardinalityKeyValue("outcome", outcome(thrown)).stop();
            if (thrown == null) {
                future.complete(response);
            } else {
                future.completeExceptionally(thrown);
            }
        });
        try {
            Assert.isTrue(Response.isLegalId(id.getBytes(UTF_8)), "A command id has 1 to 256 bytes");
            gateway.submit(call, topic, command.get());
        } catch (RuntimeException ex) {
            call.notSent(Text.cause(ex), ex);
        }
        future.whenComplete((response, failure) -> call.outcome().cancel(false));
        return future;
    }

    private Observation observe(Headers headers) {
        Supplier<SenderContext<Headers>> context = () -> {
            SenderContext<Headers> sender =
                    new SenderContext<>((carrier, name, value) -> HeaderSets.set(headers, name, value));
            sender.setCarrier(headers);
            return sender;
        };
        return Observation.createNotStarted("tributary.commands", context, gateway.observations())
                .contextualName(topic + " command")
                .lowCardinalityKeyValue("topic", topic)
                .start();
    }

    private Versioned<R> read(Call.Reply reply) {
        Response response = Response.of(reply.headers(), reply.value());
        CommandException refusal = response.exception();
        if (refusal != null) {
            throw refusal;
        }
        try {
            return new Versioned<>(
                    Types.<R>checked(responses.decode(reply.value(), reply.headers())),
                    Math.max(0, response.version()));
        } catch (Throwable ex) { // whatever it is, the future must end
            throw new CommandFailedException(
                    "unreadable-response", "The response cannot be read: " + Text.cause(ex), ex);
        }
    }

    private static String outcome(@Nullable Throwable thrown) {
        if (thrown instanceof CommandException) {
            return Text.dashed(thrown.getClass().getSimpleName().replaceAll("Command|Exception", ""));
        }
        return thrown == null ? "ok" : "cancelled";
    }
}
