package dev.streamgauge.toolkit.kernel.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * Adds up the calls and time of each kernel name on one device, and works out each kernel's share. The readers of
 * profiler output use it to build a {@link KernelData}, which gets a finding if the profile has no kernels or covers
 * only part of the GPU's time.
 */
final class KernelSums {
    private static final int MAX_NAMES = 50_000;

    private final Map<String, Sum> sums = new HashMap<>();

    private static final class Sum {
        long calls;
        long nanos;
        double share;
    }

    /**
     * Adds calls of a kernel, and returns whether its name is new. {@code share} is NaN unless the source states it.
     */
    boolean add(String name, long calls, long nanos, double share) throws IOException {
        Sum sum = sums.computeIfAbsent(name, key -> new Sum());
        if (sums.size() > MAX_NAMES) {
            throw new IOException(
                    "there are more than " + Text.count(MAX_NAMES) + " different kernels, which is the limit");
        }
        boolean isNew = sum.calls == 0;
        sum.calls += calls;
        sum.nanos += nanos;
        sum.share += share;
        return isNew;
    }

    KernelData toTable(String name, List<Finding> seen) {
        List<Finding> findings = new ArrayList<>(seen);
        double nanos =
                sums.values().stream().mapToDouble(sum -> (double) sum.nanos).sum();
        double stated = sums.values().stream().mapToDouble(sum -> sum.share).sum();
        if (sums.isEmpty()) {
            String causes =
                    "the front end's profile, or the engine ran on no GPU, or did no work while it was profiled";
            findings.add(Finding.warning(Finding.Kind.PROFILED, "It has no GPU kernels. It may be " + causes + "."));
        } else if (stated < 0.95) {
            String covered = "Its rows cover " + Text.decimals(100 * stated, 1) + "% of the GPU's time";
            findings.add(Finding.note(Finding.Kind.PROFILED, covered + ", and the rest is not listed."));
        }
        Stream<KernelData.Row> rows = sums.entrySet().stream().map(each -> {
            Sum sum = each.getValue();
            double share = Double.isNaN(stated) ? (double) sum.nanos / Math.max(1, nanos) : sum.share;
            return new KernelData.Row(each.getKey(), sum.calls, Duration.ofNanos(sum.nanos), share, false);
        });
        return KernelData.of(name, rows, findings);
    }

    /** Returns one table for each device, or a single empty table if there are no devices. */
    static List<KernelData> byDevice(String source, SortedMap<String, KernelSums> devices) {
        List<KernelData> tables = new ArrayList<>();
        devices.forEach((device, sums) ->
                tables.add(sums.toTable(source + (devices.size() > 1 ? ", device " + device : ""), List.of())));
        return tables.isEmpty() ? List.of(new KernelSums().toTable(source, List.of())) : tables;
    }
}
