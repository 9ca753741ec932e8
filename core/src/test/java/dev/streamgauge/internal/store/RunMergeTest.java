package dev.streamgauge.internal.store;

import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.measure.Audit;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.PerSecond;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RunMergeTest {
    private static final Map<String, String> METADATA = Map.of("workload.maxConcurrency", "64");

    /** As a client would have recorded just these requests. */
    private static RunResult recorded(List<RequestRow> rows) {
        long[] tokens = new long[20];
        rows.stream()
                .filter(RequestRow::isSuccessful)
                .forEach(row -> tokens[(int) (row.endNanos / 1_000_000_000)] += row.outputTokens);
        long end = rows.stream().mapToLong(row -> row.endNanos).max().orElse(0);
        Window window = new Window(
                0,
                end,
                rows,
                Samples.of(
                        "ITL",
                        rows.stream()
                                .filter(RequestRow::isSuccessful)
                                .flatMapToLong(row -> Arrays.stream(row.gapNanos))),
                PerSecond.from(0, Arrays.copyOf(tokens, (int) (end / 1_000_000_000) + 1)),
                Map.of());
        RunData data = RunData.of(Instant.EPOCH, true, window, RunPlan.ofWorkload(Settings.of(MAX_CONCURRENCY, 64)))
                .withMetadata(METADATA);
        return new MeasuredRun(data.plus(Map.of(), Map.of(), Audit.byPart(data, Protocols::factsOf)));
    }

    private static RequestRow request(int index, Random random) {
        RequestRow row = new RequestRow();
        row.index = index;
        row.dueNanos = index == 0 ? 0 : random.nextLong(5_000_000_000L);
        row.sentNanos = index == 0 ? 0 : row.dueNanos + random.nextInt(100_000_000);
        // Whole milliseconds, so that shards hold equal gaps.
        row.gapNanos = random.longs(random.nextInt(20), 0, 30)
                .map(millis -> millis * 1_000_000)
                .toArray();
        row.firstEventNanos = row.sentNanos + random.nextInt(2_000_000_000);
        row.firstTokenNanos = row.firstEventNanos;
        row.lastTokenNanos = row.firstTokenNanos + Arrays.stream(row.gapNanos).sum();
        row.endNanos = row.lastTokenNanos + 1;
        row.tokenEvents = row.gapNanos.length + 1;
        row.outputTokens = row.tokenEvents;
        row.reportedInputTokens = random.nextInt(500);
        row.failure = random.nextInt(10) == 0 ? new FailureRow(FailureKind.TRUNCATED, "cut") : null;
        return row;
    }

    @Test
    void anySplitMergesToTheUnsplitFigures() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            List<RequestRow> rows = IntStream.range(0, 1 + random.nextInt(150))
                    .mapToObj(index -> request(index, random))
                    .toList();
            int count = 1 + random.nextInt(8);
            Map<String, RunResult> parts = new HashMap<>();
            rows.stream()
                    .collect(Collectors.groupingBy(row -> random.nextInt(count)))
                    .forEach((shard, own) -> parts.put("shard " + shard, recorded(own)));
            RunResult whole = recorded(rows);
            RunResult merged = RunMerge.of(parts, METADATA, List.of());

            assertThat(Summaries.figures(merged.scores()))
                    .as("seed %d", seed)
                    .isEqualTo(Summaries.figures(whole.scores()));
            assertThat(merged.timeline()).isEqualTo(whole.timeline());
            Metric any = Latency.ITL.percentile(random.nextInt(101));
            assertThat(merged.scores().get(any)).isEqualTo(whole.scores().get(any));
            assertThat(merged.toString()).isEqualTo(whole.toString());
        }
    }

    @Test
    void theDurationRunsFromTheEarliestSendToTheLatestEnd() throws IOException {
        RequestRow early = new RequestRow();
        early.sentNanos = 1_000_000_000L;
        early.endNanos = 2_000_000_000L;
        early.gapNanos = new long[0];
        RequestRow late = new RequestRow();
        late.sentNanos = 3_000_000_000L;
        late.endNanos = 7_000_000_000L;
        late.gapNanos = new long[0];

        assertThat(RunMerge.of(Map.of("a", recorded(List.of(early)), "b", recorded(List.of(late))), METADATA, List.of())
                        .duration())
                .isEqualTo(ofSeconds(6));
    }
}
