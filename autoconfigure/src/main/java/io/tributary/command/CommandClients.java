package io.tributary.command;

import org.springframework.core.ParameterizedTypeReference;

/**
 * A bean that makes clients for command topics. All clients of an instance share one private response topic, which is
 * created on the first call.
 */
public interface CommandClients {

    /** A client. If it is made while beans are being created, startup checks that its topic exists. */
    <K, C, R> CommandClient<K, C, R> client(
            String topic,
            ParameterizedTypeReference<K> keyType,
            ParameterizedTypeReference<C> commandType,
            ParameterizedTypeReference<R> responseType);

    /** As {@link #client(String, ParameterizedTypeReference, ParameterizedTypeReference, ParameterizedTypeReference)}. */
    default <K, C, R> CommandClient<K, C, R> client(
            String topic, Class<K> keyType, Class<C> commandType, Class<R> responseType) {
        return client(
                topic,
                ParameterizedTypeReference.<K>forType(keyType),
                ParameterizedTypeReference.<C>forType(commandType),
                ParameterizedTypeReference.<R>forType(responseType));
    }
}
