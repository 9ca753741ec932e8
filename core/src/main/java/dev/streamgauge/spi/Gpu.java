package dev.streamgauge.spi;

import dev.streamgauge.internal.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds one sample of one GPU, as a {@link GpuReader} reports it. A number that the management tool did not give is
 * NaN, and a name that it did not give is empty.
 *
 * @param index the tool's own number, which need not be the engine's
 * @param uuid as the platform's device masks spell it
 * @param pciAddress such as {@code 0000:05:00.0}
 * @param name the card's model
 * @param totalMib the size of its memory
 * @param usedMib how much of its memory is in use
 * @param busyPercent its utilization, from 0 to 100
 * @param watts the power that it draws
 */
public record Gpu(
        int index,
        String uuid,
        String pciAddress,
        String name,
        double totalMib,
        double usedMib,
        double busyPercent,
        double watts) {
    /** Returns a key that identifies this GPU from one sample to the next. */
    public String identity() {
        return pciAddress + "/" + uuid + (pciAddress.isEmpty() && uuid.isEmpty() ? index : "");
    }

    /** The number at the start of a cell such as "627.40 W"; NaN for "[N/A]" and the like. */
    public static double figure(@Nullable Object cell) {
        Matcher number = Pattern.compile("\\s*(\\d+(\\.\\d+)?([eE]\\d+)?)\\s*[A-Za-z%]*\\s*")
                .matcher(String.valueOf(cell));
        return number.matches() ? Double.parseDouble(number.group(1)) : Double.NaN;
    }

    @Override
    public String toString() {
        return (name.isEmpty() ? "GPU " + index : name)
                + (pciAddress.isEmpty() ? "" : " at " + pciAddress)
                + (Double.isNaN(totalMib) ? "" : ", " + Text.count(Math.round(totalMib)) + " MiB");
    }
}
