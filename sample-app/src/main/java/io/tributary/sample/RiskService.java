package io.tributary.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Profile;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Stands in for somebody else's HTTP service, on a loopback port of its own. It takes 50 ms, and can be switched off. */
@RestController
@Profile("!client")
class RiskService implements DisposableBean {

    private static final Duration LATENCY = Duration.ofMillis(50);

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    private volatile boolean up = true;

    RiskService() throws IOException {
        server.createContext("/risk", this::answer);
        server.setExecutor(CompletableFuture.delayedExecutor(LATENCY.toMillis(), TimeUnit.MILLISECONDS));
        server.start();
    }

    String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @PutMapping("/risk-service")
    State set(@RequestBody State state) {
        up = state.up();
        return state;
    }

    @Override
    public void destroy() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            int quantity = Integer.parseInt(exchange.getRequestURI().getQuery().replace("quantity=", ""));
            byte[] risk = (quantity < 100 ? "low" : "high").getBytes(UTF_8);
            exchange.sendResponseHeaders(up ? 200 : 503, risk.length);
            exchange.getResponseBody().write(risk);
        }
    }

    record State(boolean up) {}
}
