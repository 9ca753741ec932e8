package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.ControlClient;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.ServerMetrics;
import dev.streamgauge.sim.Calibration;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;

/**
 * Makes a {@link Calibration} by measuring this client against simulators in a second JVM. It computes and formats the
 * client's TTFT and TPOT errors and the most tokens a second that it can read. Its components are the durations of the
 * warm-ups, the timed run and the flood of tokens.
 */
public record Calibrator(Duration warmup, Duration timed, Duration flood) {
    public static final Calibrator FULL =
            new Calibrator(Duration.ofSeconds(2), Duration.ofSeconds(6), Duration.ofSeconds(3));

    private static final int FLOOD_STREAMS = 64;
    private static final int FLOOD_TOKENS = 8192;

    public Calibration calibrate(int streams) {
        Workload paced = Workload.of(Dataset.random(256, 64)).maxConcurrency(streams);
        Workload brief = Workload.of(Dataset.random(256, 4)).maxConcurrency(FLOOD_STREAMS);
        Workload lengthy = Workload.of(Dataset.random(16, FLOOD_TOKENS)).maxConcurrency(FLOOD_STREAMS);
        try (SimulatorProcess servers = SimulatorProcess.start()) {
            // The simulator's JVM is cold too, and its delay would be counted as the client's.
            measure(servers.flooding(), brief.duration(warmup));
            measure(servers.timed(), paced.duration(warmup));
            takeServerTtfts(servers.timed());
            RunResult result = measure(servers.timed(), paced.duration(timed));
            Latencies serverTtfts = takeServerTtfts(servers.timed());
            RunResult flooded = measure(servers.flooding(), lengthy.duration(flood));
            return new Measured(streams, result, serverTtfts, flooded);
        }
    }

    private static RunResult measure(Endpoint endpoint, Workload workload) {
        RunResult result =
                LoadTest.of(endpoint, workload).observe(ServerMetrics.none()).run();
        if (result.failed() > 0 || !result.isComplete()) {
            throw new LaunchException("Calibration failed: " + Summaries.causeOf(result));
        }
        return result;
    }

    private static Latencies takeServerTtfts(Endpoint simulator) {
        try (ControlClient control = new ControlClient(Specs.of(simulator), new StopSignal())) {
            Object timings =
                    control.post("/timings", Map.of(), Duration.ofSeconds(30)).json();
            return Samples.of("server TTFT", Arrays.stream(new JsonFields("/timings", timings).integers("ttftNanos")));
        } catch (IOException e) {
            throw new LaunchException("Calibration failed: cannot read the simulator's timings: " + Text.reason(e), e);
        }
    }

    private record Measured(int maxConcurrency, RunResult timed, Latencies serverTtft, RunResult flooded)
            implements Calibration {
        @Override
        public Duration ttftError(double percent) {
            return timed.ttft().percentile(percent).minus(serverTtft.percentile(percent));
        }

        @Override
        public Duration tpotError(double percent) {
            return timed.tpot().percentile(percent).minus(SimulatorProcess.BETWEEN_TOKENS);
        }

        @Override
        public double tokenCeiling() {
            return flooded.outputThroughput();
        }

        @Override
        public List<Finding> findings() {
            return timed.findings().stream().filter(Finding::isWarning).toList();
        }

        @Override
        public String toString() {
            boolean clientWasSaturated =
                    Double.parseDouble(flooded.metadata().getOrDefault("client.loopCpuShare", "0")) > 0.9;
            return "This client against a simulated server, with " + Text.count(maxConcurrency, "stream") + " ("
                    + Text.count(timed.successful(), "request") + "):\n"
                    + "  TTFT error     " + errors(this::ttftError) + "\n"
                    + "  TPOT error     " + errors(this::tpotError) + "\n"
                    + "  Token ceiling  " + Text.count(Math.round(tokenCeiling() / 1000) * 1000) + " tokens/s"
                    + (clientWasSaturated ? "" : " or more; the simulator or the machine ran out first") + "\n"
                    + Text.join("", findings(), finding -> finding + "\n");
        }

        private static String errors(DoubleFunction<Duration> error) {
            return "median " + Text.decimals(error.apply(50).toNanos() / 1e6, 2) + " ms, p99 "
                    + Text.decimals(error.apply(99).toNanos() / 1e6, 2) + " ms";
        }
    }
}
