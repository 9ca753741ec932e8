package dev.streamgauge.internal.samples;

import java.util.Arrays;
import org.HdrHistogram.PackedHistogram;
import org.jspecify.annotations.Nullable;

/**
 * Records when the token events of one reply arrived, keeps the gaps between them for ITL, and spreads the reply's
 * tokens over the seconds of the run. It also decides, from the usage and the timing, whether events with no text were
 * tokens or only keep-alives. The times stay here until the reply succeeds, because a failed request adds no samples to
 * {@link LoopSamples}.
 */
public final class TokenTimes {
    private static final long SECOND = 1_000_000_000;
    private static final int MAX_LISTED_GAPS = 16_384;

    private static final int MAX_HELD_EVENTS = 1 << 16;

    /** No model makes two tokens of one reply within this time, so events that are this close arrived together. */
    public static final long MAX_GAP_IN_BURST_NANOS = 50_000;

    private final boolean keepEveryGap;
    private long[] gaps = new long[64];
    private int listedGaps;
    private @Nullable PackedHistogram olderGaps;
    private long zeroGaps;
    /** How many events came before each second, counted from the first token's. */
    private int[] eventsBefore = new int[8];

    private int seconds;
    private long secondEndsAt;
    private long first;
    private long last;
    private int events;
    private int eventsInFirstBurst;

    /**
     * From the first event with no text on, times wait here until the usage shows whether that event was a token. The
     * time of an empty event is stored as its bitwise complement.
     */
    private long[] held = new long[0];

    private int heldEvents;
    private int heldEmpty;

    /**
     * For a reply with several choices, the time of each choice's latest event, or -1. Gaps are taken within a choice.
     */
    private long[] lastOfChoice = new long[0];

    private int choices;
    private long sumOfGapsInChoices;

    public TokenTimes(boolean keepEveryGap) {
        this.keepEveryGap = keepEveryGap;
    }

    public void reset() {
        Arrays.fill(lastOfChoice, -1);
        choices = 0;
        sumOfGapsInChoices = 0;

        heldEvents = 0;
        heldEmpty = 0;
        listedGaps = 0;
        olderGaps = null;
        zeroGaps = 0;
        seconds = 0;
        secondEndsAt = 0;
        events = 0;
        eventsInFirstBurst = 0;
    }

    /** Records an event at this many nanoseconds from the run's origin. */
    public void add(long nanos) {
        if (heldEvents == 0) {
            count(nanos);
        } else {
            hold(nanos);
        }
    }

    /** Records an event of one of several choices. A reply's events are all recorded this way, or none is. */
    public void add(long nanos, int choice) {
        if (choice >= lastOfChoice.length) {
            int known = lastOfChoice.length;
            lastOfChoice = Arrays.copyOf(lastOfChoice, 2 * choice + 2);
            Arrays.fill(lastOfChoice, known, lastOfChoice.length, -1);
        }
        if (lastOfChoice[choice] < 0) {
            choices++;
        } else {
            addGap(nanos - lastOfChoice[choice]);
            sumOfGapsInChoices += nanos - lastOfChoice[choice];
        }
        lastOfChoice[choice] = nanos;
        countEvent(nanos);
    }

    /** How many choices had a token event; at least 1. */
    public int choices() {
        return Math.max(1, choices);
    }

    /** Records an event with no text, which may be a special token or only a keep-alive. */
    public void addEmpty(long nanos) {
        heldEmpty++;
        hold(~nanos);
    }

    private void hold(long time) {
        if (heldEvents == held.length) {
            held = Arrays.copyOf(held, Math.max(64, 2 * heldEvents));
        }
        held[heldEvents++] = time;
        if (heldEvents == MAX_HELD_EVENTS) {
            settle(Integer.MAX_VALUE);
        }
    }

    /**
     * Drops leading empty events that came in far less time than a token takes, since they were only keep-alives. It is
     * needed where events carry several tokens, because the usage then cannot show whether an empty event was a token.
     */
    public void dropEarlyEmptyEvents(long sentNanos, int tokens) {
        if (events > 0 || heldEvents == heldEmpty || tokens <= 1.1 * heldEvents + 1) {
            return;
        }
        long latest = held[heldEvents - 1] < 0 ? ~held[heldEvents - 1] : held[heldEvents - 1];
        int early = 0;
        while (held[early] < 0 && (~held[early] - sentNanos) * 4 < (latest - sentNanos) / tokens) {
            early++;
        }
        System.arraycopy(held, early, held, 0, heldEvents - early);
        heldEvents -= early;
        heldEmpty -= early;
    }

