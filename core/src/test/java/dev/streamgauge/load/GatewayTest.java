package dev.streamgauge.load;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Waits;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class GatewayTest {
    private static boolean has(RunResult result, Finding.Kind kind, String words) {
        return result.findings().stream()
                .anyMatch(finding ->
                        finding.kind().equals(kind) && finding.message().contains(words));
    }

    @Test
    void aKeyIsRenewedApartFromTheLoopsAndNeverShown() throws IOException {
        AtomicInteger issued = new AtomicInteger();
        Set<String> threads = ConcurrentHashMap.newKeySet();
        Supplier<String> keys = () -> {
            threads.add(Thread.currentThread().getName());
            return "secret-key-" + issued.incrementAndGet();
        };
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            int before = issued.get();
            Waits.until(() -> issued.get() > before + 1, ofSeconds(30));
            call.reply(401, "{\"error\": \"expired: " + call.headers().get("authorization") + "\"}");
        })) {
            RunResult result = LoadTest.of(
                            server.endpoint().apiKey(keys, ofMillis(50)),
                            ScriptedServer.hello(3).maxConcurrency(1))
                    .run();

            assertThat(server.completionCalls())
                    .extracting(call -> call.headers().get("authorization"))
                    .hasSize(3)
                    .doesNotHaveDuplicates()
                    .allMatch(value -> value.startsWith("Bearer secret-key-"));
            assertThat(result + " " + result.metadata()).contains("expired").doesNotContain("secret-key");
            assertThat(threads).noneMatch(name -> name.contains("loop"));
        }
    }

    @Test
    void aKeyThatCannotBeRenewedStaysInUseAndOneThatCannotBeHadStopsTheRun() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        Supplier<String> once = () -> {
            if (calls.incrementAndGet() > 1) {
                throw new IllegalStateException("the vault is sealed");
            }
            return "only-key";
        };
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            int before = calls.get();
            Waits.until(() -> calls.get() > before + 1, ofSeconds(30));
            call.write(ScriptedServer.GOOD_STREAM);
        })) {
            RunResult result = LoadTest.of(server.endpoint().apiKey(once, ofMillis(1)), ScriptedServer.hello(1))
                    .run();

            assertThat(server.completionCalls().get(0).headers()).containsEntry("authorization", "Bearer only-key");
            assertThat(has(result, Finding.Kind.SETUP, "the vault is sealed")).isTrue();
            assertThatThrownBy(() -> LoadTest.of(server.endpoint().apiKey(once, ofMillis(1)), ScriptedServer.hello(1))
                            .run())
                    .isInstanceOf(EndpointException.class)
                    .hasMessageContaining("Cannot get an API key: the vault is sealed");
        }
    }

    private static ScriptedServer refusingAtFirst(int times, int retryAfterMillis) throws IOException {
        Map<String, Integer> attempts = new ConcurrentHashMap<>();
        return ScriptedServer.completions(call -> {
            int attempt = attempts.merge(call.body(), 1, Integer::sum);
            call.write(
                    attempt > times
                            ? ScriptedServer.GOOD_STREAM
                            : "HTTP/1.1 " + (attempt % 2 == 0 ? 503 : 429) + " Busy\r\nretry-after-ms: "
                                    + retryAfterMillis + "\r\ncontent-length: 0\r\n\r\n");
        });
    }

    @Test
    void nothingIsRetriedUnlessAskedFor() throws IOException {
        try (ScriptedServer server = refusingAtFirst(1, 1500)) {
            RunResult result = server.run(ScriptedServer.hello(3));

            assertThat(server.completionCalls()).hasSize(3);
            assertThat(result.failures()).containsExactly(Map.entry(FailureKind.RATE_LIMITED, 3));
            assertThat(result.scores().get(Metric.THROTTLED)).hasValue(3);
            assertThat(has(result, Finding.Kind.THROTTLED, "Retry-After was 1.5"))
                    .isTrue();
            assertThat(server.run(ScriptedServer.hello(3)).scores().get(Metric.THROTTLED))
                    .hasValue(0);
        }
    }

    @Test
    void aRetryKeepsItsSlotAndItsFirstClock(@TempDir Path folder) throws IOException {
        try (ScriptedServer server = refusingAtFirst(2, 100)) {
            server.run(ScriptedServer.hello(2).maxConcurrency(1).retries(2)).save(folder.resolve("run.json"));
            RunResult result = RunResult.load(folder.resolve("run.json"));

            assertThat(server.completionCalls())
                    .extracting(call -> call.body().contains("hello 0"))
                    .containsExactly(true, true, true, false, false, false);
            assertThat(result.requests())
                    .allMatch(request -> request.retries() == 2
                            && request.ttft().orElseThrow().toMillis() >= 200
                            && request.retryAfter().orElseThrow().toMillis() == 100);
            assertThat(has(result, Finding.Kind.THROTTLED, "4 of 6 attempts")).isTrue();
        }
    }

    @Test
    void aRequestThatIsOutOfRetriesOrOfTimeKeepsItsLastFailure() throws IOException {
        try (ScriptedServer server = refusingAtFirst(9, 1);
                ScriptedServer patient = refusingAtFirst(9, 200_000)) {
            assertThat(server.run(ScriptedServer.hello(1).retries(1))
                            .requests()
                            .get(0)
                            .failure()
                            .orElseThrow()
                            .message())
                    .contains("503");
            assertThat(LoadTest.of(patient.endpoint(), ScriptedServer.hello(1).retries(1))
                            .deadline(ofSeconds(2))
                            .run()
                            .failures())
                    .containsOnlyKeys(FailureKind.RATE_LIMITED);
        }
    }

    private static RunningServer answeringIn(int millis) {
        return Simulator.create().fixedTiming(ofMillis(millis), Duration.ZERO).start();
    }

    @Test
    void replicasShareConversationsEvenlyAndASlowOneIsNamed() {
        try (RunningServer first = answeringIn(1);
                RunningServer slow = answeringIn(400);
                RunningServer third = answeringIn(1)) {
            Endpoint all = first.endpoint()
                    .replica(slow.endpoint().url())
                    .replica(third.endpoint().url());
            RunResult result = LoadTest.of(
                            all,
                            Workload.of(Dataset.conversations(Dataset.random(4, 2), 2))
                                    .requests(60)
                                    .maxConcurrency(30)
                                    .adaptersInTurn(List.of("a", "b", "c")))
                    .run();

            assertThat(Stream.of(1, 2, 3).map(replica -> result.replica(replica).successful()))
                    .containsOnly(40);
            assertThat(result.requests().stream()
                            .map(request -> List.of(request.index(), request.replica()))
                            .distinct())
                    .hasSize(60);
            assertThat(result.adapter("a").requests().stream()
                            .map(RequestResult::replica)
                            .distinct())
                    .hasSize(3);
            assertThat(result.scores().get(Latency.TTFT.median().ofReplica(2)).orElseThrow())
                    .isGreaterThan(399);
            assertThat(result.findings())
                    .filteredOn(finding -> finding.kind().equals(Finding.Kind.SLOW_REPLICA))
                    .singleElement()
                    .asString()
                    .contains("Replica 2", slow.endpoint().url());
        }
    }

    @Test
    void aReplicaOfAnotherModelIsRefusedBeforeAnyLoad() {
        try (RunningServer first = Simulator.create().model("a").start();
                RunningServer other = Simulator.create().model("b").start()) {
            assertThatThrownBy(() -> LoadTest.of(
                                    first.endpoint().replica(other.endpoint().url()), ScriptedServer.hello(2))
                            .run())
                    .hasMessageContaining(other.endpoint().url() + " does not serve the model \"a\"");
            assertThatThrownBy(() -> first.endpoint().replica(first.endpoint().url() + "/"))
                    .hasMessageContaining("each server once");
        }
    }

    @Test
    void aRouteKeepsItsPrefixAndItsQuery() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.reply(400, ""))) {
            LoadTest.of(
                            server.endpoint().route("/openai/v1/responses?api-version=7"),
                            ScriptedServer.hello(1).api(Api.RESPONSES))
                    .run();

            assertThat(server.calls())
                    .extracting(ScriptedServer.Call::line)
                    .containsExactly(
                            "GET /openai/v1/models?api-version=7 HTTP/1.1",
                            "GET /openai/metrics HTTP/1.1",
                            "POST /openai/v1/responses?api-version=7 HTTP/1.1");
        }
    }
}
