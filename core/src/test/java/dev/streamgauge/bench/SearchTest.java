package dev.streamgauge.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Trace;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SearchTest {
    private static final Metric SLOWEST_TTFT = Latency.TTFT.percentile(100);

    @Test
    void eachProbeRunsAtItsOwnConcurrency() {
        try (RunningServer server = RunnerTest.QUICK.start()) {
            Search.Outcome outcome = Search.concurrency(
                            2, 8, cap -> Workload.of(Dataset.random(8, 4)).requests(2 * cap))
                    .slo(SLOWEST_TTFT, 1e6)
                    .run(server);

            assertThat(outcome.best().orElseThrow().load()).isEqualTo(8);
            assertThat(outcome.probes())
                    .map(probe -> probe.result().peakConcurrency() + " of "
                            + probe.result().successful())
                    .containsExactly("2 of 4", "4 of 8", "8 of 16");
        }
    }

    @Test
    void aProbeWithFailuresDoesNotPassHoweverFastItWas() {
        try (RunningServer server =
                RunnerTest.QUICK.fault(Fault.httpStatus(429).every(2)).start()) {
            assertThat(Search.concurrency(1, 8, cap -> RunnerTest.LOAD)
                            .slo(SLOWEST_TTFT, 1e6)
                            .run(server)
                            .best())
                    .isEmpty();
        }
    }

    @Test
    void aLostServerEndsTheSearchWithItsProbesAndSaysSo() {
        try (RunningServer server = RunnerTest.QUICK.start()) {
            Search.Outcome outcome = Search.concurrency(1, 100, cap -> {
                        if (cap == 4) {
                            server.close();
                        }
                        return RunnerTest.LOAD.requests(8);
                    })
                    .slo(SLOWEST_TTFT, 1e6)
                    .run(server);

            assertThat(outcome.probes()).hasSize(2);
            assertThat(outcome.isComplete()).isFalse();
        }
    }

    @Test
    void theCallersServerIsLeftRunning() {
        try (RunningServer server = RunnerTest.QUICK.start()) {
            Search.concurrency(1, 1, cap -> RunnerTest.LOAD)
                    .slo(SLOWEST_TTFT, 1e6)
                    .run(server);

            assertThat(server.isAlive()).isTrue();
        }
    }

    @Test
    void aScenariosOwnSettingsAndObjectivesApplyToEveryProbe() {
        Scenario scenario = Scenario.of(RunnerTest.QUICK, RunnerTest.LOAD)
                .configure(test -> test.slo(SLOWEST_TTFT, 1e6).metadata("team", "a"));

        Search.Outcome outcome = Search.concurrency(1, 2).run(scenario);

        assertThat(outcome.probes()).hasSize(2).allSatisfy(probe -> {
            assertThat(probe.result().metadata()).containsEntry("team", "a");
            assertThat(probe.result().plan().objectives()).containsEntry(SLOWEST_TTFT, 1e6);
        });
    }

    @Test
    void anObjectiveOnTheFailureRateAllowsThatManyFailures() {
        Scenario failing =
                Scenario.of(RunnerTest.QUICK.fault(Fault.httpStatus(500).every(20)), RunnerTest.LOAD.requests(40));

        assertThat(Search.concurrency(1, 2)
                        .slo(Metric.FAILURE_RATE, 0.10)
                        .run(failing)
                        .best())
                .map(Search.Probe::load)
                .hasValue(2.0);
        assertThat(Search.concurrency(1, 2)
                        .slo(Metric.FAILURE_RATE, 0.01)
                        .run(failing)
                        .best())
                .isEmpty();
    }

    @Test
    void aCapThatTheSessionsCannotFillDoesNotPass() {
        Workload eight = Workload.of(Dataset.of(Collections.nCopies(8, Request.ofText("a", 1))))
                .withoutRepeats();

        Search.Outcome outcome =
                Search.concurrency(1, 512).slo(SLOWEST_TTFT, 1e6).run(Scenario.of(RunnerTest.QUICK, eight));

        assertThat(outcome.best()).map(Search.Probe::load).hasValue(8.0);
    }

    @Test
    void aLoadThatCannotBeVariedIsRefusedBeforeAnyServerStarts() {
        Launcher never = () -> {
            throw new AssertionError("a server was started");
        };
        Workload mix = Workload.mix()
                .add("a", RunnerTest.LOAD)
                .add("b", RunnerTest.LOAD)
                .build();
        Workload trace = Workload.replay(Trace.of(Path.of("trace.jsonl")));
        Map<Search, Workload> refused = Map.of(
                Search.concurrency(1, 4),
                mix,
                Search.rate(1, 4),
                trace,
                Search.rate(1, 5),
                RunnerTest.LOAD.rate(Rate.linearRamp(1, 2)),
                Search.traceSpeed(1, 4),
                trace.rate(Rate.poisson(1)),
                Search.traceSpeed(1, 5),
                RunnerTest.LOAD);

        refused.forEach((search, workload) -> assertThatThrownBy(
                        () -> search.slo(SLOWEST_TTFT, 1).run(Scenario.of(never, workload)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("cannot be varied"));
    }
}
