package dev.streamgauge.internal.trace;

import dev.streamgauge.internal.dataset.Conversation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * Gathers statistics on the lengths, turns, arrivals and prefix reuse of a trace or a dataset, to describe it without
 * sending it. Its memory grows only with the number of distinct hash ids.
 */
public final class TrafficShape {
    private static final int DIGITS = 5;

    public final Histogram inputTokens = new Histogram(DIGITS);
    public final Histogram outputTokens = new Histogram(DIGITS);

    /** Records the number of turns of each conversation. */
    public final Histogram turns = new Histogram(DIGITS);

    /** When each request would be sent, if every reply took as long as it was recorded to. Empty for a dataset. */
    public final ArrivalCounts arrivals = new ArrivalCounts();

    public final List<String> notes = new ArrayList<>();
    public final List<String> warnings = new ArrayList<>();
    public String format = "";
    public long totalInput;
    public long totalOutput;

    /** The time from the first request to the last, or -1 for a dataset, which has no times. */
    public long spanNanos = -1;

    /** False for a dataset, and for a trace whose sessions all start at once because it does not say when they began. */
    public boolean hasClock;

    private long reusableTokens;
    private boolean hasBlocks;

    private TrafficShape() {}

    public static TrafficShape of(TraceSpec trace) {
        TrafficShape shape = new TrafficShape();
        try (ReplayItems items = trace.open(0)) {
            for (Optional<ReplayItem> item = items.next(); item.isPresent(); item = items.next()) {
                shape.add(item.get(), trace.selection());
            }
            shape.format = items.format();
            shape.hasClock = items.hasClock();
            if (!shape.hasClock) {
                shape.notes.add(
                        "The trace does not say when its sessions began, so its rate is that of starting them all at once.");
            }
            shape.warnings.addAll(items.warnings());
            Stream.of(items.busiest(), items.leftOut())
                    .flatMap(Optional::stream)
                    .forEach(shape.notes::add);
        }
        return shape;
    }

    private void add(ReplayItem item, TraceSelection selection) {
        long[] sent = new long[item.steps().size()];
        for (int i = 0; i < sent.length; i++) {
            ReplayItem.Step step = item.steps().get(i);
            long since = 0;
            for (int earlier : step.waitsFromSend() ? step.after().subList(0, 1) : step.after()) {
                long reply = step.waitsFromSend()
                        ? 0
                        : item.steps().get(earlier).row().replyNanos();
                since = Math.max(since, sent[earlier] + selection.replayed(reply));
            }
            sent[i] = Math.max(0, item.dueNanos()) + since + step.waitNanos();
            arrivals.add(sent[i]);
            spanNanos = Math.max(spanNanos, sent[i]);
            add(step.row().inputTokens(), step.row().outputTokens(), step.reusableTokens(), step.blockTokens());
        }
        if (item.isSession()) {
            turns.recordValue(sent.length);
        }
    }

    /**
     * Measures conversations as they would be sent with all of their turns, if the live replies had the recorded
     * lengths.
     */
    public static TrafficShape of(String format, Iterator<Conversation> conversations) {
        TrafficShape shape = new TrafficShape();
        shape.format = format;
        conversations.forEachRemaining(conversation -> {
            long history = conversation.opening().tokens();
            for (int i = 0; i < conversation.turns().size(); i++) {
                Conversation.Turn turn = conversation.turns().get(i);
                long input = history + turn.said().tokens();
                shape.add(input, turn.outputTokens(), i == 0 ? turn.repeatedTokens() : history, input);
                history = input + turn.outputTokens();
            }
            shape.turns.recordValue(conversation.turns().size());
        });
        return shape;
    }

    private void add(long input, int output, long reusable, long inBlocks) {
        inputTokens.recordValue(input);
        outputTokens.recordValue(output);
        totalInput += input;
        totalOutput += output;
        reusableTokens += Math.min(reusable, input);
        hasBlocks |= inBlocks > 0;
    }

    public long requests() {
        return inputTokens.getTotalCount();
    }

    /**
     * Returns the share of the input tokens that an unbounded prefix cache would hit, or empty if nothing says which
     * prompts share a prefix.
     */
    public OptionalDouble idealHitRate() {
        return hasBlocks ? OptionalDouble.of(reusableTokens / (double) totalInput) : OptionalDouble.empty();
    }
}
