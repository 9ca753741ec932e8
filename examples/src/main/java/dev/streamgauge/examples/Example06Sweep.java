package dev.streamgauge.examples;

import dev.streamgauge.bench.Benchmark;
import dev.streamgauge.bench.Fork;
import dev.streamgauge.bench.Measurement;
import dev.streamgauge.bench.Param;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.bench.Warmup;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;

/**
 * One run at one load says little. This measures three loads as JMH would, each on two freshly started servers.
 *
 * <p>Notice that each figure has an error, and that throughput rises far less than the load does once there are more
 * users than the server's 32 sequences.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example06Sweep</pre>
 */
@Fork(2)
@Warmup(iterations = 0)
@Measurement(iterations = 2)
public class Example06Sweep {
    @Param({"1", "8", "64"})
    int concurrency;

    @Benchmark
    public Scenario serve() {
        Workload load =
                Workload.of(Dataset.random(256, 16)).requests(2 * concurrency).maxConcurrency(concurrency);
        return Scenario.of(Simulator.create().maxNumSeqs(32), load);
    }

    public static void main(String[] args) {
        Runner.of(Example06Sweep.class).run();
    }
}
