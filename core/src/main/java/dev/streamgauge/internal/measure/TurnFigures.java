package dev.streamgauge.internal.measure;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.RowSampling;
import dev.streamgauge.internal.samples.Totals;
import dev.streamgauge.internal.samples.Window;
import java.util.Collection;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Computes a run's figures on conversations and on prefix cache hits from its rows, for its scores and its table. */
record TurnFigures(List<RequestRow> rows, int weight, boolean cutsConversations, int countedPeak) {

    /**
     * @param cutsConversations whether the window is a single turn or a time range, and so holds no whole conversations
     * @param isSharded whether several clients sent the load
     */
    static TurnFigures of(Window window, boolean cutsConversations, boolean isSharded) {
        RowSampling uniform = window.rowSampling().uniform();
        List<RequestRow> whole = uniform.equals(window.rowSampling())
                ? window.rows()
                : window.rows().stream().filter(uniform::keeps).toList();
        // Each client counts each part by itself, and peaks that may have come at different times cannot be added.
        Totals totals = window.totals();
        boolean isCounted = totals != null
                && !isSharded
                && whole.stream()
                                .filter(row -> row.turns > 0)
                                .map(row -> row.part)
                                .distinct()
                                .count()
                        == 1;
        return new TurnFigures(
                whole,
                uniform.successes(),
                cutsConversations,
                totals != null && isCounted ? totals.peakConversations() : 0);
    }

    long started() {
        return (long) weight * conversations().size();
    }

    long completed() {
        return weight * conversationNanos().count();
    }

    /** Returns the turns that were sent, grouped by conversation. */
    Collection<List<RequestRow>> conversations() {
        return rows.stream()
                .filter(row -> row.turns > 0 && !cutsConversations)
                .collect(Copies.groupedBy(row -> List.of(row.part, row.index)))
                .values();
    }

    /** Returns the duration of each conversation whose every turn succeeded. */
    LongStream conversationNanos() {
        return durationsOf(conversations().stream());
    }

    /** Returns those durations without the conversations in which a turn is left out of the latencies. */
    LongStream timedConversationNanos() {
        return durationsOf(timedConversations());
    }

    Stream<List<RequestRow>> timedConversations() {
        return conversations().stream().filter(turns -> turns.stream().noneMatch(row -> row.isLeftOutOfLatencies));
    }

    private static LongStream durationsOf(Stream<List<RequestRow>> conversations) {
        return conversations
                .filter(turns ->
                        turns.size() == turns.get(0).turns && turns.stream().allMatch(RequestRow::isSuccessful))
                .mapToLong(turns ->
                        turns.stream().mapToLong(row -> row.endNanos).max().orElseThrow() - turns.get(0).sentNanos);
    }

    /**
     * Returns the most conversations that were active at one instant. Sampled rows cannot show that peak, so it is then
     * empty unless the run counted it.
     */
    OptionalInt peakConversations() {
        if (weight > 1) {
            return countedPeak > 0 ? OptionalInt.of(countedPeak) : OptionalInt.empty();
        }
        SortedMap<Long, Integer> changes = new TreeMap<>();
        for (List<RequestRow> turns : conversations()) {
            changes.merge(turns.get(0).sentNanos, 1, Integer::sum);
            changes.merge(turns.stream().mapToLong(row -> row.endNanos).max().orElseThrow(), -1, Integer::sum);
        }
        int active = 0;
        int peak = 0;
        for (int change : changes.values()) {
            active += change;
            peak = Math.max(peak, active);
        }
        return OptionalInt.of(peak);
    }

    long unsentTurns() {
        return weight
                * conversations().stream()
                        .mapToLong(turns -> turns.get(0).turns - turns.size())
                        .sum();
    }

    /**
     * Returns the share of the input tokens that an unbounded prefix cache would hit, or empty unless prompts were
     * meant to share prefixes.
     */
    OptionalDouble idealHitRate() {
        return share(row -> Math.min(row.reusableTokens, row.inputTokens().orElse(0)), row -> row.reusableTokens);
    }

    /**
     * Returns the share of the input tokens that the server reported as cached. It is empty if there is no ideal rate
     * or no usage had a count. A missing count is read as 0, because some servers omit it then.
     */
    OptionalDouble hitRate() {
        return idealHitRate().isEmpty()
                ? OptionalDouble.empty()
                : share(row -> row.cachedTokens, row -> row.cachedTokens);
    }

    private OptionalDouble share(ToIntFunction<RequestRow> part, ToIntFunction<RequestRow> reported) {
        long tokens = 0;
        long inputTokens = 0;
        boolean known = false;
        for (RequestRow row : rows) {
            if (row.isSuccessful()) {
                known |= reported.applyAsInt(row) != RequestRow.ABSENT;
                tokens += Math.max(0, part.applyAsInt(row));
                inputTokens += row.inputTokens().orElse(0);
            }
        }
        return known && inputTokens > 0
                ? OptionalDouble.of(Math.min(1, tokens / (double) inputTokens))
                : OptionalDouble.empty();
    }
}
