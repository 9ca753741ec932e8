package dev.streamgauge.cli;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamgauge.internal.Json;
import dev.streamgauge.load.ScriptedServer;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class TrafficTest {
    private static final String TALK =
            "bench serve --simulate --multi-turn --random-input-len 32 --random-output-len 2 --num-prompts 4";

    @TempDir
    Path folder;

    private Path trace() throws IOException {
        return Files.writeString(
                folder.resolve("t.jsonl"),
                IntStream.range(0, 12)
                        .mapToObj(i -> "{\"timestamp\": " + 100 * i
                                + ", \"input_length\": 600, \"output_length\": 2, \"hash_ids\": [0, " + (i + 1)
                                + "]}\n")
                        .collect(Collectors.joining()));
    }

    private static Call passing(Call call) {
        assertThat(call.status()).as("%s", call).isZero();
        return call;
    }

    @Test
    void vllmsConversationFlagsAreTaken() {
        Call call = passing(
                Call.of(
                        TALK
                                + " --backend openai-chat --multi-turn-num-turns 2 --per-turn-input-len 10 --multi-turn-delay-ms uniform:1:5 --multi-turn-concurrency 2 --multi-turn-system-len 16"));

        assertThat(call.row("Successful requests")).isEqualTo("8");
        assertThat(call.row("Total input tokens")).isEqualTo("" + 4 * (48 + 60));
        assertThat(call.row("Peak concurrent conversations")).isEqualTo("2");
        assertThat(passing(Call.of(TALK + " --multi-turn-min-turns 5 --multi-turn-max-turns 5 --max-model-len 110"))
                        .row("Turns never sent"))
                .isEqualTo("12");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --multi-turn-num-turns 4|add --multi-turn
            --multi-turn --backend openai|needs the chat route
            --multi-turn --multi-turn-num-turns 0|--multi-turn-num-turns is 0; use 1 to 10000
            --multi-turn --multi-turn-delay-ms pareto:3|use a number, MIN..MAX
            --multi-turn --multi-turn-delay-ms uniform:9:3|--multi-turn-delay-ms: the maximum is 3.0
            --multi-turn --multi-turn-prefix-global-ratio 0.5 --multi-turn-prefix-conversation-ratio 0.5|add up to less than 1
            --multi-turn --multi-turn-overflow stop|--max-model-len
            --trace-speed 2|add --trace FILE
            --trace t --trace-speed 0|--trace-speed is 0
            --trace t --trace-from 5m --trace-to 1m|--trace-to
            --trace t --multi-turn|cannot go with a trace
            --trace absent.csv|Cannot read the trace absent.csv: no such file
            --mix a=--port=1|a part takes only flags that say what to send
            --mix a=--num-prompts=0|--mix a: --num-prompts is 0
            --mix a= --mix a=|two parts have that name
            --mix a.b=|letters, digits, dashes""")
    void aBadCallNamesItsFlag(String flags, String message) {
        Call call = Call.of("bench serve --simulate " + flags);

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains(message);
    }

    @Test
    void timedTraceSendsTheFilesOwnLengthsAndWarnsOfVllmsDefaults() throws IOException {
        Call call = passing(
                Call.of("bench serve --simulate --trace-speed 10 --dataset-name timed_trace --dataset-path", trace()));

        assertThat(call.row("Total input tokens")).isEqualTo("7200");
        assertThat(call.out()).contains("warning [dataset] The trace has blocks of 512");
    }

    @Test
    void batchLinesAndBareBodiesGoUnchangedButForTheModelAndStreaming() throws IOException {
        String chat =
                "{\"model\":\"%s\",\"messages\":[{\"role\":\"user\",\"content\":[{\"type\":\"text\",\"text\":\"hi\"}]},"
                        + "{\"role\":\"tool\",\"tool_call_id\":\"c\",\"content\":\"x\"}],\"tools\":[{\"type\":\"function\"}],\"temperature\":0.7%s}";
        String text = "{\"prompt\":\"p\",\"max_tokens\":2,\"stream\":%s}";
        Path file = Files.writeString(
                folder.resolve("b.jsonl"),
                "{\"custom_id\":\"1\",\"method\":\"POST\",\"url\":\"/v1/chat/completions\",\"body\":"
                        + chat.formatted("gpt", "") + "}\n" + text.formatted("false"));
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            passing(Call.of(
                    "bench serve --model m --dataset-name custom --disable-shuffle --num-prompts 2 --max-concurrency 1 --dataset-path",
                    file,
                    "--base-url",
                    server.url()));

            String usage = "\"stream_options\":{\"include_usage\":true}";
            assertThat(server.completionCalls())
                    .extracting(call -> call.line().split(" ")[1], ScriptedServer.Call::body)
                    .containsExactly(
                            tuple("/v1/chat/completions", chat.formatted("m", ",\"stream\":true," + usage)),
                            tuple("/v1/completions", text.formatted("true,\"model\":\"m\"," + usage)));
        }
    }

    @Test
    void describeNeedsNoServer() throws IOException {
        Object json =
                Json.parse(passing(Call.of("describe --format json", trace())).out());
        Path talks = Files.writeString(folder.resolve("c.jsonl"), """
                {"messages": [{"role": "user", "content": "12345678"}, {"role": "assistant", "content": "1234"}, {"role": "user", "content": "1234"}], "output_tokens": 9}""");

        assertThat(Stream.of("requests", "durationSeconds", "idealCacheHitRate").map(key -> Json.at(json, key)))
                .containsExactly(12, 1.1, 11 * 512 / 7200.0);
        assertThat(Json.at(json, "inputTokens", "total")).isEqualTo(7200);
        assertThat(Json.at(json, "rate", "requests")).isEqualTo(List.of(10, 2));
        assertThat(passing(Call.of("describe", talks)).out())
                .contains("2 requests in 1 conversation, with 6 input and 10 output tokens", "50.00%");
    }

    @Test
    void aMixTakesDefaultsFromOutsideAndKeepsItsPartsSecrets() throws IOException {
        Call call = passing(Call.of(
                "bench serve --simulate --random-input-len 16 --random-output-len 2 --num-prompts 3 --out",
                folder,
                "--mix",
                "chat=--multi-turn --goodput ttft:60000 --header x-key=open-sesame",
                "--mix",
                "batch=--num-prompts 5"));
        RunResult result = Report.load(folder).results().points().get(0).runs().get(0);

        assertThat(List.of(
                        result.part("chat").successful(), result.part("batch").successful()))
                .containsExactly(9, 5);
        assertThat(result.part("batch").inputTokens()).isEqualTo(80);
        assertThat(result.scores().get(Metric.GOODPUT.ofPart("chat")))
                .hasValue(result.part("chat").requestThroughput());
        assertThat(result.metadata().toString()).contains("--mix").doesNotContain("open-sesame");
        assertThat(call.out()).containsPattern("Part \\(times in ms\\).*Goodput");
    }

    @Test
    void aRecipeSweepsAMixAndATraceAndHoldsEachPartToItsObjective() throws IOException {
        String recipe = """
                forks: 1
                warmup-iterations: 0
                iterations: 1
                matrix: {speed: [20, 1]}
                servers: {one: {engine: vllm, model: m}}
                workloads:
                  both:
                    random-output-len: 2
                    mix:
                      chat: {multi-turn: true, random-input-len: 16, num-prompts: 2, extra-body: {user: "a b"}}
                      recorded: {trace: "%s", trace-speed: "${speed}"}
                slo: {part.chat.turn.2.ttft.p99: %s}
                allow-undecided: true
                """;
        Path met = Files.writeString(folder.resolve("met.yaml"), recipe.formatted(trace(), "60s"));
        Path missed = Files.writeString(folder.resolve("missed.yaml"), recipe.formatted(trace(), "0.001"));

        assertThat(passing(Call.of("run --dry-run", met)).out())
                .contains("chat (2 conversations", "recorded (every request, rate as recorded, speed 20, trace");
        assertThat(passing(Call.of("run --simulate", met, "--out", folder.resolve("out")))
                        .out())
                .contains("Parts of each mix", "recorded 20x speed");
        assertThat(Files.readString(folder.resolve("out/report.html")))
                .contains("By turn", "Offered and served rate", "Parts side by side");
        Call failed = Call.of("run --simulate", missed);
        assertThat(failed.status()).isEqualTo(1);
        assertThat(failed.out() + failed.err()).contains("part.chat.turn.2.ttft.p99");
    }

    @Test
    void shardsSendEachConversationAndRecordedRequestOnce() throws IOException {
        Path trace = trace();
        try (RunningServer server = Simulator.create()
                .fixedTiming(ofMillis(1), Duration.ZERO)
                .prefixCaching(true)
                .start()) {
            List<CompletableFuture<Call>> shards = IntStream.range(0, 2)
                    .mapToObj(index -> CompletableFuture.supplyAsync(
                            () -> Call.of(
                                    "bench serve --base-url",
                                    server.endpoint().url(),
                                    "--out",
                                    folder.resolve("out"),
                                    "--shard",
                                    index + "/2",
                                    "--mix",
                                    "chat=--multi-turn --num-prompts 5 --random-input-len 16 --random-output-len 3 --goodput e2el:60000",
                                    "--mix",
                                    "recorded=--trace-speed 5 --trace " + trace),
                            work -> new Thread(work).start()))
                    .toList();
            shards.forEach(shard -> passing(shard.join()));
        }
        passing(Call.of("merge", folder.resolve("out")));
        RunResult whole = RunResult.load(folder.resolve("out/result.json"));

        assertThat(whole.part("chat").conversationTime().count()).isEqualTo(5);
        assertThat(whole.part("chat").itl().count()).isEqualTo(30);
        assertThat(whole.part("recorded").requests())
                .extracting(RequestResult::index)
                .isEqualTo(IntStream.range(0, 12).boxed().toList());
        assertThat(whole.scores().get(Metric.CACHE_HIT_RATE.ofPart("recorded"))).hasValue(11 * 512 / 7200.0);
        assertThat(whole.scores().get(Metric.GOODPUT.ofPart("chat"))).isPresent();
    }

    @ParameterizedTest
    @CsvSource({
        "azure-llm-2023-conv-first-1000.csv, 1000, 1014189, 247262,",
        "azure-llm-2024-code-first-5.csv, 5, 14683, 35,",
        "azure-lmm-2025-first-5.csv, 5, 4485, 729,",
        "mooncake-conversation-first-350.jsonl, 350, 4959579, 129425, 11.97",
        "weka-trace-0312.json, 18, 814715, 12660, 93.03",
        "weka-trace-0277-subagents-cut.json, 23, 1077731, 16903, 80.23",
        "tracelab-two-sessions.jsonl, 19, 514012, 11335, 85.38"
    })
    void publishedTracesReplayWithTheirOwnTotals(String name, int requests, long input, long output, String ideal)
            throws IOException {
        Path trace = Fixtures.real("samples/" + name);
        try (RecordingServer server = new RecordingServer()) {
            Call call = passing(Call.of(
                    "bench serve --trace-speed 1000 --trace-max-gap 10m --max-concurrency 16 --trace",
                    trace,
                    "--base-url",
                    server.url()));

            assertThat(server.prompts).hasSize(requests);
            assertThat(server.prompts.stream()
                            .mapToLong(ids ->
                                    ids.chars().filter(mark -> mark == ',').count() + 1)
                            .sum())
                    .isEqualTo(input);
            assertThat(server.outputTokens).hasValue(output);
            assertThat(ideal == null ? null : call.row("Cache hit rate ideal (%)"))
                    .isEqualTo(ideal);
        }
    }
}
