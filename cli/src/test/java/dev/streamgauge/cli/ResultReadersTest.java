package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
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
        String row = Fixtures.row("red", 2, 100, 100, 2);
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
        for (String text : List.of(Fixtures.row("red", 2, 100, 100, 2), Fixtures.table("40.00"))) {
            Path saved =
                    Files.write(folder.resolve("saved"), ("\ufeff" + text.replace("\n", "\r\n")).getBytes(encoding));
            assertThat(read(saved).get(0).scores()).isEqualTo(read(text).get(0).scores());
        }
    }

    @Test
    void requestsThatAToolLostSilentlyAreFailures() throws IOException {
        Summary run = read(Fixtures.row("red", "inf", 2000, 1500, 4)).get(0);

        assertThat(run.scores().get(Metric.FAILURE_RATE)).hasValue(0.25);
        assertThat(run.findings()).singleElement().asString().contains("warning", "1,500 of 2,000");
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
        Scores scores = read(Fixtures.frontierPoint(8, 4, 0.004, 55)).get(0).scores();

        assertThat(scores.get(Metric.TOKENS_PER_USER)).hasValue(250);
        assertThat(scores.get(Metric.OUTPUT_THROUGHPUT)).hasValue(40);
        assertThat(scores.get(Latency.TTFT.mean())).hasValue(50);
    }

    @Test
    void tablesAreFoundInALogThatStartsLikeJson() throws IOException {
        String prefixed = Fixtures.table("41.50").replaceAll("(?m)^", "2026-01-01T10:00:00Z \u001b[32m> ");
        List<Summary> runs =
                read("{\"level\": \"info\"}\nnotes: see below\n" + Fixtures.table("40.00") + "more\n" + prefixed);

        assertThat(runs)
                .extracting(run -> run.scores().get(Metric.OUTPUT_THROUGHPUT).orElseThrow())
                .containsExactly(40.0, 41.5);
        assertThat(runs.get(1).scores().get(Latency.TTFT.percentile(99))).hasValue(75.25);
        assertThat(runs.get(1).metadata()).containsEntry("workload.maxConcurrency", "8");
    }

    @Test
    void whatWeSaveInVllmsFormatOrPrintReadsBackEqual() throws IOException {
        Call call = Call.of(
                "bench serve --simulate --num-prompts 12 --max-concurrency 4 --random-input-len 32 --random-output-len 8"
                        + " --percentile-metrics ttft,tpot,itl,e2el --save-result --result-filename v.json --header x-key=planted --result-dir",
                folder,
                "--out",
                folder.resolve("ours"));
        Summary ours = read(folder.resolve("ours")).get(0);
        Summary theirs = read(folder.resolve("v.json")).get(0);
        Summary printed = read(call.out()).get(0);

        assertThat(ours).isInstanceOf(RunResult.class);
        assertThat(read(folder)).singleElement().isInstanceOf(RunResult.class);
        // On a busy machine most events share a read, and in vLLM's format a median gap of 0 means that there is none.
        List<Metric> kept = ours.scores().metrics().stream()
                .filter(metric -> !metric.equals(Latency.ITL.median())
                        || ours.scores().get(metric).orElseThrow() > 0)
                .toList();
        assertThat(theirs.scores().metrics()).containsExactlyInAnyOrderElementsOf(kept);
        for (Metric metric : kept) {
            assertThat(theirs.scores().get(metric).orElseThrow())
                    .as("%s", metric)
                    .isCloseTo(ours.scores().get(metric).orElseThrow(), within(1e-9));
        }
        assertThat(theirs.findings()).containsExactlyInAnyOrderElementsOf(ours.findings());
        assertThat(printed.findings()).containsExactlyInAnyOrderElementsOf(ours.findings());
        assertThat(ours.metadata().get("command"))
                .startsWith("streamgauge bench serve --simulate --num-prompts 12")
                .doesNotContain("planted");
    }

    @Test
    void aBadFileIsNamedWithItsLine() {
        String row = Fixtures.row("red", 2, 100, 100, 2);
        Map.of(
                        row + "\n" + row.substring(0, 90),
                        "line 2, column",
                        row + "\n{\"other\": 1}",
                        "line 2: this is not a result",
                        row.replace("\"completed\":100", "\"completed\":\"many\""),
                        "line 1: \"completed\" is \"many\"",
                        "a\n" + Fixtures.table("40.00").substring(0, 150),
                        "the table that starts at line 2 is cut short",
                        Fixtures.table("40,00"),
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
        assertThat(read(Fixtures.real("samples/" + name))
                        .get(0)
                        .scores()
                        .get(Metric.OUTPUT_THROUGHPUT)
                        .orElseThrow())
                .isCloseTo(outputThroughput, within(0.005));
    }
}
