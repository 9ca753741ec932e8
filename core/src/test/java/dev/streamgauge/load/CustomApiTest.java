package dev.streamgauge.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.reading.Replay;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.TimelineSecond;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Reply;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.Trace;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads on a service with an API of its own, which has no other route. */
class CustomApiTest {
    static final String STREAM =
            Replay.HEAD + Replay.chunk("data:Hello\n\n") + Replay.chunk("data: there\n\n") + "0\r\n\r\n";
    static final Api OURS = Api.custom("/ask")
            .body(turn -> Map.of("question", turn.text(), "thread", turn.sessionId()))
            .reply(Reply.sseText());

    static RunResult run(ScriptedServer service, Workload workload) {
        return LoadTest.of(Endpoint.of(service.url()), workload).keepDetails().run();
    }

    static String field(ScriptedServer.Call call, String name) {
        return String.valueOf(Json.at(Uncheck.get(() -> Json.parse(call.body())), name));
    }

    @Test
    void onlyTheNamedRouteIsCalledWithOnlyTheUsersFields() throws IOException {
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(STREAM))) {
            RunResult result = run(
                    service,
                    Workload.of(Dataset.random(12, 64)).requests(3).seed(1).api(OURS));

            assertThat(service.calls()).hasSize(3).allSatisfy(call -> {
                assertThat(call.line()).isEqualTo("POST /ask HTTP/1.1");
                assertThat(Json.copyOf(Json.parse(call.body()))).containsOnlyKeys("question", "thread");
                assertThat(field(call, "question").split(" ")).hasSize(12);
                assertThat(call.headers().get("accept")).startsWith("text/event-stream");
            });
            assertThat(result.requests())
                    .allMatch(request -> request.text().orElseThrow().equals("Hello there") && request.isEstimated());
            assertThat(result.outputTokens()).isEqualTo(6);
            assertThat(result.has(Finding.Kind.ESTIMATED_TOKENS)).isTrue();
            assertThat(result.findings())
                    .map(Finding::kind)
                    .doesNotContain(Finding.Kind.SHORT_OUTPUTS, Finding.Kind.NO_TOKENIZER, Finding.Kind.SIMULATED);
        }
    }

    @Test
    void aPromptStaysTextInATemplateAndInARoute() throws IOException {
        String prompt = "\"}, {session} {maxTokens} $1 \\ & a+b\n?é";
        Workload load = Workload.of(Dataset.of(List.of(Request.ofText(prompt, 9))));
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(STREAM))) {
            run(
                    service,
                    load.api(Api.custom("/t/{session}")
                            .bodyTemplate("{\"q\":[\"Say: {prompt}\"],\"n\":\"{maxTokens}\"}")
                            .reply(Reply.sseText())));
            RunResult get = run(service, load.api(Api.custom("/ask?q={prompt}").reply(Reply.sseText())));

            assertThat(Json.parse(service.calls().get(0).body()))
                    .isEqualTo(Map.of("q", List.of("Say: " + prompt), "n", 9));
            assertThat(service.calls().get(0).line()).matches("POST /t/[0-9a-f-]{36} HTTP/1.1");
            assertThat(service.calls().get(1).line()).matches("GET /ask\\?q=[\\w%]+ HTTP/1.1");
            assertThat(java.net.URLDecoder.decode(
                            service.calls().get(1).line().split("[= ]")[2], java.nio.charset.StandardCharsets.UTF_8))
                    .isEqualTo(prompt);
            assertThat(get.plan().toJson()).contains("/ask?q={prompt}");
        }
    }

    @Test
    void aConversationSendsEachTurnAloneUnderAnIdThatNoOtherRunHas() throws IOException {
        Workload chats = Workload.of(Dataset.conversations(Dataset.random(5, 4), 3))
                .requests(2)
                .warmups(1)
                .seed(1)
                .api(OURS);
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(STREAM))) {
            RunResult result = run(service, chats);
            run(service, chats);

            assertThat(result.conversationTime().count()).isEqualTo(2);
            assertThat(service.calls().stream().collect(Collectors.groupingBy(call -> field(call, "thread"))))
                    .hasSize(6)
                    .allSatisfy((id, turns) -> {
                        assertThat(turns)
                                .hasSize(3)
                                .allMatch(turn ->
                                        turn.headers().get("x-session-id").equals(id));
                        assertThat(turns)
                                .allMatch(turn -> field(turn, "question").split(" ").length == 5);
                    });
        }
    }

    @Test
    void conversationsThatNothingTellsApartGetAWarning() throws IOException {
        Workload chats =
                Workload.of(Dataset.conversations(Dataset.random(5, 4), 2)).requests(1);
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(STREAM))) {
            RunResult unnamed =
                    run(service, chats.api(Api.custom("/ask?q={prompt}").reply(Reply.sseText())));
            RunResult named =
                    run(service, chats.api(Api.custom("/{session}?q={prompt}").reply(Reply.sseText())));

            assertThat(unnamed.has(Finding.Kind.SETUP)).isTrue();
            assertThat(named.has(Finding.Kind.SETUP)).isFalse();
        }
    }

    @Test
    void aPointerThatFindsNoCountOfInputGetsAWarning() throws IOException {
        String stream = Replay.HEAD + Replay.chunk("data:{\"text\":\"a\",\"in\":9}\n\n") + "0\r\n\r\n";
        Api api = Api.custom("/ask?q={prompt}").reply(Reply.sseJson("/text").inputTokensField("/inn"));
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(stream))) {
            assertThat(run(
                                    service,
                                    Workload.of(Dataset.random(5, 4))
                                            .requests(1)
                                            .api(api))
                            .findings())
                    .anyMatch(
                            finding -> finding.isWarning() && finding.message().contains("/inn"));
        }
    }

    @Test
    void aMistakenPlaceholderIsRefused() {
        for (String mistake : List.of("{sesion}", "{{prompt}}", "Say ${prompt}")) {
            assertThatThrownBy(() -> Api.custom("/ask").bodyTemplate("{\"q\":\"" + mistake + "\"}"))
                    .hasMessageContaining("placeholder");
        }
        assertThatThrownBy(() -> Api.custom("/threads/{thread}/ask")).hasMessageContaining("{thread}");
    }

    @Test
    void aDatasetThatStartsOverGetsNewSessions() throws IOException {
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(STREAM))) {
            run(service, ScriptedServer.hello(1).requests(4).api(OURS));

            assertThat(service.calls())
                    .map(call -> field(call, "thread"))
                    .hasSize(4)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aTraceAndAMixGoToTheirOwnRoutes(@TempDir Path folder) throws IOException {
        Path trace = Files.writeString(folder.resolve("trace.jsonl"), """
                {"timestamp": 0, "input_length": 20, "output_length": 3, "hash_ids": [1]}
                {"timestamp": 5, "input_length": 30, "output_length": 4, "hash_ids": [2]}
                """);
        Workload mix = Workload.mix()
                .add("trace", Workload.replay(Trace.of(trace).blockTokens(512)).api(OURS))
                .add(
                        "summaries",
                        ScriptedServer.hello(1)
                                .api(Api.custom("/summary")
                                        .bodyTemplate("{\"text\":\"{prompt}\"}")
                                        .reply(Reply.json("/summary"))))
                .add("direct", ScriptedServer.hello(1).chat())
                .build();
        try (ScriptedServer service = ScriptedServer.all(call -> {
            if (call.line().contains("/ask")) {
                call.write(STREAM);
            } else if (call.isCompletion()) {
                call.write(ScriptedServer.GOOD_STREAM);
            } else {
                call.reply(call.line().contains("/summary") ? 200 : 404, "{\"summary\":\"Short.\"}");
            }
        })) {
            RunResult result = service.run(mix);

            assertThat(result.parts())
                    .map(part -> part + " " + result.part(part).successful())
                    .containsExactlyInAnyOrder("trace 2", "summaries 1", "direct 1");
            assertThat(service.calls().stream().filter(call -> call.line().contains("/ask")))
                    .map(call -> field(call, "question").strip().split(" ").length)
                    .containsExactlyInAnyOrder(20, 30);
        }
    }

    @Test
    void aTokenizerCountsTheReplysTokens() throws IOException {
        Tokenizer letters = new Tokenizer() {
            @Override
            public int[] encode(String text) {
                return text.chars().toArray();
            }

            @Override
            public String decode(int[] ids) {
                return new String(ids, 0, ids.length);
            }

            @Override
            public int vocabularySize() {
                return 128;
            }
        };
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(STREAM))) {
            RunResult result = run(service, ScriptedServer.hello(2).api(OURS).tokenizer(letters));

            assertThat(result.outputTokens()).isEqualTo(22);
            assertThat(result.timeline().stream()
                            .mapToLong(TimelineSecond::outputTokens)
                            .sum())
                    .isEqualTo(22);
            assertThat(result.requests()).allMatch(RequestResult::isEstimated);
        }
    }

    @Test
    void whatACustomApiCannotCarryIsRefusedByName() throws IOException {
        Workload load = ScriptedServer.hello(1);
        try (ScriptedServer service = ScriptedServer.all(call -> call.write(STREAM));
                RunningServer simulator = Simulator.create().start()) {
            assertThatThrownBy(() -> run(service, load.api(OURS).temperature(1)))
                    .hasMessageContaining("temperature");
            assertThatThrownBy(() -> run(service, load.api(OURS).streaming(false)))
                    .hasMessageContaining("--no-streaming");
            assertThatThrownBy(() -> run(service, load.api(Api.custom("/a").reply(Reply.text()))))
                    .hasMessageContaining("{prompt}");
            assertThatThrownBy(() -> run(service, load.api(Api.custom("/a?q={prompt}"))))
                    .hasMessageContaining("--reply");
            assertThatThrownBy(() -> run(
                            service,
                            load.api(Api.custom("/a")
                                    .body(turn -> Map.of("at", Instant.EPOCH))
                                    .reply(Reply.text()))))
                    .isInstanceOf(WorkloadException.class)
                    .hasMessageContaining("Instant");
            assertThatThrownBy(() -> Api.custom("/a").bodyTemplate("{\"n\":\"{max_tokens}\"}"))
                    .hasMessageContaining("{maxTokens}");
            assertThatThrownBy(() -> simulator.run(load.api(OURS))).hasMessageContaining("your service's model");
            assertThat(service.calls()).isEmpty();
        }
    }

    @Test
    void aServiceThatIsNotRunningIsFoundBeforeTheRun() throws IOException {
        ScriptedServer gone = ScriptedServer.all(call -> {});
        gone.close();

        assertThatThrownBy(() -> run(gone, ScriptedServer.hello(1).api(OURS))).isInstanceOf(EndpointException.class);
    }

    @Test
    void aSimulatorBehindTheServiceLabelsTheResult() throws Exception {
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        try (RunningServer model = Simulator.create().replyTo(".", "Yes.").start();
                ScriptedServer hiding = ScriptedServer.all(call -> {
                    client.send(
                            HttpRequest.newBuilder(URI.create(model.endpoint().url() + "/v1/completions"))
                                    .POST(HttpRequest.BodyPublishers.ofString("{\"prompt\":\"a\"}"))
                                    .build(),
                            HttpResponse.BodyHandlers.discarding());
                    call.write(STREAM);
                });
                ScriptedServer relaying = ScriptedServer.all(
                        call -> call.write(Replay.HEAD + Replay.events(" bababa", " bamote") + "0\r\n\r\n"));
                ScriptedServer plain = ScriptedServer.all(call -> call.write(STREAM))) {
            Workload load = ScriptedServer.hello(1).api(OURS);

            assertThat(run(hiding, load).has(Finding.Kind.SIMULATED)).isTrue();
            assertThat(run(relaying, load).has(Finding.Kind.SIMULATED)).isTrue();
            assertThat(LoadTest.of(plain.endpoint().simulatedModel(), load)
                            .run()
                            .has(Finding.Kind.SIMULATED))
                    .isTrue();
        }
    }

    @Test
    void aRunCanGoOnInTheBackgroundAndBeCancelled() throws Exception {
        CompletableFuture<Integer> closed = new CompletableFuture<>();
        CountDownLatch asked = new CountDownLatch(1);
        try (ScriptedServer good = ScriptedServer.all(call -> call.write(STREAM));
                ScriptedServer silent = ScriptedServer.all(call -> {
                    asked.countDown();
                    closed.complete(call.socket().getInputStream().read());
                })) {
            Workload load = ScriptedServer.hello(1).api(OURS);
            CompletableFuture<RunResult> stuck =
                    LoadTest.of(silent.endpoint(), load).runAsync();
            asked.await();

            assertThat(LoadTest.of(good.endpoint(), load).runAsync().get().successful())
                    .isEqualTo(1);
            stuck.cancel(true);
            assertThat(closed.get()).isEqualTo(-1);
        }
    }
}
