package dev.streamgauge.toolkit.imported.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.tuple;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Results that people bring from other tools, as they really keep them. */
class BroughtResultsTest {
    private static final Path CASES = Path.of("src/test/resources/cases");
    private static final Path SAMPLES = Path.of("src/test/resources/brought");

    @TempDir
    Path folder;

    private static Summary only(Path file) throws IOException {
        return Report.load(file).results().point().forks().get(0).get(0);
    }

    private static double mean(Point point, Metric metric) {
        return point.estimate(metric).orElseThrow().mean();
    }

    private static String europeanCsv() throws IOException {
        return Files.readString(SAMPLES.resolve("aiperf.csv")).replace(',', ';').replace('.', ',');
    }

    @Test
    void sglangsShortFormHasItsRequestRateWorkedOut() throws IOException {
        assertThat(only(CASES.resolve("short-sglang.jsonl")).scores().get(Metric.REQUEST_THROUGHPUT))
                .hasValue(5);
    }

    @Test
    void aRunKeptAsJsonAndAsALogCountsOnce() throws IOException {
        Report report = Report.load(CASES.resolve("json-and-log"));

        assertThat(report.results().points()).hasSize(2);
        assertThat(report.toString().lines().filter(line -> line.matches("acme/tiny +\\d req/s +1 .*")))
                .hasSize(2);
    }

    @Test
    void theLoadAboveATableIsRead() throws IOException {
        Path file = CASES.resolve("load-above-table.log");

        assertThat(Report.load(file).toString())
                .containsPattern("1 req/s .* 50.00")
                .containsPattern("4 req/s .* 200.00")
                .containsPattern("concurrency 8 .* 400.00")
                .doesNotContain("all at once");
    }

    @Test
    void anOddFileIsLeftOutWithAWarning() throws IOException {
        assertThat(Specs.of(Report.load(CASES.resolve("one-odd-file"))).document().findings)
                .filteredOn(finding -> finding.isWarning() && finding.kind().equals(Finding.Kind.IMPORTED))
                .anyMatch(finding -> finding.message().contains("README.md, line 4"));
    }

    @Test
    void anUnstatedLoadIsUnknown() throws IOException {
        Report report = Report.load(CASES.resolve("one-odd-file"));

        assertThat(mean(report.results().point(), Metric.OUTPUT_THROUGHPUT)).isEqualTo(200);
        assertThat(report.toString()).contains("run.log, load unknown");
    }

    @ParameterizedTest
    @ValueSource(strings = {"guidellm.json", "aiperf.json", "aiperf.csv", "trtllm-bench.json", "trtllm-bench.log"})
    void eachToolsResultHasTheSameFiguresHoweverItIsSaved(String name) throws IOException {
        String text = Files.readString(SAMPLES.resolve(name));
        List<Path> files = List.of(
                SAMPLES.resolve(name),
                Files.writeString(
                        folder.resolve("windows " + name), text.replace("\n", "\r\n\r\n"), StandardCharsets.UTF_16),
                Files.writeString(folder.resolve("notes.md"), "Tuesday's run\n\n```\n" + text + "```\n"));

        for (Path file : files) {
            Scores scores = only(file).scores();
            assertThat(Stream.of(
                            Metric.SUCCESSFUL_REQUESTS,
                            Metric.REQUEST_THROUGHPUT,
                            Metric.OUTPUT_THROUGHPUT,
                            Metric.INPUT_TOKENS,
                            Latency.TTFT.percentile(99),
                            Latency.TPOT.mean(),
                            Latency.E2EL.mean()))
                    .as("%s", file)
                    .map(metric -> scores.get(metric).orElse(-1))
                    .containsExactly(40.0, 4.0, 200.0, 4000.0, 120.5, 25.0, 1250.0);
        }
    }

    @Test
    void aSpreadsheetsSeparatorsAreRead() throws IOException {
        String text = europeanCsv();

        assertThat(only(Files.writeString(folder.resolve("a.csv"), text))
                        .scores()
                        .get(Latency.TTFT.percentile(99)))
                .hasValue(120.5);
        String rearranged =
                text.replaceAll("(?m)^([^;\\n]+);([^;\\n]+)", "checked;$2;;$1").replace("120,50", "1,205E+02");
        assertThat(only(Files.writeString(folder.resolve("c.csv"), rearranged))
                        .scores()
                        .get(Latency.TTFT.percentile(99)))
                .hasValue(120.5);
    }

    @Test
    void anAmbiguousNumberIsRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("b.csv"), europeanCsv().replace("1250,00", "1.250"));

        assertThatIOException().isThrownBy(() -> Report.load(file)).withMessageContainingAll("line 4", "\"1.250\"");
    }

    @Test
    void tablesSideBySideAreBothRead() throws IOException {
        Report report = Report.load(CASES.resolve("side-by-side.txt"));

        assertThat(report.results().points())
                .extracting(point -> mean(point, Metric.REQUEST_THROUGHPUT), point -> mean(point, Latency.TTFT.mean()))
                .containsExactly(tuple(4.0, 50.0), tuple(8.0, 90.0));
        assertThat(report.render("csv").lines()).hasSize(3);
    }

    @Test
    void tablesSideBySideKeepTheLoadsAboveThem() throws IOException {
        Path tables = Files.writeString(
                folder.resolve("t.txt"),
                "Maximum request concurrency: 8        Maximum request concurrency: 64\n"
                        + Files.readString(CASES.resolve("side-by-side.txt")));

        assertThat(Report.load(tables).results().points())
                .extracting(point -> point.forks().get(0).get(0).metadata().get("workload.maxConcurrency"))
                .containsExactly("8", "64");
    }

    @Test
    void runsWhoseLoadIsUnknownAreNotRepeats() throws IOException {
        assertThat(Report.load(CASES.resolve("trtllm-bench-sweep"))
                        .render("csv")
                        .lines())
                .hasSize(4);
    }
}
