package dev.streamgauge.load;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.reading.Replay;
import dev.streamgauge.junit.RunResultAssert;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users who give up. */
class CancellationTest {
    /** Even requests are answered at once. Odd ones get a first token, and then nothing until the client leaves. */
    private static ScriptedServer halfStalling() throws IOException {
        return ScriptedServer.all(call -> {
            if (CustomApiTest.field(call, "question").matches(".*[02468]")) {
                call.write(CustomApiTest.STREAM);
            } else {
                call.write(Replay.HEAD + Replay.chunk("data:Hello\n\n"));
                call.socket().getInputStream().read();
            }
        });
    }

    @Test
    void aCancelledRequestIsCountedApartAndCannotFlatterAnObjective(@TempDir Path folder) throws IOException {
        try (ScriptedServer service = halfStalling()) {
            Workload load = ScriptedServer.hello(40).api(CustomApiTest.OURS).cancel(1, ofSeconds(2));
            LoadTest.of(service.endpoint(), load)
                    .slo(Latency.E2EL.percentile(75), 60_000)
                    .run()
                    .save(folder.resolve("run.json"));
            RunResult result = RunResult.load(folder.resolve("run.json"));

            assertThat(List.of(result.successful(), result.failed(), result.cancelled()))
                    .containsExactly(20, 0, 20);
            assertThat(result.failures()).isEmpty();
            assertThat(result.scores().get(Metric.CANCELLED_REQUESTS)).hasValue(20);
            assertThat(result.timeline()).allMatch(second -> second.failed() == 0);
            assertThat(result.requests().get(1))
                    .matches(request -> request.isCancelled()
                            && !request.isSuccessful()
                            && request.failure().isEmpty());
            assertThat(result.requests()
                            .get(1)
                            .endedAt()
                            .minus(result.requests().get(1).sentAt()))
                    .isGreaterThan(ofMillis(1900));
            assertThat(Point.of(result).judge().passed()).isFalse();
            assertThatThrownBy(() ->
                            RunResultAssert.assertThat(result).hasNoFailures().hasAtMost(Latency.E2EL.mean(), 60_000))
                    .hasMessageContaining("cancelled, and so are not in the latencies");
        }
    }

    @Test
    void theLatenciesAreOfTheUsersWhoWouldNotHaveGivenUp() throws IOException {
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(CustomApiTest.STREAM))) {
            Workload load = ScriptedServer.hello(400)
                    .maxConcurrency(4)
                    .api(CustomApiTest.OURS)
                    .cancel(0.25, ofSeconds(60));
            RunResult result = service.run(load);

            assertThat(result.successful()).isEqualTo(400);
            assertThat(result.e2el().count())
                    .isBetween(260L, 340L)
                    .isEqualTo(service.run(load).e2el().count());
        }
    }

    @Test
    void aUserWhoGivesUpEndsTheConversationAndFreesTheServer() {
        Workload chats = Workload.of(Dataset.conversations(Dataset.random(4, 100_000), 3))
                .requests(4)
                .maxConcurrency(1)
                .cancel(1, ofMillis(300));
        try (RunningServer model = Simulator.create().maxNumSeqs(1).start()) {
            RunResult result = model.run(chats);

            assertThat(result.cancelled()).isEqualTo(4);
            assertThat(result.scores().get(Metric.UNSENT_TURNS)).hasValue(8);
            assertThat(model.run(ScriptedServer.hello(1)).successful()).isEqualTo(1);
        }
    }

    @Test
    void aRequestThatWaitsForARetryIsCancelledToo() throws IOException {
        try (ScriptedServer service = ScriptedServer.all(
                call -> call.write("HTTP/1.1 429 Later\r\nretry-after: 100\r\ncontent-length: 0\r\n\r\n"))) {
            assertThat(service.run(ScriptedServer.hello(2)
                                    .api(CustomApiTest.OURS)
                                    .retries(3)
                                    .cancel(1, ofMillis(500)))
                            .cancelled())
                    .isEqualTo(2);
        }
    }
}
