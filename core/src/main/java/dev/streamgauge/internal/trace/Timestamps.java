package dev.streamgauge.internal.trace;

import dev.streamgauge.internal.Text;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses dates with times, as traces and spreadsheets write them. A trace has millions in one unknown format, and
 * trying formats with {@code DateTimeFormatter} would take over a minute.
 */
final class Timestamps {
    static final long UNREADABLE = Long.MIN_VALUE;

    private static final Pattern YEAR_FIRST = Pattern.compile("(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)");
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4}|\\d\\d)");
    private static final Pattern NAMED_MONTH =
            Pattern.compile("(?:(\\d\\d?)[- ])?([a-z]{3})[a-z]*\\.?[- ](?:(\\d\\d?),? )?(\\d{4}|\\d\\d)");
    private static final Pattern SUFFIX = Pattern.compile("([ap]m)? ?(?:z|utc|gmt)?(?:([-+]\\d\\d):?(\\d\\d)?)?");
    private static final long SECOND = 1_000_000_000;

    private final boolean dayFirst;
    private String lastDate = "";
    private long lastDay = UNREADABLE;
    private String lastSuffix = "";
    private String halfOfDay = "";
    private long offsetSeconds;

    /** {@code dayFirst} says how to read 01/02/2024. */
    Timestamps(boolean dayFirst) {
        this.dayFirst = dayFirst;
    }

    /** Names a unit of time for the description of a trace's format. */
    static String unitName(long unitNanos) {
        if (unitNanos == SECOND) {
            return "seconds";
        }
        return unitNanos == SECOND / 1000 ? "milliseconds" : "units of " + Text.plain(unitNanos / 1e9) + " s";
    }

    /** Returns the three numbers of a timestamp's date if its day and month could be in either order. */
    static Optional<List<Integer>> unorderedDate(String text) {
        Matcher date = YEAR_LAST.matcher(text);
        return date.lookingAt() && !date.group(2).equals(".")
                ? Optional.of(List.of(
                        Integer.valueOf(date.group(1)), Integer.valueOf(date.group(3)), Integer.valueOf(date.group(4))))
                : Optional.empty();
    }

    /** Returns the nanoseconds since 1970, or {@link #UNREADABLE}. The time is in UTC unless the text has an offset. */
    long nanosOf(String text) {
        int colon = text.indexOf(':');
        if (colon < 0 || !isDigit(text, colon - 1) || !isDigit(text, colon + 1) || !isDigit(text, colon + 2)) {
            return UNREADABLE;
        }
        int clock = isDigit(text, colon - 2) ? colon - 2 : colon - 1;
        if (clock != lastDate.length() || !text.startsWith(lastDate)) {
            lastDate = text.substring(0, clock);
            lastDay = dayOf(lastDate.toLowerCase(Locale.ROOT).replaceFirst("(t|,? +)$", ""));
        }
        int hour = Integer.parseInt(text, clock, colon, 10);
        int minute = Integer.parseInt(text, colon + 1, colon + 3, 10);
        int at = colon + 3;
        long nanos = 0;
        if (text.startsWith(":", at) && isDigit(text, at + 1) && isDigit(text, at + 2)) {
            nanos = Integer.parseInt(text, at + 1, at + 3, 10) * SECOND;
            at += 3;
            if (text.startsWith(".", at) || text.startsWith(",", at)) {
                for (long place = SECOND / 10; isDigit(text, ++at); place /= 10) {
                    nanos += place * (text.charAt(at) - '0');
                }
            }
        }
        if (lastDay == UNREADABLE || hour > 23 || minute > 59 || nanos >= 61 * SECOND || !readSuffix(text, at)) {
            return UNREADABLE;
        }
        if (!halfOfDay.isEmpty()) {
            hour = hour % 12 + (halfOfDay.equals("pm") ? 12 : 0);
        }
        return (lastDay * 86_400 + hour * 3600L + minute * 60L - offsetSeconds) * SECOND + nanos;
    }

    private boolean readSuffix(String text, int from) {
        if (text.length() - from == lastSuffix.length() && text.endsWith(lastSuffix)) {
            return true;
        }
        Matcher suffix =
                SUFFIX.matcher(text.substring(from).replaceFirst("^\\h+", "").toLowerCase(Locale.ROOT));
        if (!suffix.matches()) {
            return false;
        }
        lastSuffix = text.substring(from);
        halfOfDay = Objects.requireNonNullElse(suffix.group(1), "");
        String hours = Objects.requireNonNullElse(suffix.group(2), "+00");
        long minutes = suffix.group(3) == null ? 0 : Long.parseLong(suffix.group(3));
        offsetSeconds = 3600 * Long.parseLong(hours) + (hours.startsWith("-") ? -60 : 60) * minutes;
        return true;
    }

    private long dayOf(String date) {
        Matcher parts = YEAR_FIRST.matcher(date);
        if (parts.matches()) {
            return day(parts.group(1), Integer.parseInt(parts.group(2)), parts.group(3));
        }
        if (parts.usePattern(YEAR_LAST).matches()) {
            boolean isDayFirst = dayFirst || parts.group(2).equals(".");
            return day(
                    parts.group(4), Integer.parseInt(parts.group(isDayFirst ? 3 : 1)), parts.group(isDayFirst ? 1 : 3));
        }
        if (parts.usePattern(NAMED_MONTH).matches() && (parts.group(1) == null) != (parts.group(3) == null)) {
            int month = List.of("jan feb mar apr may jun jul aug sep oct nov dec".split(" "))
                            .indexOf(parts.group(2))
                    + 1;
            return day(parts.group(4), month, Objects.requireNonNullElse(parts.group(1), parts.group(3)));
        }
        return UNREADABLE;
    }

    private static long day(String year, int month, String day) {
        int fullYear = Integer.parseInt(year) + (year.length() == 2 ? 2000 : 0);
        try {
            return fullYear < 1970 || fullYear > 2100
                    ? UNREADABLE
                    : LocalDate.of(fullYear, month, Integer.parseInt(day)).toEpochDay();
        } catch (DateTimeException noSuchDay) {
            return UNREADABLE;
        }
    }

    private static boolean isDigit(String text, int at) {
        return at >= 0 && at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
    }
}
