package dev.streamgauge.toolkit.kernel;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.kernel.internal.KernelPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The kernels of one GPU, from any profiler, longest first. Immutable. */
public final class KernelTable {
    private final String name;
    private final List<Kernel> kernels;
    private final List<Finding> findings;
    private final Map<String, Kernel> byName;

    /** One name's launches together. Streamgauge implements this. */
    public interface Kernel {
        /** As the profiler gave it. */
        String name();

        /** How often it was launched. */
        long calls();

        /** Its time over all calls. */
        Duration total();

        /** Its time for one call. */
        default Duration mean() {
            return total().dividedBy(Math.max(1, calls()));
        }

        /** Of the GPU's time, from 0 to 1. Where the source lists only some kernels, the shares add up to less than 1. */
        double share();
    }

    record Row(String name, long calls, Duration total, double share, boolean isGroup) implements Kernel {
        static Row sum(String name, Kernel first, Kernel second) {
            return new Row(
                    name,
                    first.calls() + second.calls(),
                    first.total().plus(second.total()),
                    first.share() + second.share(),
                    true);
        }

        @Override
        public String toString() {
            return name + ": " + Text.count(calls, "call") + ", " + Text.time(total.toNanos()) + ", "
                    + Text.percent(share);
        }
    }

    KernelTable(String name, Collection<? extends Kernel> kernels, List<Finding> findings) {
        this.name = name;
        this.kernels = kernels.stream()
                .<Kernel>map(kernel -> kernel)
                .sorted(Comparator.comparing(Kernel::total).reversed().thenComparing(Kernel::name))
                .toList();
        this.findings = List.copyOf(findings);
        this.byName = this.kernels.stream().collect(Collectors.toMap(Kernel::name, kernel -> kernel));
    }

    /**
     * Reads a torch trace, the torch profiler's text tables, rocprofv3's kernel stats or trace, or a folder of them. Files
     * are streamed, and may be compressed. Each rank, device and pasted table gives a table of its own; none are summed.
     *
     * @throws IOException naming the file and the line, or if it holds nothing from a profiler
     */
    public static List<KernelTable> load(Path fileOrFolder) throws IOException {
        List<KernelTable> tables = KernelFiles.read(fileOrFolder);
        if (tables.isEmpty()) {
            throw new IOException(
                    fileOrFolder + (Files.isDirectory(fileOrFolder) ? "" : ", line 1")
                            + ": no profile was found; expected a torch trace, the torch profiler's table, or rocprofv3's kernel_stats.csv or kernel_trace.csv");
        }
        return tables;
    }

    /** The file and the device, or the line of text above a pasted table. */
    public String name() {
        return name;
    }

    /** Empty if the profile has no GPU kernel, which is then a finding. */
    public List<Kernel> kernels() {
        return kernels;
    }

    /** By its exact name. */
    public Optional<Kernel> kernel(String kernelName) {
        return Optional.ofNullable(byName.get(kernelName));
    }

    /** Kernels that ran at the same time each count in full. */
    public Duration total() {
        return kernels.stream().map(Kernel::total).reduce(Duration.ZERO, Duration::plus);
    }

    /** The total over all kernels. */
    public long calls() {
        return kernels.stream().mapToLong(Kernel::calls).sum();
    }

    /** What the reader found that bears on these figures. */
    public List<Finding> findings() {
        return findings;
    }

    /**
     * Joins the kernels whose names hold a match into one, so that one kernel can be set against the several that it
     * replaces. Earlier groups stay.
     */
    public KernelTable group(String groupName, String regex) {
        Pattern pattern = Flags.pattern("the group " + groupName, regex);
        Map<String, Kernel> grouped = new LinkedHashMap<>();
        for (Kernel kernel : kernels) {
            boolean joins =
                    !((Row) kernel).isGroup() && pattern.matcher(kernel.name()).find();
            String key = joins ? groupName : kernel.name();
            grouped.merge(
                    key,
                    joins ? new Row(key, kernel.calls(), kernel.total(), kernel.share(), true) : kernel,
                    (first, second) -> Row.sum(key, first, second));
        }
        return new KernelTable(name, grouped.values(), findings);
    }

    /** A text table of the kernels whose time changed most, in which this is B and the baseline is A. */
    public String differenceFrom(KernelTable baseline) {
        return KernelPages.difference(List.of(baseline), List.of(this), KernelPages.USUAL_ROWS)
                .render("text");
    }

    @Override
    public String toString() {
        return KernelPages.of(List.of(this), KernelPages.USUAL_ROWS).render("text");
    }
}
