package dev.streamgauge.internal.measure;

import static dev.streamgauge.internal.plan.DatasetSettings.PREFIX_TOKENS;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.util.Optional;

/**
 * Estimates the prefix cache hits that a workload was bound to get from its own repeated text. It warns if the server
 * had clearly more hits, which means that it had seen the prompts before the run.
 */
public final class CacheHits {
    /** The metadata key for the share of a dataset's prompt text that repeats the start of an earlier prompt of the same run. */
    public static final String SHARED_INPUT = "workload.sharedInput";

    /** An allowance for the start of a chat template, which is always a cache hit and which no planned length includes. */
    static final int TEMPLATE_TOKENS = 96;

    private static final double NOTABLE_SHARE = 0.05;

    private CacheHits() {}

    /** Returns a warning if this share of the run's input is clearly more than the run itself repeats. */
    public static Optional<Finding> warningOf(RunResult result, double hitShare) {
        MeasuredRun run = (MeasuredRun) result;
        double expected = run.sum(row -> expectedHits(run, row)) / (double) Math.max(1, run.inputTokens());
        if (hitShare - expected <= NOTABLE_SHARE) {
            return Optional.empty();
        }
        return Optional.of(
                Finding.warning(
                        Finding.Kind.PREFIX_CACHE,
                        "The server took " + Text.percent(hitShare)
                                + " of the input from its prefix cache, and this run repeats only "
                                + Text.percent(expected) + ", so it had seen the prompts before."
                                + " That shortens TTFT. Use random prompts with no seed, empty the cache (--reset-prefix-cache, or LoadTest.resetPrefixCache), or turn it off."));
    }

    private static long expectedHits(MeasuredRun run, RequestRow row) {
        int input = row.inputTokens().orElse(0);
        if (row.reusableTokens != RequestRow.ABSENT) {
            return Math.min(input, row.reusableTokens + TEMPLATE_TOKENS);
        }
        boolean isPlanned = row.plannedInputTokens != RequestRow.ABSENT;
        // A server also adds a start token to a prompt that has no template.
        int template =
                isPlanned ? Math.max(0, input - row.plannedInputTokens) + 1 : Math.min(TEMPLATE_TOKENS, input / 2);
        String shared = run.metadata().getOrDefault(SHARED_INPUT + (row.part.isEmpty() ? "" : "." + row.part), "");
        long sharedTokens = shared.matches("[01]\\.\\d+") ? Math.round(Double.parseDouble(shared) * input) : 0;
        return Math.min(
                input, template + sharedTokens + run.plan().workloadOf(row.part).get(PREFIX_TOKENS));
    }
}
