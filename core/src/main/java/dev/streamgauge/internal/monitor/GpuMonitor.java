package dev.streamgauge.internal.monitor;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.spi.Gpu;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;

/**
 * Samples a launched server's GPUs about once a second during a run. It reports power, peak memory and tokens per joule
 * from the samples that fall inside the measured period.
 */
record GpuMonitor(ServerGpus gpus) implements BuiltInObserver {
    private static final int MIN_RELIABLE_SAMPLES = 5;

    private record Sample(Instant at, double watts, double usedMib) {}

    /** Sums the GPUs' values. If one GPU lacks a value, the sum is NaN and is left out of the scores. */
    private Sample sampleOf(List<Gpu> cards) {
        return new Sample(
                Instant.now(),
                gpus.watts(cards),
                cards.stream().mapToDouble(Gpu::usedMib).sum());
    }

    @Override
    public Consumer<RunResult> begin(Observation run) {
        List<Sample> samples = new CopyOnWriteArrayList<>();
        Runnable read = () -> gpus.read().map(this::sampleOf).ifPresent(samples::add);
        ExecutorService poller = Threads.repeat("streamgauge-gpus", Duration.ofSeconds(1), read);
        return result -> {
            Threads.finish(poller);
            report(samples, result, run);
        };
    }

    private static void report(List<Sample> samples, RunResult result, Observation run) {
        Instant end = result.startedAt().plus(result.duration());
        List<Sample> during = samples.stream()
                .filter(sample -> !sample.at().isBefore(result.startedAt())
                        && !sample.at().isAfter(end))
                .toList();
        run.metadata("gpu.samples", Integer.toString(during.size()));
        DoubleStream memory = during.stream().mapToDouble(Sample::usedMib).filter(Double::isFinite);
        memory.max().ifPresent(peak -> run.score(Metric.GPU_PEAK_MEMORY, peak));
        DoubleStream power = during.stream().mapToDouble(Sample::watts).filter(watts -> watts > 0);
        power.average().ifPresent(watts -> {
            run.score(Metric.GPU_POWER, watts);
            run.score(Metric.TOKENS_PER_JOULE, result.outputThroughput() / watts);
        });
        if (during.size() < MIN_RELIABLE_SAMPLES) {
            run.finding(Finding.note(
                    Finding.Kind.GPU,
                    "GPU power and memory rest on " + Text.count(during.size(), "sample")
                            + "; a longer run gets about one a second."));
        }
    }
}
