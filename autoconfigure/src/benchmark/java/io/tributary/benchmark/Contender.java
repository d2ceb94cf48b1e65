package io.tributary.benchmark;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextRefreshedEvent;

/** The process that one contender runs in: a Boot application with Actuator's meters on. */
@EnableAutoConfiguration
class Contender {

    public static void main(String[] arguments) throws ClassNotFoundException {
        Usage.answerHarness();
        SpringApplication.run(
                new Class<?>[] {Contender.class, Class.forName(arguments[0])},
                Arrays.copyOfRange(arguments, 1, arguments.length));
        System.out.println("Contender is done");
        new CompletableFuture<Void>().join();
    }

    static void result(String name, double value) {
        System.out.println("RESULT " + name + " " + value);
    }

    /** Times everything from the first lifecycle bean to the last: the checks, and the loading of tables. */
    @Bean
    StartupClock startupClock() {
        return new StartupClock();
    }

    static class StartupClock implements SmartLifecycle, ApplicationListener<ContextRefreshedEvent> {

        private long began;

        @Override
        public void start() {
            began = System.nanoTime();
        }

        @Override
        public void onApplicationEvent(ContextRefreshedEvent event) {
            result("start", (System.nanoTime() - began) / 1e9);
        }

        @Override
        public void stop() {}

        @Override
        public boolean isRunning() {
            return false;
        }

        @Override
        public int getPhase() {
            return Integer.MIN_VALUE;
        }
    }
}
