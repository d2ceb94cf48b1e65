package io.tributary.benchmark;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.stream.LongStream;

/** What the application's threads have used so far, and so without the compiler's and the collector's. */
record Usage(long cpuNanos, long allocatedBytes) {

    static Usage now() {
        com.sun.management.ThreadMXBean threads =
                ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
        long[] ids = threads.getAllThreadIds();
        return new Usage(sum(threads.getThreadCpuTime(ids)), sum(threads.getThreadAllocatedBytes(ids)));
    }

    /** Lets the harness mark the start of a measurement with an empty line, and its end with the number of records. */
    static void answerHarness() {
        Thread answering = new Thread(() -> {
            Iterator<String> marks = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                    .lines()
                    .iterator();
            Usage start = now();
            while (marks.hasNext()) {
                String mark = marks.next();
                if (!mark.isEmpty()) {
                    start.reportFor(Long.parseLong(mark));
                }
                start = now();
            }
        });
        answering.setDaemon(true);
        answering.start();
    }

    /** Reports what each record since this moment has cost. */
    void reportFor(long records) {
        Usage end = now();
        Contender.result("cpu", (end.cpuNanos - cpuNanos) / 1e3 / records);
        Contender.result("allocated", (double) (end.allocatedBytes - allocatedBytes) / records);
    }

    private static long sum(long[] byThread) {
        return LongStream.of(byThread).filter(used -> used > 0).sum();
    }
}
