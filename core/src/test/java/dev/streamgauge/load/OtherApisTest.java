package dev.streamgauge.load;

import static dev.streamgauge.internal.plan.WorkloadSettings.WITHOUT_STREAMING;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Fault;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(120)
class OtherApisTest {
    private static RunningServer simulator;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        simulator = Simulator.create()
                .fixedTiming(ofMillis(1), Duration.ZERO)
                .prefixCaching(true)
                .start();
    }

    @AfterAll
    static void stop() {
        simulator.close();
    }

    static Stream<Api> chatApis() {
        return Stream.of(Api.CHAT, Api.RESPONSES, Api.MESSAGES, Api.OLLAMA);
    }

    @ParameterizedTest
    @MethodSource("chatApis")
    void conversationsFeedEachReplyBack(Api api) {
        Workload talks = Workload.of(
                        Dataset.conversations(Dataset.random(32, 16), 3).systemPrompt(16))
                .api(api)
                .requests(2)
                .maxConcurrency(1);
        for (RunResult result : List.of(simulator.run(talks), simulator.run(talks.streaming(false)))) {
            assertThat(result.requests())
                    .extracting(request -> request.inputTokens().orElseThrow())
                    .containsExactly(48, 96, 144, 48, 96, 144);
            assertThat(result.turn(3).requests())
                    .allMatch(request -> request.cachedTokens().orElseThrow() >= 96);
            assertThat(result.outputTokens()).isEqualTo(96);
            assertThat(result.ttft().count())
                    .isEqualTo(RunPlan.of(result).workload().get(WITHOUT_STREAMING) ? 0 : 6);
        }
    }

    @ParameterizedTest
    @MethodSource("chatApis")
    void everyFaultOfTheSimulatorIsAFailure(Api api) {
        for (Fault fault :
                List.of(Fault.errorEvent(), Fault.truncated(), Fault.malformed(), Fault.disconnect(), Fault.empty())) {
            try (RunningServer server = Simulator.create()
                    .fixedTiming(ofMillis(1), Duration.ZERO)
                    .fault(fault.every(2))
                    .start()) {
                assertThat(server.run(ScriptedServer.hello(4).api(api).maxConcurrency(1))
                                .failed())
                        .as("%s", fault)
                        .isEqualTo(2);
            }
        }
    }

    @Test
    void aMixSpeaksEachPartsOwnApi() throws IOException {
        Workload load = Workload.of(Dataset.random(10, 4)).requests(6).maxConcurrency(2);
        RunResult result = simulator.run(Workload.mix()
                .add("a", load.api(Api.MESSAGES))
                .add("b", load.api(Api.OLLAMA))
                .add("c", load.api(Api.EMBEDDINGS).batchSize(3))
                .add("d", load.api(Api.RERANK).batchSize(3))
                .build());
        result.save(folder.resolve("run.json"));
        RunResult embedded = RunResult.load(folder.resolve("run.json")).part("c");

        assertThat(result.successful()).isEqualTo(24);
        assertThat(result.outputTokens()).isEqualTo(48);
        assertThat(List.of(embedded.inputTokens(), result.part("d").inputTokens()))
                .containsExactly(180L, 360L);
        assertThat(embedded.scores().get(Metric.INPUT_THROUGHPUT).orElseThrow())
                .isCloseTo(3 * embedded.requestThroughput(), within(1e-6));
        assertThat(embedded.scores().metrics()).doesNotContain(Metric.OUTPUT_THROUGHPUT, Latency.TTFT.median());
        assertThat(embedded.toString())
                .contains("Input throughput (inputs/s)", "Median E2EL")
                .doesNotContain("Mean TTFT", "Output token");
    }

    private static ScriptedServer.Call sent(Workload workload) throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.reply(400, ""))) {
            LoadTest.of(server.endpoint().apiKey("open-sesame"), workload).run();
            return server.completionCalls().get(0);
        }
    }

    private static final String AGENT = """
            {"messages": [{"role": "system", "content": "S"},
              {"role": "user", "content": [{"type": "text", "text": "U"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,QQ=="}}]},
              {"role": "assistant", "content": null, "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "f", "arguments": "{\\"x\\":1}"}}]},
              {"role": "tool", "tool_call_id": "c1", "content": "R"}],
             "tools": [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}], "max_tokens": 9, "stop": "X"}""";

    private static ScriptedServer.Call agentIn(Api api) throws IOException {
        return sent(Workload.of(Dataset.of(List.of(Request.ofBody(Json.copyOf(Json.parse(AGENT))))))
                .api(api)
                .ignoreEos()
                .temperature(0.5));
    }

    @Test
    void aChatRequestIsTranslatedForResponses() throws IOException {
        assertThat(Json.parse(agentIn(Api.RESPONSES).body())).isEqualTo(Json.parse("""
                {"model": "m", "stream": true, "store": false, "max_output_tokens": 9, "ignore_eos": true, "temperature": 0.5, "stop": "X",
                 "tools": [{"type": "function", "name": "f", "parameters": {"type": "object"}}],
                 "input": [{"type": "message", "role": "system", "content": "S"},
                  {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "U"}, {"type": "input_image", "image_url": "data:image/png;base64,QQ==", "detail": "auto"}]},
                  {"type": "function_call", "call_id": "c1", "name": "f", "arguments": "{\\"x\\":1}"},
                  {"type": "function_call_output", "call_id": "c1", "output": "R"}]}"""));
    }

    @Test
    void aChatRequestIsTranslatedForMessages() throws IOException {
        ScriptedServer.Call call = agentIn(Api.MESSAGES);

        assertThat(call.headers())
                .containsEntry("x-api-key", "open-sesame")
                .containsEntry("authorization", "Bearer open-sesame")
                .containsKey("anthropic-version");
        assertThat(Json.parse(call.body())).isEqualTo(Json.parse("""
                {"model": "m", "stream": true, "max_tokens": 9, "min_tokens": 9, "temperature": 0.5, "stop_sequences": ["X"], "system": "S",
                 "tools": [{"name": "f", "input_schema": {"type": "object"}}],
                 "messages": [{"role": "user", "content": [{"type": "text", "text": "U"}, {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QQ=="}}]},
                  {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "f", "input": {"x": 1}}]},
                  {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "R"}]}]}"""));
    }

    @Test
    void aChatRequestIsTranslatedForOllama() throws IOException {
        assertThat(Json.parse(agentIn(Api.OLLAMA).body())).isEqualTo(Json.parse("""
                {"model": "m", "stream": true, "truncate": false, "options": {"num_predict": 9, "temperature": 0.5, "stop": ["X"]},
                 "tools": [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}],
                 "messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "U", "images": ["QQ=="]},
                  {"role": "assistant", "content": "", "tool_calls": [{"id": "c1", "function": {"name": "f", "arguments": {"x": 1}}}]},
                  {"role": "tool", "tool_call_id": "c1", "content": "R"}]}"""));
    }

    @Test
    void shortRepliesSayWhenTheServerCannotIgnoreEndOfSequence() throws IOException {
        String reply = "{\"message\":{\"content\":\"a\"},\"done\":true,\"done_reason\":\"stop\",\"eval_count\":1}";
        try (ScriptedServer server = ScriptedServer.completions(call -> call.reply(200, reply))) {
            assertThat(server.run(ScriptedServer.hello(1).api(Api.OLLAMA).ignoreEos())
                            .findings())
                    .anyMatch(finding -> finding.kind().equals(Finding.Kind.SHORT_OUTPUTS)
                            && finding.message().contains("Ollama cannot be made"));
        }
    }

    @Test
    void randomImagesAreDistinctJpegsOfTheirSize() throws IOException {
        List<?> parts = Json.listAt(
                Json.parse(sent(Workload.of(Dataset.random(4, 2).images(3, 3).imageSize(24, 16, 1))
                                .requests(1))
                        .body()),
                "messages",
                0,
                "content");
        List<String> urls = parts.stream()
                .skip(1)
                .map(part -> (String) Json.at(part, "image_url", "url"))
                .toList();

        assertThat(urls).hasSize(3).doesNotHaveDuplicates().allMatch(url -> url.startsWith("data:image/jpeg;base64,"));
        BufferedImage image = ImageIO.read(
                new ByteArrayInputStream(Base64.getDecoder().decode(urls.get(0).split(",")[1])));
        assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(24, 16);
    }

    @Test
    void imagesOfAFileAreFoundBesideItAndAMissingOneIsNamed() throws IOException {
        ImageIO.write(
                new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB),
                "png",
                folder.resolve("cat.png").toFile());
        String row = "{\"prompt\": \"what is it\", \"output_tokens\": 2, \"image_files\": [\"%s\"]}";
        Function<String, Workload> naming = name -> Workload.of(Dataset.jsonl(
                        Uncheck.get(() -> Files.writeString(folder.resolve("rows.jsonl"), row.formatted(name)))))
                .chat()
                .requests(1);

        assertThat(simulator.run(naming.apply("cat.png")).inputTokens()).isEqualTo(3 + 256);
        assertThatThrownBy(() -> simulator.run(naming.apply("dog.png")))
                .hasMessageContainingAll("dog.png", "rows.jsonl");
        assertThatThrownBy(() -> simulator.run(naming.apply("rows.jsonl"))).hasMessageContaining("not a JPEG");
    }

    @Test
    void aConversationKeepsItsAdapterAndEachRequestHasAnId() throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            RunResult measured = server.run(Workload.of(Dataset.conversations(Dataset.random(4, 2), 2))
                    .requests(4)
                    .warmups(2)
                    .adaptersInTurn(List.of("sql", "v1.2"))
                    .requestIdPrefix("night-"));
            measured.save(folder.resolve("run.json"));
            RunResult result = RunResult.load(folder.resolve("run.json"));
            Map<String, Object> modelById = new HashMap<>();
            for (ScriptedServer.Call call : server.completionCalls()) {
                modelById.put(call.headers().get("x-request-id"), Json.at(Json.parse(call.body()), "model"));
            }

            assertThat(modelById)
                    .hasSize(12)
                    .containsKey("night-warmup-0-turn1")
                    .containsEntry("night-0-turn2", "sql")
                    .containsEntry("night-1-turn2", "v1.2");
            assertThat(result.requests())
                    .allMatch(request -> modelById
                            .get(request.id().orElseThrow())
                            .equals(request.adapter().orElseThrow()));
            assertThat(result.scores().get(Metric.SUCCESSFUL_REQUESTS.ofAdapter("v1.2")))
                    .hasValue(4);
            assertThat(result.toString()).containsPattern("(?m)^sql +4 +0");
        }
    }

    @Test
    void anApiThatCannotCarryTheWorkloadIsRefused() {
        assertThatThrownBy(() -> simulator.run(ScriptedServer.hello(2).batchSize(2)))
                .hasMessageContaining("one prompt a request");
        assertThatThrownBy(() -> simulator.run(
                        Workload.of(Dataset.conversations(Dataset.random(4, 2))).api(Api.EMBEDDINGS)))
                .hasMessageContaining("takes messages");
    }
}
