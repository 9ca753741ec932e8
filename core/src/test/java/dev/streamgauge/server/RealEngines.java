package dev.streamgauge.server;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.process.ProcessTable;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Trace;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What the tests on real engines share. .ci/run and .ci/real install the engines. */
public final class RealEngines {
    public static final String MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";

    private RealEngines() {}

    public static Path installed(String path) {
        return Path.of(
                requireNonNull(System.getenv("STREAMGAUGE_CI_TOOLS"), "run this through .ci/run or .ci/real"), path);
    }

    public static Vllm vllm() {
        return Vllm.serve(MODEL).in(Place.program(installed("vllm/bin/vllm"))).startTimeout(Duration.ofMinutes(9));
    }

    public static Dataset shareGpt(Path folder) throws IOException {
        return Dataset.shareGpt(Files.writeString(folder.resolve("sharegpt.json"), """
                [{"conversations": [{"from": "human", "value": "Name three rivers in Europe."}, {"from": "gpt", "value": "The Rhine, Danube and Loire."}]},
                 {"conversations": [{"from": "human", "value": "¿Qué es un café? 你好"}, {"from": "gpt", "value": "A place that serves coffee."}]},
                 {"conversations": [{"from": "system", "value": "Be brief."}, {"from": "human", "value": "Why is ice slippery?"}, {"from": "gpt", "value": "A thin film of water."}]}]
                """));
    }

    /** Later turns and a trace's shared blocks must hit the server's cache, and a second iteration nothing of the first. */
    public static void checkPrefixReuse(RunningServer server, Path folder) throws IOException {
        Workload talks = Workload.of(Dataset.conversations(Dataset.random(200, 8), 3))
                .requests(2)
                .maxConcurrency(1)
                .temperature(0)
                .ignoreEos();
        Workload trace = Workload.replay(Trace.of(Files.writeString(folder.resolve("trace.jsonl"), """
                {"timestamp": 0, "input_length": 600, "output_length": 2, "hash_ids": [0, 1]}
                {"timestamp": 1, "input_length": 700, "output_length": 2, "hash_ids": [0, 2]}
                """)))
                .maxConcurrency(1);
        for (int iteration = 0; iteration < 2; iteration++) {
            RunResult talked = server.run(talks);
            RunResult replayed = server.run(trace);
            System.out.println(talked.scores() + "\n" + replayed.scores());
            assertThat(talked.failed() + replayed.failed())
                    .as("%s%s", talked, replayed)
                    .isZero();
            // The chat template's own system message is all that a first turn may find.
            assertThat(talked.turn(1).requests())
                    .allMatch(request -> request.cachedTokens().orElse(0) < 48);
            assertThat(talked.scores().get(Metric.CACHE_HIT_RATE).orElseThrow())
                    .isCloseTo(talked.scores().get(Metric.IDEAL_CACHE_HIT_RATE).orElseThrow(), within(0.06));
            assertThat(replayed.inputTokens()).isEqualTo(1300);
            assertThat(replayed.requests())
                    .extracting(request -> request.cachedTokens().orElse(0))
                    .containsExactly(0, 512);
            for (RunResult result : List.of(talked, replayed)) {
                // llama.cpp has no counter of hits, but its counter of input leaves them out.
                double counted = result.scores()
                        .get(Metric.PREFIX_CACHE_HIT_RATE)
                        .orElseGet(() -> 1
                                - Double.parseDouble(result.metadata().get("server.inputTokens"))
                                        / result.inputTokens());
                assertThat(counted)
                        .isCloseTo(result.scores().get(Metric.CACHE_HIT_RATE).orElseThrow(), within(0.001));
            }
        }
    }

