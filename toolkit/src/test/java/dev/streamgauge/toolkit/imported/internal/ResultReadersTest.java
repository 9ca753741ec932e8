package dev.streamgauge.toolkit.imported.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.toolkit.ResultFixtures;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultReadersTest {
    @TempDir
    Path folder;

    private List<Summary> read(String text) throws IOException {
        return read(Files.writeString(folder.resolve("some file"), text));
    }

    private static List<Summary> read(Path file) throws IOException {
        return Report.load(file).results().points().stream()
                .map(point -> point.forks().get(0).get(0))
                .toList();
    }

    @Test
    void oneObjectAnArrayAndAppendedLinesReadAlike() throws IOException {
        String row = ResultFixtures.row("red", 2, 100, 100, 2);
        Scores one = read(row).get(0).scores();

        assertThat(one.get(Latency.TTFT.percentile(99.9))).hasValue(120);
        assertThat(one.get(Metric.TOKENS_PER_USER)).hasValue(500);
        assertThat(one.get(Latency.E2EL.median())).isEmpty();
        assertThat(one.get(Metric.TOKENS_PER_GPU)).isEmpty();
        for (String two : List.of("[" + row + ",\n" + row + "]", row + "\r\n\r\n" + row + "\n", row + row)) {
            assertThat(read(two)).extracting(Summary::scores).containsExactly(one, one);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void theEncodingAndAByteOrderMarkChangeNothing(String encoding) throws IOException {
        for (String text : List.of(ResultFixtures.row("red", 2, 100, 100, 2), ResultFixtures.table("40.00"))) {
            Path saved =
                    Files.write(folder.resolve("saved"), ("\ufeff" + text.replace("\n", "\r\n")).getBytes(encoding));
            assertThat(read(saved).get(0).scores()).isEqualTo(read(text).get(0).scores());
        }
    }

    @Test
    void requestsThatAToolLostSilentlyAreFailures() throws IOException {
        Summary run = read(ResultFixtures.row("red", "inf", 2000, 1500, 4)).get(0);

        assertThat(run.scores().get(Metric.FAILURE_RATE)).hasValue(0.25);
        assertThat(run.findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo(Finding.Kind.FAILURES);
            assertThat(finding.isWarning()).isTrue();
            assertThat(finding.message()).contains("1,500 of 2,000");
        });
    }

    @Test
    void sglangHasItsOwnKeysABareInfinityAndItsKeyInTheFile() throws IOException {
        Summary run = read("""
                {"tag": "t", "request_rate": Infinity, "max_concurrency": 4, "completed": 9, "request_throughput": 3, "total_throughput": 800,
                 "mean_e2e_latency_ms": 12.5, "server_info": {"model_path": "m", "tp_size": 4, "dp_size": 2, "api_key": "sk-planted"}}""").get(0);

        assertThat(run.scores().get(Latency.E2EL.mean())).hasValue(12.5);
        assertThat(run.scores().get(Metric.TOKENS_PER_GPU)).hasValue(100);
        assertThat(run.scores().get(Metric.FAILED_REQUESTS)).isEmpty();
        assertThat(run.metadata()).containsEntry("label", "t").doesNotContainKey("workload.requestsPerSecond");
        assertThat(run.metadata().toString()).doesNotContain("sk-planted");
    }

    @Test
    void aLatencyThatWasNotMeasuredIsAbsent() throws IOException {
        Scores scores = read("""
                {"completed": 9, "request_throughput": 3, "mean_ttft_ms": -1000.0, "mean_itl_ms": 0, "mean_tpot_ms": NaN, "mean_e2el_ms": "70.5",
                 "avg_decoded_tokens_per_iter": {"mean": 1}}""").get(0).scores();

        assertThat(scores.metrics())
                .containsExactlyInAnyOrder(Metric.SUCCESSFUL_REQUESTS, Metric.REQUEST_THROUGHPUT, Latency.E2EL.mean());
    }

    @Test
    void inferenceXGivesSecondsAndRatesPerGpu() throws IOException {
        Scores scores =
                read(ResultFixtures.frontierPoint(8, 4, 0.004, 55)).get(0).scores();

        assertThat(scores.get(Metric.TOKENS_PER_USER)).hasValue(250);
        assertThat(scores.get(Metric.OUTPUT_THROUGHPUT)).hasValue(40);
        assertThat(scores.get(Latency.TTFT.mean())).hasValue(50);
    }

    @Test
    void tablesAreFoundInALogThatStartsLikeJson() throws IOException {
        String prefixed = ResultFixtures.table("41.50").replaceAll("(?m)^", "2026-01-01T10:00:00Z \u001b[32m> ");
        List<Summary> runs =
                read("{\"level\": \"info\"}\nnotes: see below\n" + ResultFixtures.table("40.00") + "more\n" + prefixed);

        assertThat(runs)
                .extracting(run -> run.scores().get(Metric.OUTPUT_THROUGHPUT).orElseThrow())
                .containsExactly(40.0, 41.5);
        assertThat(runs.get(1).scores().get(Latency.TTFT.percentile(99))).hasValue(75.25);
        assertThat(runs.get(1).metadata()).containsEntry("workload.maxConcurrency", "8");
    }

    @Test
    void aBadFileIsNamedWithItsLine() {
        String row = ResultFixtures.row("red", 2, 100, 100, 2);
        Map.of(
                        row + "\n" + row.substring(0, 90),
                        "line 2, column",
                        row + "\n{\"other\": 1}",
                        "line 2: this is not a result",
                        row.replace("\"completed\":100", "\"completed\":\"many\""),
                        "line 1: \"completed\" is \"many\"",
                        "a\n" + ResultFixtures.table("40.00").substring(0, 150),
                        "the table that starts at line 2 is cut short",
                        ResultFixtures.table("40,00"),
                        "line 8: ",
                        "shopping list",
                        "line 1: this is not a result",
                        "",
                        "line 1: this is not a result")
                .forEach((text, message) -> assertThatThrownBy(() -> read(text))
                        .isInstanceOf(IOException.class)
                        .hasMessageContainingAll("some file", message));
    }

    @ParameterizedTest
    @CsvSource({
        "vllm-0.35-result.json, 2266.84",
        "vllm-0.35-rust-result.json, 613.69",
        "vllm-2025-09-gpt-oss.json, 8706.43",
        "sglang-0.5.5.jsonl, 3190.94"
    })
    void realFilesLoad(String name, double outputThroughput) throws IOException {
        assertThat(read(ResultFixtures.real("samples/" + name))
                        .get(0)
                        .scores()
                        .get(Metric.OUTPUT_THROUGHPUT)
                        .orElseThrow())
                .isCloseTo(outputThroughput, within(0.005));
    }
}
