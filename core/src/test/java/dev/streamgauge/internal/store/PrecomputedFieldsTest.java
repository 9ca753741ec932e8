package dev.streamgauge.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.bench.Point;
import dev.streamgauge.internal.folder.RunCache;
import dev.streamgauge.internal.measure.Interner;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.metric.LatencyStatistic;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that is read without its rows gives what its rows give. */
class PrecomputedFieldsTest {
    @TempDir
    Path folder;

    private static Optional<MeasuredRun> withoutSamples(Path file) {
        return RunFileReader.readWithoutSamples(file, new Interner());
    }

    private Path saved(String stored) throws IOException {
        Path file = folder.resolve(stored.replace('/', '-'));
        RunResult.load(Path.of("src/test/resources/formats", stored)).save(file);
        return file;
    }

    /** Overwrites the rows and keeps the file's length, so that any reading of them fails. */
    private static void spoilRows(Path file) throws IOException {
        Files.writeString(file, Files.readString(file).replace("\"sentNanos\"", "\"spoiltRow\""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1/run.json", "v2/mix.json", "v2/sampled.json"})
    void everythingIsAsItsRowsGiveIt(String stored) throws IOException {
        Path file = saved(stored);
        RunResult whole = RunResult.load(file);
        MeasuredRun light = withoutSamples(file).orElseThrow();

        assertThat(light.precomputed()).isEqualTo(((MeasuredRun) whole).precomputed());
        for (Latency latency : LatencyStatistic.LATENCIES) {
            assertThat(latency.of(light)).usingRecursiveComparison().isEqualTo(latency.of(whole));
        }
        assertThat(light.toString()).isEqualTo(whole.toString());
    }

    @Test
    void aPointsFiguresAndPooledPercentilesNeedNoRows() throws IOException {
        Path first = saved("v1/run.json");
        Path second = saved("v2/mix.json");
        Point whole = Point.of("p", Map.of(), List.of(List.of(RunResult.load(first)), List.of(RunResult.load(second))));
        spoilRows(first);
        spoilRows(second);
        RunCache cache = new RunCache(-1);

        Point light = Point.of(
                "p",
                Map.of(),
                List.of(
                        List.of(cache.load(first).orElseThrow()),
                        List.of(cache.load(second).orElseThrow())));

        for (Metric metric : List.of(
                Metric.OUTPUT_THROUGHPUT,
                Latency.TTFT.percentile(99),
                Latency.ITL.percentile(90),
                Latency.E2EL.median())) {
            assertThat(light.estimate(metric).orElseThrow().mean())
                    .isEqualTo(whole.estimate(metric).orElseThrow().mean());
        }
        assertThatThrownBy(() -> light.runs().get(0).requests()).hasMessageContaining("sentNanos");
    }

    @Test
    void aFileThatWasEditedOrCutShortIsNotBelieved() throws IOException {
        Path file = saved("v1/run.json");
        String text = Files.readString(file);

        for (String changed : List.of(
                text.replaceFirst("\"index\":0", "\"index\":10"),
                text.substring(0, text.length() - 2),
                text.replace(
                        "\"precomputed\":{\"version\":" + PrecomputedFields.VERSION,
                        "\"precomputed\":{\"version\":9"))) {
            assertThat(withoutSamples(Files.writeString(file, changed))).isEmpty();
        }
    }

    /** If this fails, a figure's definition has changed. Raise {@link PrecomputedFields#VERSION}, and save these files again. */
    @ParameterizedTest
    @ValueSource(strings = {"conversations.json", "mix.json"})
    void figuresThatWereStoredUnderThisVersionStillHold(String name) throws IOException {
        Path file = Path.of("src/test/resources/precomputed", name);

        assertThat(withoutSamples(file).orElseThrow().precomputed())
                .isEqualTo(((MeasuredRun) RunResult.load(file)).precomputed());
    }
}
