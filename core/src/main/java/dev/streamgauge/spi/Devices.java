package dev.streamgauge.spi;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Selects GPUs by number for a {@link GpuPlatform}. It also computes device masks, which are the comma-separated lists
 * in variables such as {@code CUDA_VISIBLE_DEVICES}.
 */
public final class Devices {
    /** Whatever is already visible. */
    public static final Devices ALL = new Devices(List.of());

    private final List<Integer> numbers;

    private Devices(List<Integer> numbers) {
        this.numbers = numbers;
    }

    /** One or more different numbers from 0. */
    public static Devices of(int... numbers) {
        List<Integer> chosen = Arrays.stream(numbers).boxed().toList();
        boolean distinct = Set.copyOf(chosen).size() == chosen.size();
        boolean valid = !chosen.isEmpty() && distinct && Collections.min(chosen) >= 0;
        return new Devices(Checks.require(valid, "devices", chosen, "one or more different numbers from 0"));
    }

    /** In the order in which they were chosen; empty for {@link #ALL}. */
    public List<Integer> numbers() {
        return numbers;
    }

    /** Whether no cards were chosen, so that the server gets whatever is visible. */
    public boolean isAll() {
        return numbers.isEmpty();
    }

    /** The numbers, with commas between them. */
    public String mask() {
        return Text.join(",", numbers, String::valueOf);
    }

    /** Returns the mask that selects every GPU of an allocation. Those GPUs are renumbered from 0. */
    public static String allOf(String allocation) {
        return new Devices(
                        IntStream.range(0, entries(allocation).size()).boxed().toList())
                .mask();
    }

    /**
     * The chosen entries of a mask that is already set, such as a scheduler's allocation.
     *
     * @throws NoSuchElementException if the mask has too few. The launch then fails as one that lacks its GPUs.
     */
    public String within(String variable, String allocation) {
        List<String> entries = entries(allocation);
        if (Collections.max(numbers) >= entries.size()) {
            throw new NoSuchElementException(
                    "devices is " + numbers + ", but " + variable + "=" + allocation + " allows "
                            + Text.count(entries.size(), "GPU")
                            + ", which are numbered from 0. Choose among those, or unset it");
        }
        return Text.join(",", numbers, entries::get);
    }

    /**
     * Returns the cards that a mask selects, in the mask's order. Like the GPU runtimes, this method stops at the first
     * number that matches no card.
     *
     * @throws IOException for an entry that cannot be matched, such as a MIG slice
     */
    public static List<Gpu> masked(List<Gpu> cards, Optional<String> mask) throws IOException {
        if (mask.isEmpty()) {
            return cards;
        }
        List<Gpu> left = new ArrayList<>();
        for (String entry : entries(mask.get())) {
            if (!entry.matches("-?\\d{1,6}")) {
                String uuid = entry.toLowerCase(Locale.ROOT);
                left.add(cards.stream()
                        .filter(card -> card.uuid().toLowerCase(Locale.ROOT).startsWith(uuid))
                        .findFirst()
                        .orElseThrow(
                                () -> new IOException("the device " + entry + " matches no card that the tool lists")));
            } else if (Integer.parseInt(entry) >= 0 && Integer.parseInt(entry) < cards.size()) {
                left.add(cards.get(Integer.parseInt(entry)));
            } else {
                break;
            }
        }
        return left;
    }

    private static List<String> entries(String mask) {
        return Arrays.stream(mask.split(",", -1))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Devices that && numbers.equals(that.numbers);
    }

    @Override
    public int hashCode() {
        return numbers.hashCode();
    }

    @Override
    public String toString() {
        return isAll() ? "all visible devices" : "devices " + mask();
    }
}
