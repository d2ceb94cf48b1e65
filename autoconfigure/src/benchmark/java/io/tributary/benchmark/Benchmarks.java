package io.tributary.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.tributary.testing.Broker;
import io.tributary.testing.Jvm;
import io.tributary.testing.Kafka;
import java.io.IOException;

/** Runs every contender in turn against one broker process, and writes the figures into the manual. */
public final class Benchmarks {

    private Benchmarks() {}

    public static void main(String[] arguments) throws IOException {
        Broker broker = new Broker("log.segment.delete.delay.ms=0", "log.cleaner.enable=false");
        Samples samples = new Samples();
        try (Jvm process = broker.fork();
                Kafka kafka = new Kafka(broker.address())) {
            Arena arena = new Arena(kafka, samples);
            new JoinRuns(arena).run();
            new ShapeRuns(arena).run();
            new AllocationRuns(arena).run();
            new LookupRuns(arena).run();
            new ViewRuns(arena).run();
            new LargeViewRuns(arena).run();
            new CommandRuns(arena).run();
            new CallRuns(arena).run();
            new ScaleRuns(arena).run();
            new EventRuns(arena).run();
            new TimerRuns(arena).run();
            assertThat(process.process().isAlive()).isTrue();
        }
        new Report(samples).write();
    }
}
