package dev.streamgauge.load;

import static dev.streamgauge.load.ScriptedServer.GOOD_STREAM;
import static dev.streamgauge.load.ScriptedServer.hello;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreflightTest {
    private static ScriptedServer listing(String models) throws IOException {
        return ScriptedServer.all(call -> {
            if (call.isCompletion()) {
                call.write(GOOD_STREAM);
            } else {
                call.reply(200, "{\"data\":[" + models + "]}");
            }
        });
    }

    @Test
    void anUnreachableServerGivesOneMessage() throws IOException {
        // Bound and not listening, so that nothing else can take the port.
        try (Socket holder = new Socket()) {
            holder.bind(new InetSocketAddress("127.0.0.1", 0));
            Endpoint endpoint = Endpoint.of("http://127.0.0.1:" + holder.getLocalPort());

            assertThatThrownBy(LoadTest.of(endpoint, hello(1))::run)
                    .isInstanceOfSatisfying(
                            EndpointException.class,
                            error -> assertThat(error.isUnavailable()).isTrue())
                    .hasMessageContainingAll("Cannot reach " + endpoint, "Connection refused");
        }
    }

    @Test
    void aWrongModelIsRefusedWithTheRightNamesAndNoCompletion() throws IOException {
        try (ScriptedServer server = listing("{\"id\":\"llama\"},{\"id\":\"lora\"}")) {
            assertThatThrownBy(() -> server.run(hello(1)))
                    .isInstanceOf(EndpointException.class)
                    .hasMessageContainingAll("\"m\"", "llama, lora");
            assertThat(server.completionCalls()).isEmpty();
            assertThat(LoadTest.of(server.endpoint(), hello(1))
                            .skipChecks()
                            .run()
                            .successful())
                    .isEqualTo(1);
        }
    }

    @Test
    void anEngineThatIgnoresTheNameIsMeasuredWithAWarning() throws IOException {
        try (ScriptedServer server = listing("{\"id\":\"smol\",\"owned_by\":\"llamacpp\"}")) {
            assertThat(server.run(hello(1)).toString()).contains("warning [setup]", "for smol");
        }
    }

    @Test
    void theModelDefaultsToTheFirstListed() throws IOException {
        try (ScriptedServer server = listing("{\"id\":\"first\"},{\"id\":\"second\"}")) {
            LoadTest.of(Endpoint.of(server.url() + "/v1/"), hello(1)).run();

            assertThat(server.calls())
                    .extracting(ScriptedServer.Call::line)
                    .containsExactly(
                            "GET /v1/models HTTP/1.1", "GET /metrics HTTP/1.1", "POST /v1/completions HTTP/1.1");
            assertThat(server.completionCalls().get(0).body()).contains("\"model\":\"first\"");
        }
    }

    @Test
    void aRefusedKeyIsReportedAndNeverShown() throws IOException {
        try (ScriptedServer server = ScriptedServer.all(call -> call.reply(401, "{\"error\":\"bad key sk-12345\"}"))) {
            assertThatThrownBy(LoadTest.of(server.endpoint().apiKey("sk-12345"), hello(1))::run)
                    .hasMessageContainingAll("refused the API key", "OPENAI_API_KEY")
                    .hasMessageNotContaining("sk-12345");
            assertThat(server.completionCalls()).isEmpty();
        }
    }

    @Test
    void aChatOnlyGatewayWithAPrefixIsMeasuredAndNoSecretIsKept(@TempDir Path folder) throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            if (call.onConnection() == 2) {
                call.reply(429, "quota used for " + call.headers() + call.line() + call.body());
            } else {
                call.write(GOOD_STREAM);
            }
        })) {
            Endpoint gateway = Endpoint.of(server.url().replace("//", "//me:hunter1@") + "/team/llm")
                    .route("/v1/chat/completions?api-key=hunter2")
                    .model("m")
                    .header("X-Tenant", "hunter3");
            Workload load = Workload.of(Dataset.random(8, 2))
                    .chat()
                    .requests(3)
                    .maxConcurrency(1)
                    .header("X-Run", "hunter4")
                    .extraBody("api_key", "hunter5");

            RunResult result = LoadTest.of(gateway, load)
                    .metadata("GITHUB_TOKEN", "hunter6")
                    .run();
            result.save(folder.resolve("run.json"));

            ScriptedServer.Call call = server.completionCalls().get(0);
            assertThat(call.line()).startsWith("POST /team/llm/v1/chat/completions?api-key=hunter2");
            assertThat(call.headers())
                    .contains(
                            entry("x-tenant", "hunter3"),
                            entry("x-run", "hunter4"),
                            entry("authorization", "Basic bWU6aHVudGVyMQ=="));
            assertThat(result.failures()).containsExactly(entry(FailureKind.RATE_LIMITED, 1));
            assertThat(result.has(Finding.Kind.NO_TOKENIZER)).isTrue();
            assertThat(Files.readString(folder.resolve("run.json")) + result + gateway + load)
                    .contains("quota used")
                    .doesNotContain("hunter", "bWU6");
        }
    }

    @Test
    void withNoModelListAndNoNameTheErrorAsksForOne() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(GOOD_STREAM))) {
            assertThatThrownBy(LoadTest.of(Endpoint.of(server.url()), hello(1))::run)
                    .hasMessageContainingAll("404", "--model");
        }
    }

    @Test
    void lengthsBeyondTheContextAreRefusedWithAPointerToTheRangeStyle() {
        try (RunningServer server = Simulator.create().maxModelLen(2248).start()) {
            Workload load = Workload.of(
                            Dataset.random(1, 1).inputTokens(204, 1844).outputTokens(204, 1844))
                    .requests(50);

            assertThatThrownBy(() -> server.run(load))
                    .isInstanceOf(WorkloadException.class)
                    .hasMessageContainingAll("2248", "--range-ratio-style");
        }
    }

    @Test
    void aDurationWithNoRateAndNoCapIsRefused() {
        assertThatThrownBy(LoadTest.of(Endpoint.of("http://127.0.0.1:1"), hello(1).duration(ofSeconds(1)))::run)
                .isInstanceOf(WorkloadException.class)
                .hasMessageContaining("set a rate or a cap");
    }

    @Test
    void waitingSendsTestRequestsUntilOneSucceeds() throws IOException {
        AtomicInteger refusals = new AtomicInteger(2);
        try (ScriptedServer server = ScriptedServer.completions(call -> {
            if (refusals.getAndDecrement() > 0) {
                call.reply(503, "loading");
            } else {
                call.write(GOOD_STREAM);
            }
        })) {
            assertThat(LoadTest.of(server.endpoint(), hello(1))
                            .waitUntilReady(ofSeconds(60))
                            .run()
                            .successful())
                    .isEqualTo(1);
            assertThat(server.completionCalls()).hasSize(4);

            refusals.set(1000);
            assertThatThrownBy(LoadTest.of(server.endpoint(), hello(1)).waitUntilReady(ofMillis(300))::run)
                    .hasMessageContaining("Not ready after 300.0 ms");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost:8000",
                "ftp://host",
                "http://",
                "http://host:99999",
                "http://a b",
                "http://me:hunter@host/?key=hunter",
                "http://me:hunter/2@host"
            })
    void aBadUrlIsRefusedWithoutItsSecrets(String url) {
        assertThatThrownBy(() -> Endpoint.of(url))
                .hasMessageContaining("http://localhost:8000")
                .hasMessageNotContaining("hunter");
    }

    @Test
    void aHeaderCannotSmuggleInAnother() {
        Endpoint endpoint = Endpoint.of("http://my_container:8000");

        assertThatThrownBy(() -> endpoint.header("x", "hunter\r\nevil: 1"))
                .hasMessageContaining("line break")
                .hasMessageNotContaining("hunter");
        assertThatThrownBy(() -> endpoint.header("Authorization: hunter", "1"))
                .hasMessageContaining("Authorization")
                .hasMessageNotContaining("hunter");
    }

    @Test
    void waitingAlsoCoversAModelListThatIsNotThereYet() throws IOException {
        AtomicInteger refusals = new AtomicInteger(2);
        try (ScriptedServer server = ScriptedServer.all(call -> {
            if (call.isCompletion()) {
                call.write(GOOD_STREAM);
            } else {
                call.reply(refusals.getAndDecrement() > 0 ? 502 : 200, "{\"data\":[{\"id\":\"late\"}]}");
            }
        })) {
            RunResult result = LoadTest.of(Endpoint.of(server.url()), hello(1))
                    .waitUntilReady(ofSeconds(60))
                    .run();

            assertThat(result.metadata()).containsEntry("endpoint.model", "late");
        }
    }
}