    /** The same test twice must miss the cache, unless it states a seed or sends a file. Its hits must then keep it from passing. */
    public static void checkRepeatedTests(RunningServer server, Path folder) throws IOException {
        Workload random = Workload.of(Dataset.random(256, 2))
                .requests(8)
                .maxConcurrency(2)
                .ignoreEos();
        Path file = Files.write(
                folder.resolve("prompts.jsonl"),
                IntStream.range(0, 8)
                        .mapToObj(i -> "{\"prompt\": \"" + (i + " word ").repeat(100) + "\", \"output_tokens\": 2}")
                        .toList());
        for (Workload load : List.of(
                random,
                random.seed(1),
                Workload.of(Dataset.jsonl(file)).requests(8).maxConcurrency(2).ignoreEos())) {
            LoadTest test =
                    LoadTest.of(Endpoint.of(server.endpoint().url()), load).slo(Latency.TTFT.median(), 60_000);
            List<RunResult> runs = List.of(test.run(), test.run());
            List<Double> hitRates = runs.stream()
                    .map(run -> run.scores().get(Metric.PREFIX_CACHE_HIT_RATE).orElseThrow())
                    .toList();
            System.out.println("Hit rates of the same test twice: " + hitRates);

            assertThat(hitRates.get(0)).isZero();
            assertThat(hitRates.get(1) == 0).isEqualTo(load.equals(random));
            assertThat(runs).map(run -> Point.of(run).judge().passed()).containsExactly(true, load.equals(random));
        }
    }

    /** Single requests, whole replies and conversations in this API, each against the server's own counters. */
    public static void checkApi(RunningServer server, Api api) {
        Workload single =
                Workload.of(Dataset.random(24, 8)).api(api).requests(2).ignoreEos();
        Workload talks = Workload.of(
                        Dataset.conversations(Dataset.random(16, 4), 2).systemPrompt(8))
                .api(api)
                .requests(1)
                .ignoreEos();

        assertThat(checked(server.run(single)).ttft().count()).isEqualTo(2);
        assertThat(checked(server.run(single.streaming(false))).ttft().count()).isZero();
        RunResult talked = checked(server.run(talks));
        assertThat(talked.turn(2).inputTokens()).isGreaterThan(talked.turn(1).inputTokens() + 16);
    }

    /** A history with a tool's call and its result, which a server refuses unless it is in the API's own form. */
    public static void checkToolHistory(Endpoint server, Api api) throws IOException {
        Request agent = Request.ofBody(Json.copyOf(Json.parse("""
            {"max_tokens": 2, "messages": [{"role": "user", "content": "Time?"},
              {"role": "assistant", "content": "Wait.", "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "now", "arguments": "{}"}}]},
              {"role": "tool", "tool_call_id": "c1", "content": "noon"}]}""")));
        RunResult result = LoadTest.of(
                        server, Workload.of(Dataset.of(List.of(agent))).api(api))
                .run();
        assertThat(result.failed()).as("%s", result).isZero();
    }

    public static LlamaCpp llama() {
        return LlamaCpp.serve(installed("gguf/smol.gguf"))
                .in(Place.program(installed("llama/bin/llama-server")))
                .contextSize(2048)
                .slots(2)
                .threads(1)
                .servedModelName("smol")
                .args("--offline");
    }

    public static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }

    /** Returns once something listens there. */
    public static void awaitPort(int port) {
        assertThat(Waits.until(
                        () -> {
                            try (Socket probe = new Socket("127.0.0.1", port)) {
                                return probe.isConnected();
                            } catch (IOException notYet) {
                                return false;
                            }
                        },
                        ofSeconds(60)))
                .isTrue();
    }

    /** Checks a run's token totals against the growth of the server's own counters. */
    public static RunResult checked(RunResult result) {
        assertThat(result.failed()).as("%s", result).isZero();
        assertThat(result.has(Finding.Kind.ESTIMATED_TOKENS)).isFalse();
        assertThat(result.outputTokens()).isPositive();
        assertThat(result.metadata())
                .contains(
                        entry("server.inputTokens", "" + result.inputTokens()),
                        entry("server.outputTokens", "" + result.outputTokens()));
        return result;
    }

    public static boolean isRunning(ProcessHandle process) {
        return process.isAlive()
                && ProcessTable.entry(process.pid())
                        .filter(entry -> !entry.zombie())
                        .isPresent();
    }
}
