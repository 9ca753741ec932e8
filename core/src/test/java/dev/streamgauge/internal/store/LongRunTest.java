package dev.streamgauge.internal.store;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.folder.RunCache;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.observer.OverloadWatch;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.samples.WindowAccumulator;
import dev.streamgauge.internal.steadystate.MadeUpRun;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.TimelineSecond;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is kept of a run that has too many requests, or that never ends. */
class LongRunTest {
    @TempDir
    Path folder;

    private static List<RequestRow> rows(String... parts) {
        List<RequestRow> rows =
                new MadeUpRun(3).noisy(0.3, 0, 1).closedLoop(100, 200).window().rows();
        rows.forEach(row -> row.part = parts[row.index % parts.length]);
        rows.stream()
                .filter(row -> row.index % 3_001 == 7)
                .forEach(row -> row.failure = new FailureRow(FailureKind.TIMEOUT, "late"));
        return rows;
    }

    private static MeasuredRun kept(List<RequestRow> rows, WindowAccumulator keeper) {
        LoopSamples tally = new LoopSamples();
        for (List<RequestRow> second :
                new TreeMap<>(rows.stream().collect(Copies.groupedBy(row -> row.endNanos / 1_000_000_000))).values()) {
            second.forEach(row -> tally.add(row, null));
            keeper.add(tally.cut(0, 0));
        }
        return MadeUpRun.audited(keeper.all(), RunPlan.UNKNOWN);
    }

    private static void assertSameTotals(RunResult sampled, RunResult whole) {
        assertThat(List.of(
                        sampled.successful(),
                        sampled.failures(),
                        sampled.inputTokens(),
                        sampled.outputTokens(),
                        sampled.ttft().mean()))
                .isEqualTo(List.of(
                        whole.successful(),
                        whole.failures(),
                        whole.inputTokens(),
                        whole.outputTokens(),
                        whole.ttft().mean()));
        assertThat(sampled.ttft().percentile(99.9).toNanos())
                .isCloseTo(whole.ttft().percentile(99.9).toNanos(), withinPercentage(0.1));
        assertThat(sampled.timeline())
                .extracting(TimelineSecond::successful)
                .isEqualTo(whole.timeline().stream()
                        .map(TimelineSecond::successful)
                        .toList());
    }

    @Test
    void pastTheLimitTotalsStayExactAndTheRestComesFromASample() throws IOException {
        MeasuredRun whole = kept(rows(""), new WindowAccumulator());
        kept(rows(""), new WindowAccumulator(5_000, 3_000)).save(folder.resolve("long.json"));
        RunResult sampled = RunResult.load(folder.resolve("long.json"));
        Goodput limits = Goodput.limits().ttft(ofMillis(100));

        assertSameTotals(sampled, whole);
        assertThat(sampled.outputThroughput()).isEqualTo(whole.outputThroughput());
        assertThat(sampled.requests())
                .hasSizeBetween(1_400, 3_200)
                .filteredOn(request -> !request.isSuccessful())
                .hasSize(whole.failed());
        assertThat(sampled.peakConcurrency()).isEqualTo(100);
        assertThat(sampled.goodput(limits)).isCloseTo(whole.goodput(limits), withinPercentage(6));
        assertThat(sampled.steady().orElseThrow().outputThroughput())
                .isCloseTo(whole.steady().orElseThrow().outputThroughput(), withinPercentage(6));
        assertThat(List.of(sampled.has(Finding.Kind.SAMPLED), whole.has(Finding.Kind.SAMPLED)))
                .containsExactly(true, false);
        assertThat(folder.resolve("long.json")).content().contains("\"schemaVersion\":3");
    }

    @Test
    void aSampledRunHasNoPeakAboveWhatWasInFlight() throws IOException {
        List<RequestRow> rows = rows("");
        for (RequestRow row : rows) {
            row.turn = 1;
            row.turns = 1;
            row.conversationsAtStart = 100;
        }
        kept(rows, new WindowAccumulator(2_000, 1_000)).save(folder.resolve("long.json"));
        RunResult sampled = RunResult.load(folder.resolve("long.json"));

        assertThat(sampled.toString()).containsPattern("Peak concurrent conversations: +100 ");
        assertThat(sampled.steady().orElseThrow().peakConcurrency()).isEqualTo(100);
        assertThat(sampled.turn(1).peakConcurrency()).isEqualTo(100);
    }

