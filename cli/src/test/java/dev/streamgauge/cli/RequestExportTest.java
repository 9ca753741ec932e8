package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import dev.streamgauge.internal.Json;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code report --requests} writes a line for each request. */
class RequestExportTest {
    @TempDir
    Path folder;

    private RunResult run;
    private Path file;

    @BeforeEach
    void measure() throws IOException {
        try (RunningServer server =
                Simulator.create().replyTo(".", "=1+1, \"quoted\"\nand more").start()) {
            run = server.loadTest(
                            Workload.of(Dataset.random(8, 50)).api(Api.CHAT).requests(5))
                    .keepDetails()
                    .run();
        }
        file = folder.resolve("run.json");
        run.save(file);
    }

    @Test
    void csvHasEachRequestsFiguresAndNoFormula() {
        List<NamedCsvRecord> rows =
                CsvReader.builder()
                        .ofNamedCsvRecord(Call.of("report --requests", file).out())
                        .stream()
                        .toList();

        assertThat(rows.stream()
                        .mapToDouble(row -> Double.parseDouble(row.getField("ttftMillis")))
                        .average()
                        .orElseThrow())
                .isCloseTo(run.ttft().mean().toNanos() / 1e6, within(0.01));
        assertThat(rows).hasSize(5).allSatisfy(row -> {
            assertThat(row.getField("text")).startsWith("'=1+1, \"quoted\"");
            assertThat(row.getField("turn")).isEmpty();
            assertThat(row.getField("simulated")).isEqualTo("true");
        });
    }

    @Test
    void jsonLinesKeepTheTextAsItCame() throws IOException {
        Call.of("report --requests", file, "-o", folder.resolve("typed.jsonl"));
        Report.load(file).saveRequests(folder.resolve("java.jsonl"));
        List<String> lines = Files.readAllLines(folder.resolve("typed.jsonl"));

        assertThat(lines).hasSize(5).isEqualTo(Files.readAllLines(folder.resolve("java.jsonl")));
        assertThat(Json.at(Json.parse(lines.get(4)), "text"))
                .isEqualTo(run.requests().get(4).text().orElseThrow());
    }

    @Test
    void resultsWithoutRequestsAndFlagsWithNoEffectAreRefused() throws IOException {
        Path theirs = Files.writeString(folder.resolve("race.jsonl"), Fixtures.race());

        assertThat(Call.of("report --requests", theirs, "-o", folder.resolve("none.csv"))
                        .err())
                .contains("hold no requests");
        assertThat(folder.resolve("none.csv")).doesNotExist();
        assertThat(Call.of("report --requests --format html", file).err()).contains("csv", "jsonl");
        assertThat(Call.of("report --requests --history", file).status()).isEqualTo(2);
    }
}
