package dev.streamgauge.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.ServerMetrics;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ObserverTest {
    private static final Metric FANS = Metric.lowerIsBetter("fans", "rpm");

    @Test
    void observersBracketTheMeasuredRequestsAndABrokenOneCostsNothing() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            Observer counting = run -> {
                run.metadata("before", "" + server.completionCalls().size());
                return result -> {
                    run.score(FANS, result.successful());
                    run.finding(Finding.note(Finding.Kind.named("fans"), "key sk-12345"));
                };
            };
            Observer broken = run -> result -> run.score(Metric.GPU_POWER, Double.NaN);

            RunResult result = LoadTest.of(
                            server.endpoint().apiKey("sk-12345"),
                            ScriptedServer.hello(5).warmups(2).requests(3))
                    .observe(counting)
                    .observe(broken)
                    .observe(ServerMetrics.at("/metrics"))
                    .metadata("server.gpus", "4")
                    .run();

            assertThat(result.metadata()).contains(entry("before", "2"), entry("server.metrics", "none at /metrics"));
            assertThat(result.scores().get(FANS)).hasValue(3);
            assertThat(result.scores().get(Metric.GPU_POWER)).isEmpty();
            assertThat(result.scores().get(Metric.TOKENS_PER_GPU)).hasValue(result.totalThroughput() / 4);
            assertThat(result.scores().get(Latency.E2EL.percentile(99.9)))
                    .hasValue(result.e2el().percentile(99.9).toNanos() / 1e6);
            assertThat(result.toString()).contains("An observer failed", "[fans] key <redacted>", "fans (rpm):");
        }
    }

    @Test
    void anObserverCannotReplaceAMeasuredFigure() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            RunResult result = LoadTest.of(server.endpoint(), ScriptedServer.hello(1))
                    .observe(run -> ended -> run.score(Metric.OUTPUT_TOKENS, 999))
                    .run();

            assertThat(result.scores().get(Metric.OUTPUT_TOKENS)).hasValue(2);
            assertThat(result.has(Finding.Kind.OBSERVER_FAILED)).isTrue();
        }
    }
}
