package dev.streamgauge.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.Workload;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    private static final Path SOURCES = Path.of("src/main/java/dev/streamgauge/examples");

    private static String outputOf(org.junit.jupiter.api.function.Executable example) throws Throwable {
        PrintStream original = System.out;
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, UTF_8));
        try {
            example.execute();
        } finally {
            System.setOut(original);
        }
        return output.toString(UTF_8);
    }

    private static String coordinates(String artifact) throws IOException {
        MatchResult managed = Pattern.compile("<groupId>(.*)</groupId>\\s*<artifactId>" + artifact
                        + "</artifactId>\\s*<version>(.*)</version>")
                .matcher(Files.readString(Path.of("../pom.xml")))
                .results()
                .findFirst()
                .orElseThrow();
        return managed.group(1) + ":" + artifact + ":" + managed.group(2);
    }

    @Test
    void theFirstRunNeedsOnlyTheCoreLibrary() throws Throwable {
        assertThatThrownBy(() -> Class.forName("ai.djl.util.Utils")).isInstanceOf(ClassNotFoundException.class);
        assertThat(outputOf(() -> Example01FirstRun.main(null))).contains("131072", "[simulated]", "p99 TTFT: ");
    }

    @Test
    void whatNeedsAnOptionalDependencyGivesItsCoordinates(@TempDir Path folder) throws IOException {
        Path tokenizer = Files.writeString(folder.resolve("tokenizer.json"), "{\"model\": {\"vocab\": {\"a\": 0}}}");
        assertThatThrownBy(() -> Tokenizer.load(tokenizer.toString())).hasMessageContaining(coordinates("tokenizers"));
        Map<String, String> libraries =
                Map.of("fd377a585a000004", coordinates("xz"), "28b52ffd00000000", coordinates("zstd-jni"));
        try (RunningServer server = Simulator.create().start()) {
            for (Map.Entry<String, String> library : libraries.entrySet()) {
                Path file = Files.write(folder.resolve("data"), HexFormat.of().parseHex(library.getKey()));
                assertThatThrownBy(() -> server.run(Workload.of(Dataset.jsonl(file))))
                        .hasMessageContaining(library.getValue());
            }
        }
    }

    @Test
    void overloadShowsAsAMissedRate() throws Throwable {
        assertThat(outputOf(() -> Example02Overload.main(null))).contains("[rate-missed]");
    }

    @Test
    void failuresAreCountedByKind() throws Throwable {
        assertThat(outputOf(() -> Example03Failures.main(null))).contains("{server-error=10, rate-limited=2}");
    }

    @Test
    void ownRequestsKeepTheirReplies() throws Throwable {
        assertThat(outputOf(() -> Example04OwnRequests.main(null))).containsPattern("reply 1:( \\w+){8}");
    }

    @Test
    void aSweepPrintsItsTable() throws Throwable {
        assertThat(outputOf(() -> Example06Sweep.main(null)))
                .containsPattern("Example06Sweep.serve +64 +outputThroughput +2 ");
    }

    @Test
    void oneRunASideIsInconclusive() throws Throwable {
        assertThat(outputOf(() -> Example07SingleRunAb.main(null)))
                .containsPattern("forks=1: .* inconclusive")
                .containsPattern("forks=5: .*% \\+/- ");
    }

    @Test
    void bundledEventsAreReportedOnce() throws Throwable {
        assertThat(outputOf(() -> Example08EventsAreNotTokens.main(null))).containsOnlyOnce("[bundled-events]");
    }

    @Test
    void onlyTheRepeatedRunHitsThePrefixCache() throws Throwable {
        assertThat(outputOf(() -> Example09WarmPrefixCache.main(null)))
                .containsOnlyOnce("[prefix-cache]")
                .containsPattern("same prompts: .*prefix-cache");
    }

    @Test
    void theSearchEndsBelowAFailingLoad() throws Throwable {
        assertThat(outputOf(() -> Example10Search.main(null)))
                .contains("ttft.p90 at most 250")
                .doesNotContain("none failed");
    }

    @Test
    void theHitRateFallsOffACliff() throws Throwable {
        assertThat(outputOf(() -> Example13CacheCliff.main(null)))
                .containsPattern(" 8 users: 7\\d% cached")
                .containsPattern("32 users: [ 1-4]\\d% cached of an ideal 72%");
    }

    @Test
    void chatIsMeasuredAloneAndInAMix() throws Throwable {
        assertThat(outputOf(() -> Example14Mix.main(null)))
                .containsPattern("alone: TTFT: .* samples\\R.*batch: TTFT: .* samples");
    }

    @Test
    void aSearchEndsInAPrice() throws Throwable {
        assertThat(outputOf(() -> Example15Capacity.main(null))).containsPattern("\\d+ GPUs.* an hour");
    }

    @Test
    void theTunerBeatsAPoorStart() throws Throwable {
        assertThat(outputOf(() -> Example16Tuner.main(null)))
                .containsPattern("Best outputThroughput: \\S+sequences=(8|16|32|64),")
                .contains("of 24 settings");
    }

    @Test
    void ownPartsWorkTogether() throws Throwable {
        assertThat(outputOf(() -> Example17OwnParts.main(null))).containsPattern("The slowest second: [1-9]");
    }

    @Test
    void everyApiCountsAlike() throws Throwable {
        assertThat(outputOf(() -> Example18Apis.main(null)).lines())
                .hasSize(4)
                .allMatch(line -> line.endsWith(": 80 tokens"));
    }

    @Test
    void eachStageHasItsFigures() throws Throwable {
        assertThat(outputOf(() -> Example19Stages.main(null)).lines())
                .hasSize(3)
                .allMatch(line -> line.contains("samples"));
    }

    @Test
    void aSlowerServerFailsItsBaseline() throws Throwable {
        assertThat(outputOf(() -> Example20Baseline.main(null))).contains("worse than its baseline", "accept it");
    }

    @Test
    void aSimulatedRecipeHasAFrontier() throws Throwable {
        assertThat(outputOf(() -> Example12Recipe.main(null))).contains("(simulated)", "Pareto frontier");
    }

    @Test
    void everyJavaBlockInTheReadmeComesFromAnExample() throws IOException {
        StringBuilder sources =
                new StringBuilder(Files.readString(Path.of("../.ci/consumers/project/src/test/java/ServingTest.java"))
                        .replaceAll("\\s+", ""));
        for (File file : SOURCES.toFile().listFiles()) {
            sources.append(Files.readString(file.toPath()).replaceAll("\\s+", ""));
        }
        List<String> blocks = Pattern.compile("(?s)```java\n(.*?)```")
                .matcher(Files.readString(Path.of("../README.md")))
                .results()
                .map(block -> block.group(1).replaceAll("\\s+", ""))
                .toList();

        assertThat(blocks).isNotEmpty().allSatisfy(block -> assertThat(sources).contains(block));
    }
}
