package dev.streamgauge.toolkit.kernel;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.toolkit.kernel.internal.KernelData;
import dev.streamgauge.toolkit.kernel.internal.KernelFiles;
import dev.streamgauge.toolkit.kernel.internal.KernelPages;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Lists the kernels that ran on one GPU with their total times, longest first. It can be loaded from the output of any
 * supported profiler. Immutable.
 */
public final class KernelTable extends SpecHolder<KernelData> {

    /** Sums all launches of the kernel with one name. Streamgauge implements this interface. */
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

        /**
         * Its share of the GPU's time, from 0 to 1. If the source lists only some kernels, the shares add up to less
         * than 1.
         */
        double share();
    }

    private KernelTable(KernelData data) {
        super(data);
    }

    /**
     * Reads a torch trace, the torch profiler's text tables, rocprofv3's kernel stats or trace, or a folder of them. Files
     * are streamed, and may be compressed. Each rank, device and pasted table gives a table of its own; none are summed.
     *
     * @throws IOException naming the file and the line, or if it holds nothing from a profiler
     */
    public static List<KernelTable> load(Path fileOrFolder) throws IOException {
        return KernelFiles.load(fileOrFolder).stream().map(KernelTable::new).toList();
    }

    /** The file and the device, or the line of text above a pasted table. */
    public String name() {
        return spec().name();
    }

    /** Empty if the profile has no GPU kernel, which is then a finding. */
    public List<Kernel> kernels() {
        return List.copyOf(spec().kernels());
    }

    /** Finds a kernel by its exact name. */
    public Optional<Kernel> kernel(String kernelName) {
        return spec().kernel(kernelName).map(Kernel.class::cast);
    }

    /** The total time of all kernels. Kernels that ran at the same time each count in full. */
    public Duration total() {
        return spec().total();
    }

    /** The total number of launches of all kernels. */
    public long calls() {
        return spec().calls();
    }

    /** What the reader found that bears on these figures. */
    public List<Finding> findings() {
        return spec().findings();
    }

    /**
     * Joins the kernels whose names hold a match into one, so that one kernel can be set against the several that it
     * replaces. Earlier groups stay.
     */
    public KernelTable group(String groupName, String regex) {
        return new KernelTable(spec().group(groupName, regex));
    }

    /** A text table of the kernels whose time changed most, in which this is B and the baseline is A. */
    public String differenceFrom(KernelTable baseline) {
        return Format.TEXT.write(
                KernelPages.difference(List.of(baseline.spec()), List.of(spec()), KernelPages.DEFAULT_ROWS));
    }

    @Override
    public String toString() {
        return Format.TEXT.write(KernelPages.of(List.of(spec()), KernelPages.DEFAULT_ROWS));
    }
}
