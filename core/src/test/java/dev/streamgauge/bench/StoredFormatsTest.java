package dev.streamgauge.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as each format version wrote them. They are never changed: a new version gets a folder of its own. */
class StoredFormatsTest {
    private static final Path VERSION_1 = Path.of("src/test/resources/formats/v1");

    @Test
    void aResultOpensWholeAndIsWrittenBackWithNothingLost(@TempDir Path folder) throws IOException {
        RunResult run = RunResult.load(VERSION_1.resolve("run.json"));
        run.save(folder.resolve("again.json"));

        assertThat(run.outputThroughput()).isEqualTo(52.71540383812421);
        assertThat(run.requests().get(1).gaps())
                .containsExactly(Duration.ofNanos(5_056_008), Duration.ofNanos(3_004_517));
        assertThat(JsonFields.load(folder.resolve("again.json")).asMap())
                .isEqualTo(JsonFields.load(VERSION_1.resolve("run.json")).asMap());
    }

    @Test
    void aSummaryOpens() throws IOException {
        Summary summary = Summary.load(VERSION_1.resolve("summary.json"));

        assertThat(summary.scores().get(Metric.higherIsBetter("sums.exact_match.none", "score")))
                .hasValue(0.75);
        assertThat(summary.has(Finding.Kind.SIMULATED)).isTrue();
    }

    @Test
    void aSweepOpens() throws IOException {
        Results results = Results.load(VERSION_1.resolve("sweep"));

        assertThat(results.points())
                .allMatch(Point::isClean)
                .extracting(Point::name, point -> point.forks().size())
                .containsExactly(tuple("r[concurrency=1]", 2), tuple("r[concurrency=2]", 2));
        assertThat(results.point("concurrency=1")
                        .estimate(Latency.TTFT.median())
                        .orElseThrow()
                        .mean())
                .isCloseTo(3.6649755, within(1e-9));
    }
}
