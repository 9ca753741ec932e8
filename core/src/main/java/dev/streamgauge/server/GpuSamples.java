package dev.streamgauge.server;

import dev.streamgauge.internal.Text;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.internal.Gpu;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Readings of a server's cards over one run, and the scores that follow from those inside its clock. */
final class GpuSamples {
    private static final int ENOUGH_SAMPLES = 5;

    private record Sample(Instant at, double watts, double usedMib) {}

    private final List<Sample> samples = new CopyOnWriteArrayList<>();

    /** One card without a figure makes the sum NaN, and so absent. */
    void add(Instant at, List<Gpu> cards) {
        samples.add(new Sample(
                at,
                cards.stream().mapToDouble(Gpu::watts).sum(),
                cards.stream().mapToDouble(Gpu::usedMib).sum()));
    }

    void report(RunResult result, Observer.Observation run) {
        Instant end = result.startedAt().plus(result.duration());
        List<Sample> during = samples.stream()
                .filter(sample -> !sample.at().isBefore(result.startedAt())
                        && !sample.at().isAfter(end))
                .toList();
        run.metadata("gpu.samples", Integer.toString(during.size()));
        during.stream()
                .mapToDouble(Sample::usedMib)
                .filter(Double::isFinite)
                .max()
                .ifPresent(peak -> run.score(Metric.GPU_PEAK_MEMORY, peak));
        during.stream()
                .mapToDouble(Sample::watts)
                .filter(watts -> watts > 0)
                .average()
                .ifPresent(watts -> {
                    run.score(Metric.GPU_POWER, watts);
                    run.score(Metric.TOKENS_PER_JOULE, result.outputThroughput() / watts);
                });
        if (during.size() < ENOUGH_SAMPLES) {
            run.finding(Finding.note(
                    Finding.Kind.GPU,
                    "GPU power and memory rest on " + Text.count(during.size(), "sample")
                            + "; a longer run gets about one a second."));
        }
    }
}