    @Test
    void partsAndShardsKeepExactTotalsToo() {
        MeasuredRun whole = kept(rows("a", "b", "b"), new WindowAccumulator());
        Window sampledShard = kept(
                        rows("a", "b", "b").stream()
                                .filter(row -> row.index % 2 == 0)
                                .toList(),
                        new WindowAccumulator(2_000, 1_000))
                .window();
        Window wholeShard = kept(
                        rows("a", "b", "b").stream()
                                .filter(row -> row.index % 2 == 1)
                                .toList(),
                        new WindowAccumulator())
                .window();
        MeasuredRun merged = MadeUpRun.audited(Window.merge(List.of(sampledShard, wholeShard)), RunPlan.UNKNOWN);

        assertSameTotals(merged, whole);
        assertSameTotals(merged.part("b"), whole.part("b"));
    }

    @Test
    void runsPastTheShelfsRoomGiveTheSameFiguresFromDisk() throws IOException {
        Path file = folder.resolve("run.json");
        MeasuredRun whole = kept(rows(""), new WindowAccumulator());
        whole.save(file);
        RunResult withSamplesOnDisk = (RunResult) new RunCache(0).keep(RunResult.load(file), file);
        RunResult orphan = (RunResult) new RunCache(0).keep(RunResult.load(file), file);

        assertSameTotals(withSamplesOnDisk, whole);
        assertThat(withSamplesOnDisk.scores().get(Latency.TPOT.percentile(90)))
                .isEqualTo(whole.scores().get(Latency.TPOT.percentile(90)));
        Files.delete(file);
        assertThat(Summaries.figures(orphan.scores())).isEqualTo(Summaries.figures(whole.scores()));
        assertThatThrownBy(orphan::requests).hasMessageContaining("samples stay on disk");
    }

    @ParameterizedTest
    @CsvSource({"5, false", "20, true"})
    @SuppressWarnings("unchecked")
    void theWatchStopsOnlyAQueueThatKeepsGrowing(double rate, boolean stops) {
        OverloadWatch watch = new OverloadWatch();
        List<Consumer<RunResult>> listeners = new ArrayList<>();
        watch.begin((Observer.Observation) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Observer.Observation.class},
                (proxy, method, arguments) -> listeners.add((Consumer<RunResult>) arguments[0])));
        MeasuredRun run = new MadeUpRun(1)
                .openLoop(
                        Workload.of(Dataset.random(8, 8))
                                .rate(Rate.poisson(rate))
                                .requests(900),
                        10);
        for (int second = 0; second < 90; second++) {
            long now = second;
            listeners
                    .get(0)
                    .accept(MeasuredRun.ofWindow(
                            run.data().withWindow(run.window().where(row -> row.endNanos / 1_000_000_000 == now))));
        }

        assertThat(watch.overloaded().toCompletableFuture().isDone()).isEqualTo(stops);
    }

    private static RunResult withJournal(Path journal, Observer observer) {
        try (RunningServer server = Simulator.create().start()) {
            return server.loadTest(Workload.of(Dataset.random(16, 4))
                            .rate(Rate.constant(40))
                            .duration(ofMillis(2_500)))
                    .journal(journal)
                    .observe(observer)
                    .run();
        }
    }

    @Test
    void eachRequestIsInOneWindowAndAJournalCutAnywhereOpens() throws IOException {
        Path journal = folder.resolve("run.journal");
        List<RunResult> windows = new ArrayList<>();
        RunResult run = withJournal(journal, observed -> {
            observed.eachWindow(window -> {
                throw new IllegalStateException("mine");
            });
            observed.eachWindow(windows::add);
            return result -> {};
        });
        RunResult read = RunResult.load(journal);

        assertThat(windows.stream().flatMap(window -> window.requests().stream()))
                .containsExactlyInAnyOrderElementsOf(run.requests());
        assertThat(run.findings())
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.OBSERVER_FAILED))
                .hasSize(1);
        assertSameTotals(read, run);
        assertThat(read.itl().mean()).isEqualTo(run.itl().mean());
        assertThat(read.timeline()).isEqualTo(run.timeline());
        assertThat(read.isComplete()).isFalse();
        assertThat(read.has(Finding.Kind.SIMULATED)).isTrue();

        String text = Files.readString(journal);
        for (int length = text.indexOf('\n'); length < text.length(); length += 97) {
            String kept = text.substring(0, length);
            long wholeLines = (kept + text.charAt(length))
                            .chars()
                            .filter(each -> each == '\n')
                            .count()
                    - 1;
            RunResult partial = RunResult.load(Files.writeString(folder.resolve("cut.journal"), kept));

            assertThat(partial.successful())
                    .isEqualTo(windows.stream()
                            .limit(wholeLines)
                            .mapToInt(RunResult::successful)
                            .sum());
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskCostsOnlyTheJournal() {
        RunResult run = withJournal(Path.of("/dev/full"), observed -> result -> {});

        assertThat(run.successful()).isEqualTo(100);
        assertThat(run.toString()).contains("The journal /dev/full could not be written");
    }
}
