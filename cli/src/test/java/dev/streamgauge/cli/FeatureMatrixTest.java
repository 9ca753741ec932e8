package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.store.RunFileWriter;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of workload, run in every way, then loaded and run again. Each cell agrees with the mock server, or is refused by name. */
class FeatureMatrixTest {
    private static final long SEED = 29;

    enum Load {
        RANDOM,
        FILE,
        CONVERSATIONS,
        TRACE,
        MIX
    }

    enum Way {
        SINGLE,
        SWEEP,
        SEARCH,
        GATE,
        TUNER,
        SHARDS
    }

    @TempDir
    Path folder;

    static Stream<Arguments> cells() {
        return Stream.of(Load.values()).flatMap(load -> Stream.of(Way.values()).map(way -> Arguments.of(load, way)));
    }

    @ParameterizedTest
    @MethodSource("cells")
    void whatIsStoredIsWhatTheServerSaw(Load load, Way way) throws Exception {
        Json.Fields workload = keysOf(load, new Random(SEED + load.ordinal() * 10L + way.ordinal()));
        // A stated seed lets the rerun below be checked byte for byte.
        workload.put("seed", 1);
        try (EchoingServer server = new EchoingServer()) {
            Call call = run(way, workload, server.url());
            if (load == Load.MIX && (way == Way.SWEEP || way == Way.SEARCH)) {
                assertThat(call.status()).isEqualTo(2);
                assertThat(call.err()).contains("concurrency of a mix");
                assertThat(server.requests()).isEmpty();
                return;
            }
            assertThat(call.status()).as(call.err()).isZero();
            List<String> sent = server.requests();
            List<Path> files = resultFiles();
            List<RunResult> runs = new ArrayList<>();
            for (Path file : files) {
                runs.add(RunResult.load(file));
            }

            assertThat(runs.stream().mapToInt(RunResult::successful).sum())
                    .isPositive()
                    .isEqualTo(sent.size());
            assertThat(runs.stream().mapToLong(RunResult::outputTokens).sum()).isEqualTo(server.outputTokens.get());
            for (RunResult run : runs) {
                assertThat(run.peakConcurrency())
                        .isLessThanOrEqualTo(run.plan().maxConcurrency().orElse(Integer.MAX_VALUE));
                assertSurvivesSaving(run);
                run.parts().forEach(part -> assertSurvivesSaving(run.part(part)));
            }

            Call again = Call.of("run", files.get(0));

            assertThat(again.status()).as(again.err()).isZero();
            List<String> sentAgain =
                    server.requests().subList(sent.size(), server.requests().size());
            assertThat(sentAgain).hasSize(runs.get(0).successful()).isSubsetOf(sent);
        }
    }

    private void assertSurvivesSaving(RunResult run) {
        Path copy = folder.resolve("copy.json");
        Uncheck.run(() -> run.save(copy));
        RunResult loaded = Uncheck.get(() -> RunResult.load(copy));
        assertThat(Summaries.figures(loaded.scores())).isEqualTo(Summaries.figures(run.scores()));
        assertThat(loaded.plan()).isEqualTo(run.plan());
    }

