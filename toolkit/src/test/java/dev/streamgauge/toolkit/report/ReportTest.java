package dev.streamgauge.toolkit.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.ResultFixtures;
import dev.streamgauge.toolkit.recipe.Recipe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest {
    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void seriesFollowWhatVariesBesidesTheLoad() throws IOException {
        Path race = file("race.jsonl", ResultFixtures.race());
        Path notes = file(
                "notes.txt", (ResultFixtures.table("1.00") + ResultFixtures.table("2.00")).replace("4000", "9000"));

        assertThat(Report.load(race).toString())
                .contains(
                        "red saturates near 4.00 requests/s",
                        "blue reaches 7.00 requests/s",
                        "red, all at once: Only 1,500 of 2,000");
        assertThat(Report.load(race, notes).toString())
                .contains("red, about 100 in, 10 out saturates", "notes.txt table 2");
    }

    @Test
    void aMisspelledKeyToGroupByIsRefusedWithTheNearest() throws IOException {
        Report report = Report.load(file("race.jsonl", ResultFixtures.race()));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> report.groupBy("framwork").render("text"))
                .withMessageContainingAll("framwork", "did you mean framework?");
    }

    @Test
    void aLabelForEachRunDoesNotSplitItsSeries() throws IOException {
        AtomicInteger count = new AtomicInteger();
        String labelled = ResultFixtures.race()
                .lines()
                .map(row -> "{\"label\":\"run" + count.incrementAndGet() + "\"," + row.substring(1))
                .collect(Collectors.joining("\n"));

        assertThat(Report.load(file("race.jsonl", labelled)).toString())
                .contains("red saturates")
                .doesNotContain("run1");
    }

    @Test
    void aFolderIsSearchedAndWhatIsNoResultIsNamed() throws IOException {
        Files.createDirectory(folder.resolve("deep"));
        file("deep/a.json", ResultFixtures.row("red", 2, 100, 100, 2));
        file("config.json", "{\"a\": 1}");

        Report report = Report.load(folder);

        assertThat(report.results()
                        .point()
                        .estimate(Metric.OUTPUT_THROUGHPUT)
                        .orElseThrow()
                        .mean())
                .isEqualTo(20);
        assertThat(Specs.of(report).document().findings)
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.IMPORTED))
                .anyMatch(finding -> finding.message().contains("config.json"));
    }

    @Test
    void usersTextStaysTextInEveryFormat() throws IOException {
        String hostile = "=cmd|x;@y </script><img src=x> [a](http://b) \u001b[2J";
        Path results =
                file("r.jsonl", ResultFixtures.row(hostile, 2, 10, 9, 2) + ResultFixtures.row("blue", 2, 10, 10, 2));

        assertThat(Report.load(results).render("html"))
                .doesNotContain("<img src=x")
                .contains("&lt;/script&gt;&lt;img");
        assertThat(Report.load(results).render("markdown"))
                .contains("=cmd\\|x;\\@y \\</script\\>\\<img src=x\\> \\[a\\](http\\://b)");
        assertThat(Report.load(results).render("csv")).contains("'=cmd|x;'@y").doesNotContainPattern("[,;]\"?[=@]");
        assertThat(Report.load(results).toString()).contains("=cmd").doesNotContain("\u001b");
        assertThat(Json.at(Json.parse(Report.load(results).render("json")), "points", 0, "series"))
                .isEqualTo("framework=" + hostile);
    }

    @Test
    void aSweepComparisonListsTheFrontierPointsAddedAndDisplaced() throws IOException {
        String same = ResultFixtures.frontierPoint(8, 4, 0.005, 200);
        Path a = file("a.jsonl", same + ResultFixtures.frontierPoint(8, 16, 0.010, 500));
        Path b = file(
                "b.jsonl",
                ResultFixtures.frontierPoint(8, 1, 0.004, 60) + same + ResultFixtures.frontierPoint(8, 16, 0.009, 550));

        Object json = Json.parse(Report.load(b).against(Report.load(a)).render("json"));

        assertThat(Json.at(json, "frontierChange"))
                .isEqualTo(Map.of("added", List.of("b.jsonl:3", "b.jsonl:1"), "displaced", List.of("a.jsonl:2")));
    }

    @Test
    void theRealRaceShowsWhereEachEngineSaturates() throws IOException {
        String race =
                Report.load(ResultFixtures.real("recipes/vllm-vs-sglang.jsonl")).toString();

        assertThat(race)
                .contains(
                        "vllm saturates near 12.5 requests/s",
                        "sgl saturates near 17.9 requests/s",
                        "1,011 of 2,000",
                        "6 of 12 points lost requests");
    }

    @Test
    void theRealNotesAreInconclusive() throws IOException {
        assertThat(Report.load(ResultFixtures.real("recipes/aiter-notes.txt"))
                        .compared()
                        .toString())
                .contains("4929.13 against 4865.53 tok/s (-1.3%), inconclusive");
    }

    @Test
    void theAnswerGivesAMetricThatWasAskedFor() throws IOException {
        assertThat(Report.load(file("a.json", ResultFixtures.row("red", 2, 100, 100, 2)))
                        .metrics(Latency.TTFT.median())
                        .toString())
                .contains("TTFT p50 40.00 ms");
    }

    @Test
    void aComparisonsJsonHasAKindOfItsOwnAndTypedFindings() throws IOException {
        Report a = Report.load(file("a.json", ResultFixtures.row("red", 2, 100, 100, 2)));
        Report b = Report.load(file("b.json", ResultFixtures.row("red", 2, 100, 99, 2)));
        Object json = Json.parse(b.against(a).render("json"));

        assertThat(Json.at(json, "kind")).isEqualTo("streamgauge-comparison");
        assertThat(Json.at(json, "comparisons", 0, "findings", 0, "kind")).isEqualTo("not-comparable");
    }

    /** The folder of a simulated sweep of two loads, which meets its objective. */
    private Path judgedSweep() throws IOException {
        Path out = folder.resolve("out");
        Recipe.load(file("r.yaml", """
                forks: 1
                warmup-iterations: 0
                iterations: 1
                matrix: {cap: [1, 2]}
                compare: []
                servers: {s: {engine: vllm, model: m}}
                workloads: {w: {num-prompts: 2, random-input-len: 4, random-output-len: 2, max-concurrency: "${cap}"}}
                slo: {outputTokens: 1}
                """))
                .simulate()
                .out(out)
                .onProgress(line -> {})
                .run();
        return out;
    }

    @ParameterizedTest
    @ValueSource(strings = {"sweep.json", "verdict.json"})
    void theRunsBesideAFileThatIsCutShortAreReported(String name) throws IOException {
        Path out = judgedSweep();
        Files.writeString(out.resolve(name), Files.readString(out.resolve(name)).substring(0, 40));
        Report report = Report.load(out);

        assertThat(Specs.of(report).document().findings)
                .anyMatch(finding -> finding.message().contains(name + " is empty or cut short"));
        assertThat(report.render("csv").lines()).hasSize(3);
        assertThat(Boolean.TRUE.equals(Json.at(Json.parse(report.render("json")), "passed")))
                .isEqualTo(name.equals("sweep.json"));
    }

    @Test
    void junitXmlCountsErrorsAsJenkinsRequires() throws IOException {
        assertThat(Report.load(judgedSweep()).render("junit")).contains("failures=\"0\" errors=\"0\"");
    }
}