    /** Returns the longest of the recent gaps, or 0 if there is none. Call it after {@link #settle}. */
    public long longestGapNanos() {
        return Arrays.stream(gaps, 0, listedGaps).max().orElse(0);
    }

    /**
     * Records the held events. It drops empty events, the earliest first, for as long as there are more events than
     * this many tokens.
     */
    public void settle(int tokens) {
        int surplus = events() - tokens;
        for (int i = 0; i < heldEvents; i++) {
            if (held[i] >= 0 || surplus-- <= 0) {
                count(held[i] < 0 ? ~held[i] : held[i]);
            }
        }
        heldEvents = 0;
        heldEmpty = 0;
    }

    private void count(long nanos) {
        if (events > 0) {
            addGap(nanos - last);
        }
        countEvent(nanos);
    }

    private void addGap(long nanos) {
        if (nanos == 0 && !keepEveryGap) {
            // Events that share a read share its time.
            zeroGaps++;
            return;
        }
        if (listedGaps == gaps.length) {
            growOrSpillGaps();
        }
        gaps[listedGaps++] = nanos;
    }

    private void countEvent(long nanos) {
        if (events == 0) {
            first = nanos;
        }
        if (events == eventsInFirstBurst && nanos - first <= events * MAX_GAP_IN_BURST_NANOS) {
            eventsInFirstBurst++;
        }
        last = nanos;
        if (nanos >= secondEndsAt) {
            startSecond(nanos);
        }
        events++;
    }

    private void growOrSpillGaps() {
        if (keepEveryGap || gaps.length < MAX_LISTED_GAPS) {
            gaps = Arrays.copyOf(gaps, gaps.length * 2);
            return;
        }
        if (olderGaps == null) {
            olderGaps = GapHistogram.sparse();
        }
        for (long gap : gaps) {
            olderGaps.recordValue(GapHistogram.clamp(gap));
        }
        listedGaps = 0;
    }

    private void startSecond(long nanos) {
        int reached = (int) (nanos / SECOND - first / SECOND) + 1;
        if (reached > eventsBefore.length) {
            eventsBefore = Arrays.copyOf(eventsBefore, reached * 2);
        }
        Arrays.fill(eventsBefore, seconds, reached, events);
        seconds = reached;
        secondEndsAt = (nanos / SECOND + 1) * SECOND;
    }

    public int events() {
        return events + heldEvents;
    }

    public int eventsWithText() {
        return events() - heldEmpty;
    }

    /** Copies the event count and the token times into the row. Call it after {@link #settle}. */
    public void describe(RequestRow row) {
        row.tokenEvents = events;
        row.eventsInFirstBurst = eventsInFirstBurst;
        if (events > 0) {
            row.firstTokenNanos = first;
            row.lastTokenNanos = last;
        }
        if (choices > 1) {
            row.decodeNanos = sumOfGapsInChoices;
            row.untimedTokens = choices - 1;
        }
        row.gapNanos = keepEveryGap ? Arrays.copyOf(gaps, listedGaps) : null;
    }

    void addGapsTo(GapHistogram all) {
        if (events > 0) {
            all.add(gaps, listedGaps, zeroGaps, olderGaps, choices > 1 ? sumOfGapsInChoices : last - first);
        }
    }

    /** Spreads a reply's tokens over the seconds in proportion to their events, and hidden reasoning over the wait for its answer. */
    void spread(RequestRow row, PerSecond.Counter perSecond) {
        if (events == 0) {
            perSecond.add((int) (row.endNanos / SECOND), row.outputTokens);
            return;
        }
        if (row.hiddenReasoningTokens > 0) {
            perSecond.spread(row.sentNanos, Math.max(first, row.firstAnswerNanos), row.hiddenReasoningTokens);
        }
        long tokensSoFar = 0;
        for (int i = 0; i < seconds; i++) {
            long eventsSoFar = i + 1 < seconds ? eventsBefore[i + 1] : events;
            long tokens = eventsSoFar * (row.outputTokens - row.hiddenReasoningTokens) / events - tokensSoFar;
            perSecond.add((int) (first / SECOND) + i, tokens);
            tokensSoFar += tokens;
        }
    }
}
