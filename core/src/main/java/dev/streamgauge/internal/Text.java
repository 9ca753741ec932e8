package dev.streamgauge.internal;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Formats numbers, times and text from other programs for messages. The output is the same in every locale. */
public final class Text {
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\s]+");

    private Text() {}

    public static String count(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** Returns a count with its noun, such as "1 request" or "2 requests". */
    public static String count(long value, String noun) {
        return count(value) + " " + noun + (value == 1 ? "" : "s");
    }

    /** Rounds half-even from the exact binary value, as Python does. */
    public static String decimals(double value, int places) {
        return new BigDecimal(value).setScale(places, RoundingMode.HALF_EVEN).toPlainString();
    }

    /** Formats a value with two decimals, or with three significant digits if it is below 1. */
    public static String figure(double value) {
        return decimals(value, placesOf(value));
    }

    /**
     * Formats a mean and its error, both rounded to the error's second significant digit. The mean keeps at least two
     * significant digits of its own.
     */
    public static String withError(double mean, double error) {
        int places = placesOf(mean, error);
        return decimals(mean, places) + " +/- " + decimals(error, Math.min(places, placesOfTwoDigits(error)));
    }

    /** Formats a mean as {@link #withError} does, but without the error. An error that is NaN leaves it as any other figure. */
    public static String rounded(double mean, double error) {
        return Double.isNaN(error) ? figure(mean) : decimals(mean, placesOf(mean, error));
    }

    private static int placesOf(double mean, double error) {
        return Math.min(
                placesOf(mean),
                Math.max(placesOfTwoDigits(error), mean == 0 ? Integer.MIN_VALUE : placesOfTwoDigits(mean)));
    }

    private static int placesOf(double value) {
        return Math.abs(value) >= 1 || value == 0 ? 2 : Math.min(6, placesOfTwoDigits(value) + 1);
    }

    private static int placesOfTwoDigits(double value) {
        return value == 0 ? 6 : 1 - (int) Math.floor(Math.log10(Math.abs(value)));
    }

    /** Formats a fraction as a signed percentage, such as -1.3%. */
    public static String change(double share) {
        String percent = decimals(100 * share, 1) + "%";
        return percent.startsWith("-") ? percent : "+" + percent;
    }

    /** Formats a value in its shortest form with no exponent, such as 99 or 99.9. */
    public static String plain(double value) {
        return Double.isInfinite(value)
                ? "inf"
                : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    public static String percent(double share) {
        return decimals(share * 100, share < 0.1 ? 1 : 0) + "%";
    }

    public static String time(long nanos) {
        return nanos >= 1_000_000_000 ? decimals(nanos / 1e9, 1) + " s" : decimals(nanos / 1e6, 1) + " ms";
    }

    public static <T> String join(String separator, Collection<T> items, Function<? super T, String> words) {
        return items.stream().map(words).collect(Collectors.joining(separator));
    }

    /** Returns the text as one line with no control characters, so that a server's text cannot control a terminal. */
    public static String oneLine(String text, int maxLength) {
        String line = CONTROLS.matcher(text).replaceAll(" ").strip();
        return line.length() <= maxLength ? line : line.substring(0, maxLength) + "...";
    }

    /** Returns the first group of each match. */
    public static List<String> found(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    public static String firstLine(String text) {
        return text.lines().findFirst().orElse("");
    }

    /** Returns why something failed. The result is never blank. */
    public static String reason(Throwable error) {
        if (error instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (error instanceof FileAlreadyExistsException exists) {
            return exists.getFile() + " is a file, not a folder";
        }
        String message = error.getMessage();
        if (message == null || message.isBlank()) {
            return error.getCause() == null ? error.getClass().getSimpleName() : reason(error.getCause());
        }
        return message;
    }

    /** Formats the time since a run began, such as "45 s" or "0:12:05". */
    public static String clock(long nanos) {
        long seconds = Math.round(nanos / 1e9);
        return seconds < 120
                ? plain(Math.rint(nanos / 1e8) / 10) + " s"
                : String.format(Locale.ROOT, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
}
