package dev.streamgauge.toolkit.kernel.internal;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.kernel.KernelTable.Kernel;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds the data of a {@code KernelTable}, with one row for each kernel name. It totals the calls and the time, and
 * merges the kernels whose names match a pattern into one group. {@code byName} has the kernel with the longest total
 * time first.
 */
public record KernelData(String name, Map<String, Row> byName, List<Finding> findings) {
    public record Row(String name, long calls, Duration total, double share, boolean isGroup) implements Kernel {
        long nanos() {
            return total.toNanos();
        }

        Object asJson() {
            return Json.object()
                    .with("name", name)
                    .with("calls", calls)
                    .with("totalNanos", nanos())
                    .with("meanNanos", mean().toNanos())
                    .with("share", share);
        }

        Row plus(Row other) {
            return new Row(name, calls + other.calls, total.plus(other.total), share + other.share, true);
        }

        @Override
        public String toString() {
            return name + ": " + Text.count(calls, "call") + ", " + Text.time(total.toNanos()) + ", "
                    + Text.percent(share);
        }
    }

    /** Rows with the same name become one group. */
    static KernelData of(String name, Stream<Row> rows, List<Finding> findings) {
        Map<String, Row> longestFirst = new LinkedHashMap<>();
        rows.collect(Collectors.toMap(Row::name, row -> row, Row::plus)).values().stream()
                .sorted(Comparator.comparing(Row::total).reversed().thenComparing(Row::name))
                .forEach(row -> longestFirst.put(row.name(), row));
        return new KernelData(name, longestFirst, List.copyOf(findings));
    }

    public Collection<Row> kernels() {
        return byName.values();
    }

    public Optional<Row> kernel(String kernelName) {
        return Optional.ofNullable(byName.get(kernelName));
    }

    public Duration total() {
        return kernels().stream().map(Row::total).reduce(Duration.ZERO, Duration::plus);
    }

    public long calls() {
        return kernels().stream().mapToLong(Row::calls).sum();
    }

    public KernelData group(String groupName, String regex) {
        Pattern pattern = SettingValues.pattern("the group " + groupName, regex);
        UnaryOperator<Row> renamed =
                row -> row.isGroup() || !pattern.matcher(row.name()).find()
                        ? row
                        : new Row(groupName, row.calls(), row.total(), row.share(), true);
        return of(name, kernels().stream().map(renamed), findings);
    }

    Object asJson() {
        return Json.object()
                .with("name", name)
                .with("calls", calls())
                .with("totalNanos", total().toNanos())
                .with("kernels", kernels().stream().map(Row::asJson).toList());
    }
}
