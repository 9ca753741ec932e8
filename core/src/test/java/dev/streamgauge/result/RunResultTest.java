package dev.streamgauge.result;

import static dev.streamgauge.internal.plan.WorkloadSettings.GOODPUT_LIMITS;
import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.ResultTable;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunResultTest {
    private static final long MS = 1_000_000;

    @TempDir
    Path folder;

    private static RequestRow row(int index, long sent, long firstToken, long lastToken, int tokens) {
        RequestRow row = new RequestRow();
        row.index = index;
        row.dueNanos = 0;
        row.sentNanos = sent * MS;
        row.firstEventNanos = firstToken * MS;
        row.firstTokenNanos = firstToken * MS;
        row.lastTokenNanos = lastToken * MS;
        row.endNanos = lastToken * MS;
        row.reportedInputTokens = 100;
        row.outputTokens = tokens;
        row.tokenEvents = tokens;
        return row;
    }

    /** Three successes with TTFTs of 100, 200 and 600 ms, and a failure, in two seconds. */
    private static RunResult sample() {
        RequestRow failed = row(3, 1000, 1001, 1002, 50);
        failed.failure = new FailureRow(FailureKind.TRUNCATED, "cut \"short\"");
        failed.text = "é\n";
        failed.gapNanos = new long[] {1, 2};
        failed.resent = true;
        List<RequestRow> rows =
                List.of(row(0, 0, 100, 1000, 10), row(1, 0, 200, 400, 11), row(2, 400, 1000, 1000, 1), failed);
        Samples itl = Samples.counted("ITL", new long[] {20 * MS, 100 * MS}, new long[] {10, 9}, 1100 * MS);
        return new MeasuredRun(RunData.of(
                        Instant.EPOCH,
                        true,
                        new Window(0, 2000 * MS, rows, itl, PerSecond.from(0, 20, 2), Map.of()),
                        RunPlan.ofWorkload(Settings.of(MAX_CONCURRENCY, 2)
                                .with(GOODPUT_LIMITS, Map.of("e2el", Duration.ofHours(1)))))
                .plus(
                        Map.of(),
                        Map.of(Metric.GPU_POWER, 300.5),
                        List.of(Finding.note(Finding.Kind.named("later"), "A note."))));
    }

    @Test
    void figuresCoverOnlySuccessesAndPercentilesInterpolate() {
        RunResult result = sample();

        assertThat(result.ttft().percentile(75)).isEqualTo(ofMillis(400));
        assertThat(result.ttft().standardDeviation().toMillis()).isEqualTo(216);
        assertThat(result.ttftFromDue().max()).isEqualTo(ofMillis(1000));
        assertThat(result.tpot().count()).isEqualTo(2);
        assertThat(result.itl().percentile(100 * 9.5 / 18)).isEqualTo(ofMillis(60));
        assertThat(result.totalThroughput()).isEqualTo(161);
        assertThat(result.timeline())
                .map(second -> List.of(second.sent(), second.successful(), second.failed(), second.peakConcurrency()))
                .containsExactly(List.of(3, 1, 0, 2), List.of(1, 2, 1, 1));
    }

    @Test
    void goodputPassesEqualityAndOneTokenReplies() {
        assertThat(sample().goodput(Goodput.limits().tpot(ofMillis(20)))).isEqualTo(1.0);
        assertThat(sample().goodput(Goodput.limits().tpot(ofMillis(20)).ttft(ofMillis(599))))
                .isEqualTo(0.5);
        assertThat(sample().goodput(Goodput.limits().e2el(ofMillis(1)))).isZero();
    }

    @Test
    void aFigureThatDoesNotExistIsNeverZero() {
        assertThatThrownBy(sample().timeToFirstAnswer()::mean)
                .isInstanceOf(NoSuchElementException.class)
                .hasMessageContaining("time to first answer");
        assertThatThrownBy(() -> sample().ttft().percentile(101)).hasMessageContaining("0 to 100");
    }

    @Test
    void theTableIsLaidOutAsVllmsIs() {
        String table = ((MeasuredRun) sample()).render(new ResultTable(List.of(Latency.TPOT), List.of(99.9)));

        assertThat(table).startsWith("""
                ============ Serving Benchmark Result ============
                Successful requests:                     3        \s
                Failed requests:                         1        \s
                Maximum request concurrency:             2        \s
                Benchmark duration (s):                  2.00     \s
                Total input tokens:                      300      \s
                Total generated tokens:                  22       \s
                Request throughput (req/s):              1.50     \s
                Request goodput (req/s):                 1.50     \s
                Output token throughput (tok/s):         11.00    \s
                Peak output token throughput (tok/s):    20.00    \s
                Peak concurrent requests:                2.00     \s
                Total token throughput (tok/s):          161.00   \s
                -----Time per Output Token (excl. 1st token)------
                Mean TPOT (ms):                          60.00    \s
                Median TPOT (ms):                        60.00    \s
                P99.9 TPOT (ms):                         99.92    \s
                ==================================================
                """).contains("note [later] A note.", "it needs 1,000 or more");
        assertThat(List.of(Text.decimals(0.125, 2), Text.decimals(2.675, 2))).containsExactly("0.12", "2.67");
    }

    @Test
    void aSavedResultLoadsWhole() throws IOException {
        Path file = folder.resolve("new/folder/run.json");
        sample().save(file);

        assertThat(((MeasuredRun) RunResult.load(file)).data())
                .usingRecursiveComparison()
                .isEqualTo(((MeasuredRun) sample()).data());
        assertThat(file.getParent().toFile().list()).containsExactly("run.json");
    }

    private Path edited(String from, String to) throws IOException {
        Path file = folder.resolve("run.json");
        sample().save(file);
        assertThat(Files.readString(file)).contains(from);
        return Files.writeString(file, Files.readString(file).replace(from, to));
    }

    @Test
    void unknownFieldsAreIgnored() throws IOException {
        assertThat(RunResult.load(edited("\"index\":", "\"new\":{\"a\":[1]},\"index\":")))
                .hasToString(sample().toString());
        assertThat(RunResult.load(edited("\"complete\":", "\"new\":[{}],\"complete\":")))
                .hasToString(sample().toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "schemaVersion":3     | "schemaVersion":4  | upgrade
            streamgauge-run       | other              | has no "kind"
            "sentNanos":400000000 | "sentNanos":"soon" | "requests"[2]: "sentNanos" is "soon"
            "counts":[10,9]       | "counts":[10]      | "counts" is [10]
            "requests":           | "rows":            | "requests" is missing
            ,"bytesBefore":       | ,"more":{"a":      | end-of-input
            """)
    void aBadFileIsRefusedWithThePlace(String from, String to, String message) throws IOException {
        Path file = edited(from, to);

        assertThatThrownBy(() -> RunResult.load(file))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll(file.toString(), message);
    }
}
