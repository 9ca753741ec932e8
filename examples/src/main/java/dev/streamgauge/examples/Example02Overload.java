package dev.streamgauge.examples;

import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;

/** Behind a concurrency cap an overloaded server looks healthy, unless you count from when requests were due. */
public class Example02Overload {
    public static void main(String[] args) {
        Workload load = Workload.of(Dataset.random(128, 32))
                .requests(100)
                .rate(Rate.poisson(100))
                .maxConcurrency(8);
        try (RunningServer server = Simulator.create().start()) {
            RunResult result = server.run(load);
            System.out.println("simulated p99 TTFT from the send: "
                    + result.ttft().percentile(99).toMillis() + " ms");
            System.out.println("simulated p99 TTFT from when due: "
                    + result.ttftFromDue().percentile(99).toMillis() + " ms");
            result.findings().forEach(System.out::println);
        }
    }
}
