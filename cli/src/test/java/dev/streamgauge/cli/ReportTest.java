package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void theFilesEndingChoosesTheFormatAndAnInputIsNeverOverwritten() throws IOException {
        Path results = file("race.json", Fixtures.race());

        assertThat(Call.of("report", results, "-o", folder.resolve("r.md")).status())
                .isZero();
        assertThat(folder.resolve("r.md")).content().startsWith("# Benchmark: m");
        assertThat(Call.of("report", results, "-o", results).status()).isEqualTo(2);
        assertThat(results).hasContent(Fixtures.race());
    }

    @Test
    void twoPastedTablesAreComparedAndOneRunASideDecidesNothing() throws IOException {
        Path notes = file("notes.txt", Fixtures.table("100.00") + "and without:\n" + Fixtures.table("94.00"));

        assertThat(Call.of("compare", notes).out())
                .contains("from 100.00 to 94.00 tok/s (-6.0%).", "One run a side cannot show the noise");
        assertThat(Call.of("compare --fail-on-regression 6", notes).status()).isZero();
        assertThat(Call.of("compare --fail-on-regression 5%", notes).status()).isEqualTo(1);
        assertThat(Call.of("compare --fail-on-regression 5 --metric ttft.p99", notes)
                        .status())
                .isZero();
        assertThat(Call.of("compare --fail-on-regression 5 --metric tpot.p99", notes)
                        .err())
                .contains("FAIL", "has no tpot.p99");
        assertThat(Call.of("compare", file("one.txt", Fixtures.table("1.00"))).err())
                .contains("a comparison needs two");
    }

    @Test
    void twoSeriesAreMatchedByLoadAndAGateRefusesLostRequests() throws IOException {
        Call call = Call.of("compare --fail-on-regression 5", file("race.jsonl", Fixtures.race()));

        assertThat(call.out())
                .contains(
                        "framework is red in A and blue in B",
                        "At 8 req/s: Output throughput went from 40.00 to 50.00 tok/s (+25.0%)");
        assertThat(call.status()).isEqualTo(1);
        assertThat(call.err()).contains("500 failed requests");
    }

    @Test
    void repeatsGiveAnIntervalAndANewPointDoesNotFailTheGate() throws IOException {
        Path a = file(
                "a.jsonl",
                Stream.of(9.9, 10.0, 10.1)
                        .map(rate -> Fixtures.row("red", 20, 50, 50, rate))
                        .collect(Collectors.joining("\n")));
        String slower = Stream.of(7.9, 8.0, 8.1)
                .map(rate -> Fixtures.row("red", 20, 50, 50, rate))
                .collect(Collectors.joining("\n"));

        assertThat(Call.of("compare", a, file("b.jsonl", slower)).out())
                .contains("(-20.0% +/- 2.1%), so B is worse", "within one server");
        Call widened = Call.of(
                "compare --fail-on-regression 30", a, file("c.jsonl", slower + Fixtures.row("red", 1, 50, 50, 1)));
        assertThat(widened.status()).as(widened.err()).isZero();
        assertThat(widened.err()).contains("is new");
    }

    @Test
    void repeatsArePooledButOtherSettingsAndFoldersAreNot() throws IOException {
        String repeated = IntStream.range(0, 3)
                .mapToObj(run -> Fixtures.race().replace("{", "{\"run_id\":\"r" + run + "\","))
                .collect(Collectors.joining("\n"));
        assertThat(Call.of("report", file("repeated.jsonl", repeated)).out())
                .contains("red saturates near 4.00")
                .containsPattern("blue +8 req/s +3 ");

        BiFunction<Integer, Double, String> sized = (size, rate) ->
                Fixtures.row("red", 20, 50, 50, rate).replace("{", "{\"max_num_seqs\":" + size + ",") + "\n";
        Call hidden = Call.of(
                "compare --fail-on-regression 5",
                file("a.jsonl", sized.apply(16, 10.0) + sized.apply(64, 10.0)),
                file("b.jsonl", sized.apply(16, 6.0) + sized.apply(64, 14.0)));
        assertThat(hidden.out()).contains("max_num_seqs=16, 20 req/s: Output throughput went from 100.00 to 60.00");
        assertThat(hidden.status()).isEqualTo(1);

        for (String name : List.of("x/one", "x/two", "y/one", "y/two")) {
            Files.writeString(
                    Files.createDirectories(folder.resolve(name)).resolve("r.json"),
                    Fixtures.row("red", 20, 50, 50, name.equals("y/one") ? 6 : name.equals("y/two") ? 14 : 10));
        }
        file("x/server.log", "{\"level\": 1}\nINFO started");
        assertThat(Call.of("compare", folder.resolve("x"), folder.resolve("y")).out())
                .contains("folder=one, 20 req/s: Output throughput went from 100.00 to 60.00");
        assertThat(Call.of("report", folder.resolve("x"), "-o", folder.resolve("x/one/r.json"))
                        .err())
                .contains("also an input");
    }

    @Test
    void pastedTablesAreMatchedByLoadAndUncountedLossesFailAGate() throws IOException {
        String lighter = Fixtures.table("50.00").replace("concurrency:             8", "concurrency: 2");
        String uncounted = Fixtures.table("100.00").replaceAll("Failed.*\n|Total (input|gen).*\n", "");

        assertThat(Call.of(
                                "compare",
                                file("a.txt", Fixtures.table("100.00")),
                                file("b.txt", lighter + Fixtures.table("90.00")))
                        .out())
                .contains("from 100.00 to 90.00");
        assertThat(Call.of(
                                "compare --fail-on-regression 5",
                                file("c.txt", uncounted),
                                file("d.txt", uncounted.replace(" 40\n", " 20\n")))
                        .err())
                .contains("FAIL", "do not say how many failed");
    }

    @Test
    void otherArrivalsAreNotComparableAndKeysInMetadataAreHidden() throws IOException {
        String row = Fixtures.row("red", 20, 50, 50, 10)
                .replace("{", "{\"cmd\":\"HF_TOKEN=planted serve --api-key planted --seed 1\",\"burstiness\":1,");

        assertThat(Call.of(
                                "compare --fail-on-regression 5",
                                file("a.json", row),
                                file("b.json", row.replace("ness\":1", "ness\":0.1")))
                        .err())
                .contains("FAIL", "burstiness is 1 against 0.1");
        assertThat(Call.of("report --format csv", folder.resolve("a.json")).out())
                .contains("--seed 1")
                .doesNotContain("planted");
    }

    @Test
    void differentPromptLengthsAreNotComparable() throws IOException {
        Path longer = file("b.txt", Fixtures.table("100.00").replace("4000", "8000"));

        assertThat(Call.of("compare --fail-on-regression 5", file("a.txt", Fixtures.table("100.00")), longer)
                        .err())
                .contains("FAIL", "average 100 tokens against 200");
    }

    @Test
    void sweepFoldersAreMatchedByName() {
        Path fast = Fixtures.sweep(folder.resolve("fast"), 2);
        Path slow = Fixtures.sweep(folder.resolve("slow"), 60);

        assertThat(Call.of("report", fast).out()).contains("(simulated)", "Pareto frontier", "+/-");
        Call call = Call.of("compare --fail-on-regression 10", fast, slow);
        assertThat(call.out()).contains("The figures are simulated", "At scenario[concurrency=4]");
        assertThat(call.status()).isEqualTo(1);
        // So few runs of a cold JVM may be too noisy to show a pass.
        assertThat(Call.of("compare --fail-on-regression 10 --allow-undecided", slow, fast)
                        .status())
                .isZero();
    }

    @Test
    void aFileCannotPassAGateAgainstItself() throws IOException {
        Path only = file("a.json", Fixtures.row("red", 2, 100, 100, 2));

        Call call = Call.of("compare --fail-on-regression 5", only, only);

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).contains("that is also A");
    }

    @Test
    void theFlagsChooseTheMetricsTheSeriesAndTheFormat() throws IOException {
        Path result = file("a.json", Fixtures.row("red", 2, 100, 100, 2));
        Call call = Call.of("report --metric ttft.p50", result);

        assertThat(call.status()).isZero();
        assertThat(call.out()).contains("TTFT p50 40.00 ms");
        assertThat(Call.of("report --group-by framwork", result).err()).contains("did you mean framework?");
        assertThat(Json.at(
                        Json.parse(
                                Call.of("compare --format json", result, result).out()),
                        "kind"))
                .isEqualTo("streamgauge-comparison");
    }
}
