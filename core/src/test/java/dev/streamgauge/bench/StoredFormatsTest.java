package dev.streamgauge.bench;

import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_DIGEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.Pinned;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.compare.FigureWithError;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.store.StoredFormat;
import dev.streamgauge.internal.store.SummaryFile;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files as each format version wrote them. They are never changed: a new version gets a folder of its own. */
class StoredFormatsTest {
    private static final Path VERSION_1 = Path.of("src/test/resources/formats/v1");

    private static final Path VERSION_2 = Path.of("src/test/resources/formats/v2");

    @ParameterizedTest
    @CsvSource({"sampled.json, 299, 27209", "mix.json, 3, 8"})
    void aSampledRunAndAMixOpenWhole(String name, int requests, long tokens, @TempDir Path folder) throws IOException {
        RunResult run = RunResult.load(VERSION_2.resolve(name));
        run.save(folder.resolve(name));

        assertThat(List.of(run.successful(), run.outputTokens())).isEqualTo(List.of(requests, tokens));
        assertNothingIsLost(VERSION_2.resolve(name), folder.resolve(name));
    }

    /** A file that is written again has every field that it had, and a plan as well. */
    private static void assertNothingIsLost(Path stored, Path again) throws IOException {
        Json.Fields before = Json.copyOf(JsonFields.load(stored).asMap());
        Json.Fields after = Json.copyOf(JsonFields.load(again).asMap());
        assertThat(after).containsKey("plan").containsAllEntriesOf(before.with("schemaVersion", StoredFormat.VERSION));
        assertThat(RunResult.load(again).plan().toJson())
                .isEqualTo(RunResult.load(stored).plan().toJson());
    }

    @Test
    void aJournalABaselineAndATunersFolderOpen() throws IOException {
        assertThat(RunResult.load(VERSION_2.resolve("run.journal")).outputTokens())
                .isEqualTo(12);
        assertThat(Results.load(VERSION_2.resolve("baseline.json"))
                        .point("seqs=1")
                        .estimate(Metric.OUTPUT_THROUGHPUT)
                        .orElseThrow()
                        .mean())
                .isCloseTo((99.0303 + 1713.15) / 2, within(1e-9));
        assertThat(Verdicts.savedIn(VERSION_2.resolve("tuned")).objectives())
                .containsEntry(Latency.TTFT.mean(), 60_000.0);
        assertThat(Results.load(VERSION_2.resolve("tuned")).points())
                .isNotEmpty()
                .allMatch(Point::isClean);
    }

    @Test
    void aResultOpensWholeAndIsWrittenBackWithNothingLost(@TempDir Path folder) throws IOException {
        RunResult run = RunResult.load(VERSION_1.resolve("run.json"));
        run.save(folder.resolve("again.json"));

        assertThat(run.outputThroughput()).isEqualTo(52.71540383812421);
        assertThat(run.requests().get(1).gaps())
                .containsExactly(Duration.ofNanos(5_056_008), Duration.ofNanos(3_004_517));
        assertNothingIsLost(VERSION_1.resolve("run.json"), folder.resolve("again.json"));
    }

    @Test
    void aSummaryOpens() throws IOException {
        Summary summary = Summary.load(VERSION_1.resolve("summary.json"));

        assertThat(summary.scores().get(Metric.higherIsBetter("sums.exact_match.none", "score")))
                .hasValue(0.75);
        assertThat(summary.has(Finding.Kind.SIMULATED)).isTrue();
    }

    /** The sweep that wrote the stored folder. */
    static Runner storedSweep() {
        Launcher vllm = Vllm.serve("org/model").tensorParallelSize(2).maxModelLen(64);
        Workload load = Workload.of(Dataset.random(8, 3)).requests(2).ignoreEos();
        return Runner.of(List.of(
                        Scenario.of(vllm, load.maxConcurrency(1)).named("r").param("concurrency", 1),
                        Scenario.of(vllm, load.maxConcurrency(2)).named("r").param("concurrency", 2),
                        Scenario.of(vllm, load).named("large").skip("it needs 8 GPUs")))
                .simulate()
                .forks(2)
                .warmupIterations(0)
                .iterations(1)
                .onProgress(line -> {});
    }

    @Test
    void aSweepOpens() throws IOException {
        Results results = Results.load(VERSION_1.resolve("sweep"));

        assertThat(results.points())
                .extracting(
                        Point::name,
                        Point::isClean,
                        Point::isSkipped,
                        point -> point.forks().size())
                .containsExactly(
                        tuple("r[concurrency=1]", true, false, 2),
                        tuple("r[concurrency=2]", true, false, 2),
                        tuple("large", false, true, 0));
        assertThat(results.point("concurrency=1")
                        .estimate(Latency.TTFT.median())
                        .orElseThrow()
                        .mean())
                .isCloseTo(2.936003, within(1e-9));
    }

