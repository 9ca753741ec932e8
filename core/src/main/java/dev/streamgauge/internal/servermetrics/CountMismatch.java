package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.Optional;

/**
 * Compares what a server counted during a run with what the client did, and says why those cannot be counts of the same requests.
 *
 * @param isHigher whether the server counted more than the run can account for, and not less than the run received
 * @param counts a clause with both counts
 */
record CountMismatch(boolean isHigher, String counts) {
    /** Engines differ by a token here and there, as in whether they count one that a stop string cut off. */
    private static final double TOLERANCE = 0.02;

    /** Returns empty if the counts agree, or if the pages count nothing that the client knows too. */
    static Optional<CountMismatch> between(CounterIncrease server, MeasuredRun run) {
        Optional<Double> outputTokens = server.of(ServerMetric.OUTPUT_TOKENS);
        boolean areTokensExact = run.outputTokens() > 0
                && run.window().rows().stream().noneMatch(row -> row.isSuccessful() && row.estimated);
        if (outputTokens.isPresent() && areTokensExact) {
            return ofOutput(outputTokens.get(), run)
                    .or(() -> server.of(ServerMetric.INPUT_TOKENS).flatMap(tokens -> ofInput(tokens, run)));
        }
        // An engine counts each choice, and each text that it embeds or scores, as a request.
        int mostEach = run.window().rows().stream()
                .mapToInt(row -> Math.max(row.choices, row.inputs == 0 ? 1 : row.inputs + 1))
                .max()
                .orElse(1);
        return server.finishedRequests()
                .flatMap(requests ->
                        outside(requests, run.successful(), (double) mostEach * Summaries.requestsOf(run), "request"));
    }

    /** A request that failed or was cancelled may have had all its tokens generated, or none. */
    private static Optional<CountMismatch> ofOutput(double counted, MeasuredRun run) {
        double unseen = run.window().rows().stream()
                .filter(row -> !row.isSuccessful())
                .mapToDouble(row -> row.maxOutputTokens == 0 ? Double.POSITIVE_INFINITY : row.plannedOutputTokens())
                .max()
                .orElse(0);
        return outside(
                counted,
                run.outputTokens(),
                run.outputTokens() + unseen * (run.failed() + run.cancelled()),
                "output token");
    }

    /** There is no lower limit, because llama.cpp leaves the cached tokens out of its count. */
    private static Optional<CountMismatch> ofInput(double counted, MeasuredRun run) {
        boolean isKnown = run.successful() == Summaries.requestsOf(run)
                && run.window().rows().stream()
                        .allMatch(row -> row.reportedInputTokens != RequestRow.ABSENT && row.choices == 1);
        return isKnown
                ? outside(counted, run.inputTokens(), (double) run.inputTokens(), "input token")
                        .filter(CountMismatch::isHigher)
                : Optional.empty();
    }

    private static Optional<CountMismatch> outside(double counted, long ours, double most, String noun) {
        if (counted >= (1 - TOLERANCE) * ours && counted <= (1 + TOLERANCE) * most) {
            return Optional.empty();
        }
        return Optional.of(new CountMismatch(
                counted > ours,
                "the server counted " + Text.count(Math.round(counted), noun)
                        + " during the run, and this client counted " + Text.count(ours)));
    }
}
