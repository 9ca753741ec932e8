package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TokenTimes;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Finding.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Finds where a run's token events and its token counts disagree, as with hidden reasoning or events that carry several
 * tokens, and reports how that affects the figures. It also warns of streams that were held back or had no token
 * event. It is part of the {@link Audit}.
 */
final class TokenAudit {

    private static final int MIN_BUFFERED_EVENTS = 8;
    private static final int MAX_CAUSES_LISTED = 3;

    /** The start of a reply counts as held back if that cost this much time, and lowered its TPOT by this share. */
    private static final long MIN_HELD_NANOS = 20_000_000;

    private static final double MIN_HELD_SHARE = 0.05;

    private final MeasuredRun run;
    private final boolean streaming;
    private final List<Finding> findings = new ArrayList<>();

    private TokenAudit(MeasuredRun run, boolean streaming) {
        this.run = run;
        this.streaming = streaming;
    }

    static List<Finding> of(MeasuredRun run, RunFacts facts) {
        TokenAudit audit = new TokenAudit(run, facts.streaming());
        audit.hiddenReasoning();
        audit.unreconciled();
        audit.bundledEvents();
        audit.splitTokens();
        audit.bufferedEvents();
        audit.noTokenEvents();
        return audit.findings;
    }

    private void hiddenReasoning() {
        long count = run.count(row -> row.hiddenReasoningTokens > 0);
        if (count > 0) {
            findings.add(
                    Finding.note(
                            Kind.HIDDEN_REASONING,
                            run.shareOfReplies(count)
                                    + " had reasoning that the usage counts and the server did not stream token by token: "
                                    + Text.count(run.sum(row -> row.hiddenReasoningTokens), "token")
                                    + " in all. TTFT includes that thinking, unless a summary of it came first. TPOT is that of the answer alone, and throughput counts every token."));
        }
    }

    private void unreconciled() {
        long count = run.count(row -> row.passedOver != null);
        if (count > 0) {
            List<String> causes = MeasuredRun.countByFrequency(
                            run.successes().map(row -> row.passedOver).filter(Objects::nonNull), 1)
                    .keySet()
                    .stream()
                    .limit(MAX_CAUSES_LISTED)
                    .toList();
            warn(
                    Kind.UNRECONCILED_TOKENS,
                    run.shareOfReplies(count)
                            + " have no TPOT, because their events cannot be reconciled with the tokens in their usage. What was passed over: "
                            + String.join("; ", causes)
                            + ". Their TTFT may include the time in which those tokens were made.");
        }
    }

    private void bundledEvents() {
        // The end-of-sequence token is counted but has no event of its own.
        long tokens =
                run.sum(row -> row.hasTimedEvents() ? row.outputTokens - (row.endedByItself() ? row.choices : 0) : 0);
        long events = run.sum(row -> row.hasTimedEvents() ? row.tokenEvents : 0);
        if (tokens - run.sum(row -> row.hasTimedEvents() ? row.hiddenReasoningTokens : 0) > 1.1 * events) {
            String unstreamed = CustomApiSettings.isCustom(run.plan().workload())
                    ? "the service also counts model calls that it does not stream"
                    : "the server hides reasoning that its usage does not count apart";
            warn(
                    Kind.BUNDLED_EVENTS,
                    "Events carried " + Text.decimals(run.tokensPerEvent().orElseThrow(), 2)
                            + " tokens each. ITL is the gap between events; for the time per token, read TPOT."
                            + " That holds unless " + unstreamed + ", which looks the same and makes TPOT too low.");
        }
    }

    private void splitTokens() {
        long count = run.count(row -> row.hasMoreEventsThanTokens() && row.passedOver == null);
        if (count > 0) {
            warn(
                    Kind.BUNDLED_EVENTS,
                    run.shareOfReplies(count)
                            + " came in more events than their usage has tokens. Either a gateway cuts text up again,"
                            + " and ITL is not the time per token; or the usage leaves out reasoning, and throughput reads low.");
        }
    }

    private void bufferedEvents() {
        long together = run.count(row -> row.tokenEvents >= MIN_BUFFERED_EVENTS
                && row.lastTokenNanos - row.firstTokenNanos < row.tokenEvents * TokenTimes.MAX_GAP_IN_BURST_NANOS
                && (row.lastTokenNanos - row.firstTokenNanos) * 50 < row.e2elNanos());
        long whole = streaming ? run.count(row -> row.firstEventNanos == RequestRow.ABSENT) : 0;
        if ((together + whole) * 10 > run.successful()) {
            warn(
                    Kind.BUFFERED_EVENTS,
                    run.shareOfReplies(together + whole)
                            + " arrived all at once. A proxy or gateway may be holding events back, which"
                            + " makes TTFT too long and TPOT and ITL too short.");
        } else {
            heldFirstEvents();
        }
    }

    /** A pause of the client or the server bunches the events of a few replies too, so only a majority is reported. */
    private void heldFirstEvents() {
        long count = run.count(TokenAudit::wasHeldAtFirst);
        if (count * 2 > run.successful()) {
            long events = run.sum(row -> wasHeldAtFirst(row) ? row.eventsInFirstBurst : 0);
            warn(
                    Kind.BUFFERED_EVENTS,
                    run.shareOfReplies(count) + " began with several token events at once, "
                            + Text.decimals(events / (double) count, 1)
                            + " on average, which makes TTFT too long and TPOT and ITL too short. A proxy may be"
                            + " buffering, or a router that lacks TCP_NODELAY may be holding them for about 40 ms.");
        }
    }

    private static boolean wasHeldAtFirst(RequestRow row) {
        int heldGaps = row.eventsInFirstBurst - 1;
        int laterGaps = row.tokenEvents - row.eventsInFirstBurst;
        if (row.choices > 1 || heldGaps < 2 || laterGaps == 0) {
            return false;
        }
        long heldNanos = heldGaps * ((row.lastTokenNanos - row.firstTokenNanos) / laterGaps);
        // Events cannot have been held for longer than the request had been waiting.
        return heldGaps > MIN_HELD_SHARE * (heldGaps + laterGaps)
                && Math.min(heldNanos, row.sinceSent(row.firstTokenNanos)) >= MIN_HELD_NANOS;
    }

    private void noTokenEvents() {
        long silent = streaming ? run.count(row -> row.tokenEvents == 0) : 0;
        if (silent > 0) {
            warn(
                    Kind.NO_TOKEN_EVENTS,
                    run.shareOfReplies(silent)
                            + " succeeded with no token event, so TTFT, TPOT and ITL leave them out, though throughput counts their "
                            + Text.count(run.sum(row -> row.tokenEvents == 0 ? row.outputTokens : 0), "token") + ".");
        }
    }

    private void warn(Kind kind, String message) {
        findings.add(Finding.warning(kind, message));
    }
}