    /** Every run in the output folders, with a load's merged result in place of its shards. */
    private List<Path> resultFiles() throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve("out"))) {
            return files.filter(file -> RunFileWriter.KIND.equals(SummaryFile.kindOf(file))
                            && !file.getParent().endsWith("shards"))
                    .sorted()
                    .toList();
        }
    }

    private Json.Fields keysOf(Load load, Random random) throws IOException {
        Json.Fields keys = Json.object().with("num-prompts", 6 + random.nextInt(4));
        return switch (load) {
            case RANDOM ->
                keys.with("input-tokens", "4.." + (8 + random.nextInt(8))).with("output-tokens", "2..5");
            case FILE ->
                keys.with("dataset-name", "custom")
                        .with("custom-output-len", -1)
                        .with(
                                "dataset-path",
                                lines(
                                        "data.jsonl",
                                        i -> "{\"prompt\": \"line " + i + "\", \"output_tokens\": "
                                                + (2 + random.nextInt(4)) + "}"));
            case CONVERSATIONS ->
                keys.with("multi-turn", true)
                        .with("multi-turn-num-turns", "1..3")
                        .with("input-tokens", 6)
                        .with("output-tokens", 3);
            case TRACE ->
                keys.with(
                        "trace",
                        lines(
                                "trace.jsonl",
                                i -> "{\"timestamp\": " + 5 * i + ", \"input_length\": " + (8 + random.nextInt(8))
                                        + ", \"output_length\": 3}"));
            case MIX ->
                Json.object()
                        .with(
                                "mix",
                                Json.object()
                                        .with("chat", keysOf(Load.CONVERSATIONS, random))
                                        .with("batch", keysOf(Load.FILE, random)));
        };
    }

    private String lines(String name, IntFunction<String> line) throws IOException {
        return Files.write(
                        folder.resolve(name),
                        IntStream.range(0, 20).mapToObj(line).toList())
                .toString();
    }

    private Call run(Way way, Json.Fields workload, String url) throws Exception {
        Path out = folder.resolve("out");
        Object[] flags = Copies.joined(List.of("--base-url", url, "--out", out.toString()), flagsOf(workload))
                .toArray();
        Json.Fields recipe = Json.object()
                .with("warmup-iterations", 0)
                .with("iterations", 1)
                .with("servers", Map.of("mock", Map.of("url", url)))
                .with("workloads", Map.of("load", workload));
        return switch (way) {
            case SINGLE -> Call.of("bench serve", flags);
            case SWEEP -> Call.of("bench serve --sweep-max-concurrency 1,3 --num-runs 2", flags);
            case SEARCH ->
                Call.of(
                        "run",
                        saved(recipe.with("search", Map.of("concurrency", List.of(1, 1)))
                                .with("slo", Map.of("e2el.mean", "1h"))),
                        "--out",
                        out);
            case GATE -> {
                workload.put("seed", "random");
                Path file = saved(recipe.with("gates", Map.of("outputTokens", "90%")));
                Path baseline = folder.resolve("baseline.json");
                assertThat(Call.of("run --record", file, "--baseline", baseline, "--out", out.resolve("recorded"))
                                .status())
                        .isZero();
                yield Call.of("run", file, "--baseline", baseline, "--out", out.resolve("gated"));
            }
            case TUNER -> {
                workload.put("max-concurrency", "${cap}");
                recipe.with("matrix", Map.of("cap", List.of(1, 2)))
                        .with("tune", Map.of("maximize", "outputThroughput", "starts", 4));
                yield Call.of("run", saved(recipe), "--out", out);
            }
            case SHARDS -> {
                CompletableFuture<Call> other = CompletableFuture.supplyAsync(
                        () -> Call.of("bench serve --shard 1/2", flags), task -> new Thread(task).start());
                assertThat(List.of(Call.of("bench serve --shard 0/2", flags), other.get()))
                        .allMatch(shard -> shard.status() == 0);
                yield Call.of("merge", out);
            }
        };
    }

    private Path saved(Json.Fields recipe) throws IOException {
        return Files.writeString(folder.resolve("recipe.json"), Json.toIndentedText(recipe));
    }

    private static List<String> flagsOf(Map<?, ?> keys) {
        List<String> flags = new ArrayList<>();
        keys.forEach((key, value) -> {
            if (value instanceof Map<?, ?> parts) {
                parts.forEach((name, part) ->
                        flags.add("--mix=" + name + "=" + ShellWords.line(flagsOf((Map<?, ?>) part))));
            } else {
                flags.add("--" + key + (value.equals(true) ? "" : "=" + value));
            }
        });
        return flags;
    }
}
