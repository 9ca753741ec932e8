package dev.streamgauge.internal.samples;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Holds what was measured between two instants, which may be one second or a whole run. Windows with the same origin
 * merge by their samples, so a run has the same figures however it was divided among seconds, event loops or machines.
 * A window can also be narrowed to a part of a mix, a time range or matching requests, be reduced to totals and a
 * sample of its rows, and have its estimated output lengths replaced by counts.
 *
 * @param rows the requests that ended in it, in the workload's order, or those of them that {@code rowSampling} keeps
 * @param parts the windows of a mix's parts, by name. They hold only what rows do not: the gaps, the tokens of each
 *     second, and any totals
 * @param totals the totals of all requests if rows have been sampled; otherwise null, and also null for a filtered
 *     window
 */
public record Window(
        long fromNanos,
        long toNanos,
        List<RequestRow> rows,
        Samples itl,
        PerSecond outputTokens,
        Map<String, Window> parts,
        RowSampling rowSampling,
        @Nullable Totals totals) {
    private static final Comparator<RequestRow> IN_ORDER = Comparator.<RequestRow, String>comparing(row -> row.part)
            .thenComparingInt(row -> row.index)
            .thenComparingInt(row -> row.turn);

    public static final Window EMPTY = merge(List.of());

    /** Makes a window that keeps every row. */
    public Window(long from, long to, List<RequestRow> rows, Samples itl, PerSecond tokens, Map<String, Window> parts) {
        this(from, to, rows, itl, tokens, parts, RowSampling.NONE, null);
    }

    public static Window merge(List<Window> given) {
        boolean hasTotals = given.stream().anyMatch(window -> window.totals != null);
        List<Window> all = hasTotals ? given.stream().map(Window::withTotals).toList() : given;
        RowSampling sampling = all.stream().map(Window::rowSampling).reduce(RowSampling.NONE, RowSampling::with);
        List<RequestRow> rows = new ArrayList<>();
        all.forEach(window -> rows.addAll(window.rows));
        rows.removeIf(row -> !sampling.keeps(row));
        rows.sort(IN_ORDER);
        Map<String, Window> byName = new TreeMap<>();
        all.forEach(each -> each.parts.forEach((name, own) -> byName.merge(name, own, (a, b) -> merge(List.of(a, b)))));
        return new Window(
                all.stream().mapToLong(Window::fromNanos).min().orElse(0),
                all.stream().mapToLong(Window::toNanos).max().orElse(0),
                Collections.unmodifiableList(rows),
                Samples.merge("ITL", all.stream().map(Window::itl).toList()),
                PerSecond.merge(all.stream().map(Window::outputTokens).toList()),
                byName,
                sampling,
                hasTotals
                        ? Totals.merge(all.stream()
                                .map(window -> requireNonNull(window.totals))
                                .toList())
                        : null);
    }

    private Window withTotals() {
        if (totals != null) {
            return this;
        }
        Map<String, Window> byName = new TreeMap<>(parts);
        byName.replaceAll((name, own) -> {
            Totals ofPart =
                    Totals.of(rows.stream().filter(row -> row.part.equals(name)).toList());
            return new Window(0, 0, List.of(), own.itl, own.outputTokens, Map.of(), RowSampling.NONE, ofPart);
        });
        return new Window(fromNanos, toNanos, rows, itl, outputTokens, byName, rowSampling, Totals.of(rows));
    }

    /** Keeps the totals of all rows, and a sample of at most about {@code maxRows} rows of each outcome. */
    Window sampledTo(int maxRows) {
        Window whole = withTotals();
        RowSampling sparser = rowSampling.limitedTo(maxRows, rows);
        List<RequestRow> kept = rows.stream().filter(sparser::keeps).toList();
        return new Window(fromNanos, toNanos, kept, itl, outputTokens, whole.parts, sparser, whole.totals);
    }

    public long durationNanos() {
        return toNanos - fromNanos;
    }

    /** Returns when the last request ended, or 0 if there is none. */
    public long lastEndNanos() {
        return rows.stream().mapToLong(row -> row.endNanos).max().orElse(0);
    }

    /** Sums a count over all requests, weighting each row by the number of requests that it stands for. */
    public long sum(ToLongFunction<RequestRow> count) {
        long sum = 0;
        for (RequestRow row : rows) {
            sum += rowSampling.weightOf(row) * count.applyAsLong(row);
        }
        return sum;
    }

    public long count(Predicate<RequestRow> isCounted) {
        return sum(row -> isCounted.test(row) ? 1 : 0);
    }

    /** Returns the same samples with another start and end, over which throughputs are then taken. */
    public Window spanning(long from, long to) {
        return new Window(from, to, rows, itl, outputTokens, parts, rowSampling, totals);
    }

    /** Returns this window with the other's histograms of the same gaps, which may be more precise. */
    public Window withGapsOf(Window other) {
        Map<String, Window> byName = new TreeMap<>(parts);
        byName.replaceAll((name, own) -> own.withGapsOf(other.parts.getOrDefault(name, own)));
        return new Window(fromNanos, toNanos, rows, other.itl, outputTokens, byName, rowSampling, totals);
    }

    /** Returns the window of one part of a mix, which ends when that part's last request ended. */
    public Window ofPart(String name) {
        Window own = requireNonNull(parts.get(name));
        List<RequestRow> sent =
                rows.stream().filter(row -> row.part.equals(name)).toList();
        long lastEnd = sent.stream().mapToLong(row -> row.endNanos).max().orElse(toNanos);
        return new Window(fromNanos, lastEnd, sent, own.itl, own.outputTokens, Map.of(), rowSampling, own.totals);
    }

    /**
     * Returns a window of the matching requests. It has no gaps, because rows do not keep them, and each reply's tokens
     * are spread evenly over the reply's time.
     */
    public Window where(Predicate<RequestRow> isWanted) {
        List<RequestRow> sent = rows.stream().filter(isWanted).toList();
        PerSecond.Counter tokens = new PerSecond.Counter();
        for (RequestRow row : sent.stream().filter(RequestRow::isSuccessful).toList()) {
            long weight = rowSampling.successes();
            if (row.tokenEvents == 0) {
                tokens.add(PerSecond.secondOf(row.endNanos), weight * row.outputTokens);
            } else {
                tokens.spread(row.outputBeganNanos(), row.lastTokenNanos, weight * row.outputTokens);
            }
        }
        return new Window(fromNanos, toNanos, sent, EMPTY.itl, tokens.counted(), Map.of(), rowSampling, null);
    }

    /**
     * Returns a window of the requests that began in the range, however late they ended, and of the tokens that arrived
     * in the range. It has no gaps.
     */
    public Window during(TimeRange range) {
        List<RequestRow> begun = rows.stream().filter(range::contains).toList();
        PerSecond tokens = outputTokens.between(
                PerSecond.secondOf(range.fromNanos()), PerSecond.secondOf(range.toNanos() - 1) + 1);
        return new Window(range.fromNanos(), range.toNanos(), begun, EMPTY.itl, tokens, Map.of(), rowSampling, null);
    }

    /**
     * Replaces output lengths that were estimated as one token an event with these counts, in the rows and in the
     * timeline. The rows must have kept their gaps.
     */
    public Window recounted(Map<RequestRow, Integer> counts) {
        if (counts.isEmpty()) {
            return this;
        }
        Map<String, Window> byName = new TreeMap<>(parts);
        byName.replaceAll(
                (name, own) -> new Window(0, 0, List.of(), own.itl, own.tokensWith(counts, name::equals), Map.of()));
        PerSecond tokens = tokensWith(counts, part -> true);
        counts.forEach((row, count) -> row.outputTokens = count);
        return new Window(fromNanos, toNanos, rows, itl, tokens, byName);
    }

    private PerSecond tokensWith(Map<RequestRow, Integer> counts, Predicate<String> isOwnPart) {
        PerSecond.Counter tokens = new PerSecond.Counter();
        tokens.addAll(outputTokens);
        counts.forEach((row, count) -> {
            long[] gapNanos = requireNonNull(row.gapNanos);
            long nanos = row.tokenEvents == 0 ? row.endNanos : row.firstTokenNanos;
            long events = isOwnPart.test(row.part) ? row.outputTokens : 0;
            for (int i = 0; i < events; i++) {
                // Each event gets an even share of the count, and has already been counted as one token.
                long share = (i + 1L) * count / events - (long) i * count / events;
                tokens.add(PerSecond.secondOf(nanos), share - 1);
                nanos += i < gapNanos.length ? gapNanos[i] : 0;
            }
        });
        return tokens.counted();
    }
}
