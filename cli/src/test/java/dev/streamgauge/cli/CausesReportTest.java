package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Json;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports give the reason with the answer: why a figure moved, and why a point won or lost. */
class CausesReportTest {
    static final String TOO_FEW_SEQUENCES = """
            forks: 3
            warmup-iterations: 0
            iterations: 1
            matrix: {seqs: [16, 2]}
            servers:
              small: {engine: simulator, max-num-seqs: "${seqs}"}
            workloads:
              chat: {random-input-len: 200, random-range-ratio: 0.8, random-output-len: 24, num-prompts: 32, max-concurrency: 16}
            """;

    /** A fifth request waits for the whole of a reply, which takes a second. */
    static final String SEARCH = """
            search: {concurrency: [4, 5]}
            slo: {ttft.p100: 700ms}
            allow-undecided: true
            servers:
              small: {engine: simulator, max-num-seqs: 4}
            workloads:
              chat: {random-input-len: 8, random-output-len: 300, num-prompts: 5}
            """;

    @TempDir
    Path folder;

    private Path saved(String name, Map<Metric, Double> scores, Finding... findings) throws IOException {
        Path file = folder.resolve(name + ".json");
        Summary.of(Scores.of(scores), Map.of(), List.of(findings)).save(file);
        return file;
    }

    private static List<?> answerOf(Call call) throws IOException {
        return Json.listAt(Json.parse(call.out()), "answer");
    }

    @Test
    void aComparisonOpensWithTheSettingThenTheChangeThenItsCause() throws IOException {
        Call.of(
                "run",
                Files.writeString(folder.resolve("seqs.yaml"), TOO_FEW_SEQUENCES),
                "--out",
                folder.resolve("seqs"));
        Call call = Call.of("compare --format json --metric ttft.mean", folder.resolve("seqs"));
        Object json = Json.parse(call.out());

        assertThat(answerOf(call).toString())
                .containsSubsequence(
                        "max-num-seqs is 16 in A and 2 in B", "TTFT mean went from", "in the engine's queue");
        assertThat(Json.at(json, "causes", 0, "metric")).isEqualTo("ttft.mean");
        assertThat(Json.at(json, "causes", 0, "part")).isEqualTo("queue");
        assertThat(((Number) Json.at(json, "causes", 0, "millis")).doubleValue())
                .isBetween(200.0, 5000.0);
    }

    @Test
    void aChangeFromZeroIsShownAsADifferenceInEveryFormat() throws IOException {
        Path a = saved("a", Map.of(Metric.PREEMPTIONS, 0.0));
        Path b = saved("b", Map.of(Metric.PREEMPTIONS, 37.0));

        for (String format : List.of("text", "markdown", "csv", "json", "summary")) {
            assertThat(Call.of("compare --metric server.preemptions --format " + format, a, b)
                            .out())
                    .contains("37")
                    .doesNotContain("Infinity", "NaN", "inf%");
        }
        assertThat(Call.of("compare --metric server.preemptions", a, b).out()).contains("(+37.00)");
    }

    @Test
    void onlyAWarningThatCouldHaveChangedTheAnswerIsInIt() throws IOException {
        Path a = saved("a", Map.of(Latency.TTFT.mean(), 100.0, Metric.OUTPUT_THROUGHPUT, 100.0));
        Path b = saved(
                "b",
                Map.of(Latency.TTFT.mean(), 900.0, Metric.OUTPUT_THROUGHPUT, 90.0),
                Finding.warning(Finding.Kind.ESTIMATED_TOKENS, "The server gave no counts."),
                Finding.warning(Finding.Kind.DRIFT, "The rate fell by a tenth."));

        assertThat(answerOf(Call.of("compare --format json --metric ttft.mean", a, b))
                        .toString())
                .doesNotContain("estimated-tokens", "drift");
        assertThat(answerOf(Call.of("compare --format json --metric outputThroughput", a, b))
                        .toString())
                .contains("estimated-tokens", "drift");
        assertThat(Call.of("compare --format html --metric ttft.mean", a, b).out())
                .containsSubsequence("Other findings", "The rate fell by a tenth.");
    }

    @Test
    void aSearchsFolderKeepsItsWinnerAndSaysWhyEachHigherLoadLost() throws IOException {
        Call search = Call.of(
                "run", Files.writeString(folder.resolve("search.yaml"), SEARCH), "--out", folder.resolve("out"));

        assertThat(Call.of("report", folder.resolve("out")).out())
                .as(search.err())
                .containsPattern("concurrency 4 +best ")
                .containsPattern("concurrency 5 +\\w+: TTFT p100 .*over 700 ms");
    }
}
