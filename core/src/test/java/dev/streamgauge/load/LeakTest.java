package dev.streamgauge.load;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs in a JVM of its own, since Netty reads its leak setting once and other tests leave threads behind. */
class LeakTest {
    @Test
    void twoHundredRunsLeaveNoThreadSocketOrBuffer(@TempDir Path folder) throws Exception {
        assumeTrue(Files.isDirectory(Path.of("/proc/self/fd")), "open files are counted through /proc");
        List<String> command = new ArrayList<>(StandIn.javaCommand(LeakTest.class));
        command.addAll(1, List.of("-Dio.netty.leakDetection.level=paranoid", "-Xmx96m"));
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        try {
            assertThat(child.waitFor())
                    .as(() -> folder.resolve("log").toString())
                    .isZero();
        } finally {
            child.destroyForcibly();
        }
        String log = Files.readString(folder.resolve("log"));
        System.out.println(log);
        long[] growth = Arrays.stream(
                        log.replaceFirst("(?s).*growth: ", "").strip().split(" "))
                .mapToLong(Long::parseLong)
                .toArray();

        assertThat(log).doesNotContain("LEAK");
        assertThat(growth[0]).as("threads").isLessThanOrEqualTo(2);
        assertThat(growth[1]).as("open files").isLessThanOrEqualTo(2);
        assertThat(growth[2]).as("bytes of heap").isLessThan(8 << 20);
        assertThat(growth[3]).as("bytes of direct memory").isLessThan(16 << 20);
    }

    public static void main(String[] args) {
        Simulator simulator = Simulator.create()
                .fixedTiming(ofMillis(1), Duration.ZERO)
                .fault(Fault.disconnect().every(5))
                .fault(Fault.httpStatus(500).every(7));
        long[] before = {};
        for (int run = -20; run < 200; run++) {
            before = run == 0 ? usage() : before;
            try (RunningServer server = simulator.start()) {
                assertThat(server.run(StandIn.hello(8).maxConcurrency(4)).successful())
                        .isEqualTo(6);
            }
        }
        long[] start = before;
        long[] after = usage();
        System.out.println("growth: "
                + IntStream.range(0, after.length)
                        .mapToObj(i -> Long.toString(after[i] - start[i]))
                        .collect(Collectors.joining(" ")));
    }

    private static long[] usage() {
        System.gc();
        return new long[] {
            Thread.getAllStackTraces().size(),
            new File("/proc/self/fd").list().length,
            Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory(),
            ManagementFactory.getPlatformMXBeans(java.lang.management.BufferPoolMXBean.class).stream()
                            .mapToLong(pool -> pool.getMemoryUsed())
                            .sum()
                    + Math.max(0, io.netty.util.internal.PlatformDependent.usedDirectMemory())
        };
    }
}