    @Test
    void anOldUnfinishedSweepIsMeasuredAfreshWithItsRunsKept(@TempDir Path folder) throws IOException {
        Path out = Pinned.copyOfVersion1("sweep", folder);
        Files.delete(Files.list(out)
                .flatMap(point -> Stream.of(point.resolve("fork-2-iteration-1.json")))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow());
        Instant start = Instant.now();

        Results now = storedSweep().out(out).run();

        assertThat(now.points())
                .flatMap(Point::runs)
                .hasSize(4)
                .allMatch(run -> run.startedAt().isAfter(start));
        Path earlier = Files.list(out)
                .filter(each -> each.getFileName().toString().startsWith("earlier-"))
                .findFirst()
                .orElseThrow();
        assertThat(Results.load(earlier).points())
                .flatMap(Point::runs)
                .hasSize(3)
                .allMatch(run -> run.startedAt().isBefore(start));
    }

    @Test
    void aSweepStaysABaselineForNewRuns() throws IOException {
        Point before = Results.load(VERSION_1.resolve("sweep")).point("concurrency=2");
        Point now = storedSweep().only("concurrency=2").run().point();

        assertThat(Comparison.of(before, now, Metric.OUTPUT_TOKENS).findings())
                .noneMatch(finding -> finding.kind().equals(Finding.Kind.NOT_COMPARABLE));
    }

    /** The file has what the first release recorded of each of these workloads. */
    @Test
    void everyKindOfOldDescriptionIsReadAsThePlanOfItsWorkload(@TempDir Path folder) throws IOException {
        List<String> described = Files.readAllLines(VERSION_1.resolve("workloads.txt"));
        List<Workload> workloads = storedWorkloads();
        assertThat(described).hasSameSizeAs(workloads);
        for (int i = 0; i < described.size(); i++) {
            Json.Fields metadata = Json.object();
            for (String entry : described.get(i).replaceAll("^\\{|} \\S+$", "").split(", (?=\\w+=)")) {
                metadata.put("workload." + entry.split("=", 2)[0], entry.split("=", 2)[1]);
            }
            Path file = folder.resolve(i + ".json");
            Json.save(
                    file,
                    Json.document(SummaryFile.KIND, 1)
                            .with("metadata", metadata)
                            .with("scores", List.of())
                            .with("findings", List.of()));
            RunPlan today = Specs.of(workloads.get(i)).plan().changingWorkloads(part -> part.without(DATASET_DIGEST));

            assertThat(Json.toText(RunPlan.of(Summary.load(file)).canonicalWorkload()))
                    .isEqualTo(Json.toText(today.canonicalWorkload()));
        }
    }

    private static List<Workload> storedWorkloads() {
        Path file = Path.of("data.json");
        Workload plain = Workload.of(Dataset.random(8, 3));
        return Stream.of(
                        Stream.of(
                                        Dataset.random(8, 3)
                                                .inputTokens(4, 8)
                                                .outputTokens(1, 3)
                                                .sharedPrefix(2)
                                                .asTokenIds(),
                                        Dataset.prefixRepetition(2, 4, 8, 3),
                                        Dataset.shareGpt(file),
                                        Dataset.jsonl(file)
                                                .outputTokens(3)
                                                .inFileOrder()
                                                .applyChatTemplate(),
                                        Dataset.of(List.of(Request.ofText("a", 1))))
                                .map(Workload::of),
                        Stream.of(
                                        Rate.constant(2),
                                        Rate.poisson(2.5),
                                        Rate.poisson(2).burstiness(0.5),
                                        Rate.linearRamp(1, 2),
                                        Rate.exponentialRamp(1, 2))
                                .map(plain::rate),
                        Stream.of(
                                plain,
                                plain.chat()
                                        .streaming(false)
                                        .warmups(1)
                                        .seed(7)
                                        .maxConcurrency(2)
                                        .duration(Duration.ofMillis(1500)),
                                plain.ignoreEos().temperature(0).topP(0.9).topK(5)))
                .flatMap(workloads -> workloads)
                .toList();
    }

    @Test
    void aGatedSweepAndItsBaselineOfVersion3Open(@TempDir Path folder) throws IOException {
        Path version3 = VERSION_2.resolveSibling("v3");
        Point point = Results.load(version3.resolve("sweep")).point();
        Point recorded = Results.load(version3.resolve("baseline.json")).point();
        Path file;
        try (Stream<Path> files = Files.walk(version3)) {
            file = files.filter(each -> each.endsWith("fork-1-iteration-1.json"))
                    .findFirst()
                    .orElseThrow();
        }
        RunResult.load(file).save(folder.resolve("again.json"));

        assertNothingIsLost(file, folder.resolve("again.json"));
        assertThat(point.runs().get(0).plan().objectives()).isEqualTo(Map.of(Latency.TTFT.percentile(99), 500.0));
        assertThat(point.runs().get(0).plan().requestRate()).hasValue(100);
        assertThat(Verdicts.savedIn(version3.resolve("sweep")).having(Verdicts.Status.ALLOWED))
                .isNotEmpty();
        assertThat(FigureWithError.of(recorded, Metric.OUTPUT_THROUGHPUT)
                        .orElseThrow()
                        .standardError())
                .isPositive();
        assertThat(Gate.on(Metric.OUTPUT_TOKENS, 0).check(recorded, point).passed())
                .isTrue();
    }
}
