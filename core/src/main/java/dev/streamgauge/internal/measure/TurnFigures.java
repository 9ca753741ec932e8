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

/** What a run's rows show of its conversations and of the prefix cache. */
record TurnFigures(List<RequestRow> rows, int weight, boolean cutsConversations, int countedPeak) {

    /**
     * @param cutsConversations is for a turn or a stretch by itself, which shows no conversations
     * @param isSharded whether several clients sent the load
     */
    static TurnFigures of(Window window, boolean cutsConversations, boolean isSharded) {
        RowSampling even = window.thinning().even();
        List<RequestRow> whole = even.equals(window.thinning())
                ? window.rows()
                : window.rows().stream().filter(even::keeps).toList();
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
                even.successes(),
                cutsConversations,
                totals != null && isCounted ? totals.peakConversations() : 0);
    }

    long started() {
        return (long) weight * conversations().size();
    }

    long completed() {
        return weight * conversationNanos().count();
    }

    /** Each conversation's turns that were sent. */
    Collection<List<RequestRow>> conversations() {
        return rows.stream()
                .filter(row -> row.turns > 0 && !cutsConversations)
                .collect(Copies.groupedBy(row -> List.of(row.part, row.index)))
                .values();
    }

    /** Of those whose every turn succeeded. */
    LongStream conversationNanos() {
        return conversations().stream()
                .filter(turns ->
                        turns.size() == turns.get(0).turns && turns.stream().allMatch(RequestRow::isSuccessful))
                .mapToLong(turns ->
                        turns.stream().mapToLong(row -> row.endNanos).max().orElseThrow() - turns.get(0).sentNanos);
    }

    /** The most conversations that were under way at one instant. A sample cannot show it, so it is then empty unless it was counted. */
    OptionalInt mostAtOnce() {
        if (weight > 1) {
            return countedPeak > 0 ? OptionalInt.of(countedPeak) : OptionalInt.empty();
        }
        SortedMap<Long, Integer> changes = new TreeMap<>();
        for (List<RequestRow> turns : conversations()) {
            changes.merge(turns.get(0).sentNanos, 1, Integer::sum);
            changes.merge(turns.stream().mapToLong(row -> row.endNanos).max().orElseThrow(), -1, Integer::sum);
        }
        int now = 0;
        int most = 0;
        for (int change : changes.values()) {
            now += change;
            most = Math.max(most, now);
        }
        return OptionalInt.of(most);
    }

    long unsentTurns() {
        return weight
                * conversations().stream()
                        .mapToLong(turns -> turns.get(0).turns - turns.size())
                        .sum();
    }

    /** A share of the input tokens, as the rate that was reached is. Empty unless prompts were meant to share their starts. */
    OptionalDouble idealHitRate() {
        return share(row -> Math.min(row.reusableTokens, row.inputTokens().orElse(0)), row -> row.reusableTokens);
    }

    /** Empty also if no usage reported any. Some servers leave out a count of none. */
    OptionalDouble hitRate() {
        return idealHitRate().isEmpty()
                ? OptionalDouble.empty()
                : share(row -> row.cachedTokens, row -> row.cachedTokens);
    }

    private OptionalDouble share(ToIntFunction<RequestRow> part, ToIntFunction<RequestRow> sign) {
        long parts = 0;
        long wholes = 0;
        boolean known = false;
        for (RequestRow row : rows) {
            if (row.isSuccessful()) {
                known |= sign.applyAsInt(row) != RequestRow.ABSENT;
                parts += Math.max(0, part.applyAsInt(row));
                wholes += row.inputTokens().orElse(0);
            }
        }
        return known && wholes > 0 ? OptionalDouble.of(Math.min(1, parts / (double) wholes)) : OptionalDouble.empty();
    }
}
