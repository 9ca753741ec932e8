package dev.streamgauge.examples;

import dev.streamgauge.bench.Benchmark;
import dev.streamgauge.bench.Measurement;
import dev.streamgauge.bench.Param;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.bench.Tuner;
import dev.streamgauge.bench.Warmup;
import dev.streamgauge.result.Metric;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/**
 * There are too many settings to try them all. This finds good ones among 24 with at most 12 server starts. The first
 * value of each parameter is the starting one.
 *
 * <p>Notice that the winner is measured again before it is said to be better than the starting settings.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example16Tuner</pre>
 */
@Warmup(iterations = 0)
@Measurement(iterations = 1)
public class Example16Tuner {
    @Param({"2", "4", "8", "16", "32", "64"})
    int sequences;

    @Param({"256", "1024", "4096", "16384"})
    int batchedTokens;

    @Benchmark
    public Scenario serve() {
        return Scenario.of(
                Simulator.create().maxNumSeqs(sequences).maxNumBatchedTokens(batchedTokens),
                Workload.of(Dataset.random(256, 8)).requests(32).maxConcurrency(32));
    }

    public static void main(String[] args) {
        System.out.println(Tuner.of(Runner.of(Example16Tuner.class))
                .maximize(Metric.OUTPUT_THROUGHPUT)
                .starts(12)
                .run());
    }
}
