package io.tributary.sample;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts the service, on a broker of its own unless one is configured. */
@SpringBootApplication(proxyBeanMethods = false)
public final class OrderServiceApplication {

    private OrderServiceApplication() {}

    public static void main(String[] arguments) {
        SpringApplication application = new SpringApplication(OrderServiceApplication.class);
        application.addListeners(new LocalBroker());
        application.run(arguments);
    }
}
