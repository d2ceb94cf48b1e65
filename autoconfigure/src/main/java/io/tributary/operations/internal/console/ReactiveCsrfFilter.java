package io.tributary.operations.internal.console;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** On WebFlux an endpoint cannot see the CSRF token, and there is none until something asks for it. This gives it to the console in a header. */
public record ReactiveCsrfFilter(Supplier<@Nullable String> consolePath) implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        Object attribute = exchange.getAttribute("org.springframework.security.web.server.csrf.CsrfToken");
        if (attribute instanceof Mono<?> token
                && exchange.getRequest().getPath().value().endsWith(consolePath.get() + "/state")) {
            return token.doOnNext(
                            one -> exchange.getResponse().getHeaders().set("Tributary-Csrf", CsrfTokens.asHeader(one)))
                    .then(Mono.defer(() -> chain.filter(exchange)));
        }
        return chain.filter(exchange);
    }
}
