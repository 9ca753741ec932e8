package dev.streamgauge.internal.setting;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Reads numbers, times, shares and pairs as people type them in flags and recipes, with errors that name the setting. */
public final class SettingValues {
    private static final Pattern NUMBER_AND_UNIT = Pattern.compile("(.*[\\d.])\\s*([A-Za-zµ%][A-Za-z/]*)");

    /** The units that any time may have, in any letter case, and the microseconds in each. */
    private static final Map<String, Long> MICROS_PER_UNIT = Map.of(
            "us",
            1L,
            "µs",
            1L,
            "ms",
            1_000L,
            "s",
            1_000_000L,
            "sec",
            1_000_000L,
            "m",
            60_000_000L,
            "min",
            60_000_000L,
            "h",
            3_600_000_000L);

    private static final double MAX_SECONDS = 1e9;

    private SettingValues() {}

    /** Calls a setter and puts the flag in front of any error, which would otherwise name only the Java method. */
    public static <T> T named(String flag, Supplier<T> setting) {
        try {
            return setting.get();
        } catch (IllegalArgumentException e) {
            throw new SettingException(flag, flag + ": " + e.getMessage(), e);
        }
    }

    /** Applies a flag's setting, if the flag was given. */
    public static <S, T> S set(S settings, String flag, @Nullable T value, BiFunction<S, T, S> setting) {
        return value == null ? settings : named(flag, () -> setting.apply(settings, value));
    }

    public static IllegalArgumentException bad(String flag, Object value, String fix) {
        return new SettingException(flag, flag + " is \"" + Text.oneLine(value.toString(), 100) + "\"; " + fix, null);
    }

    /** Parses an integer, and also accepts YAML's 1_000 and a spreadsheet's 128.0. */
    public static long wholeNumber(String flag, String value) {
        String digits = value.strip().replace("_", "").replaceFirst("\\.0+$", "");
        if (!digits.matches("[-+]?\\d{1,18}")) {
            throw bad(flag, value, "use a whole number");
        }
        return Long.parseLong(digits);
    }

    /** Parses a number, or a percentage such as 150%, which gives 1.5. */
    public static double ratio(String flag, String value) {
        return value.strip().endsWith("%") ? inUnit(flag, value, "share") : number(flag, value);
    }

    /** A decimal number, or "inf" as Python reads it. */
    public static double number(String flag, String value) {
        try {
            return value.matches("(?i)\\+?inf(inity)?")
                    ? Double.POSITIVE_INFINITY
                    : new BigDecimal(value.strip()).doubleValue();
        } catch (NumberFormatException e) {
            throw bad(flag, value, "use a number");
        }
    }

    /** Parses a percentage and returns it as a share. A number between 0 and 1 needs the % sign, because 0.05 means 5% in the Java API. */
    public static double percent(String flag, String value) {
        double percent = number(flag, value.replaceFirst("%\\s*$", ""));
        if (!(percent >= 0 && percent < 100)) {
            throw bad(flag, value, "use a percentage from 0 up to 100, such as 5%");
        }
        if (percent > 0 && percent < 1 && !value.strip().endsWith("%")) {
            String asShare = BigDecimal.valueOf(percent)
                    .movePointRight(2)
                    .stripTrailingZeros()
                    .toPlainString();
            throw bad(
                    flag,
                    value,
                    "that could be a share or a percentage; write " + asShare + "% or " + Text.plain(percent) + "%");
        }
        return percent / 100;
    }

    /** Parses a share from 0 to 1, or a percentage with the % sign. */
    public static double share(String flag, String value) {
        return quantity(flag, value, "share");
    }

    public static double share(String flag, double value) {
        if (!(value >= 0 && value <= 1)) {
            throw bad(flag, value, "use a share from 0 to 1, such as 0.05, or write 5%");
        }
        return value;
    }

    public static Pattern pattern(String flag, String regex) {
        try {
            return Pattern.compile(regex);
        } catch (PatternSyntaxException e) {
            String fault = "it is not a regular expression (" + e.getDescription() + ")";
            throw bad(flag, regex, fault + ". Put a backslash before a bracket");
        }
    }

    /** Parses a time as {@link #time} does, but also accepts zero, for a wait that may be skipped. */
    public static Duration timeOrZero(String flag, String value) {
        return seconds(value).orElse(-1) == 0 ? Duration.ZERO : time(flag, value);
    }

    /** Parses a positive time, given in seconds or with a unit. */
    public static Duration time(String flag, String value) {
        double seconds = seconds(value).orElse(0);
        if (!(seconds >= 1e-9 && seconds < MAX_SECONDS)) {
            throw bad(flag, value, "use a time above zero, such as 90, 90s, 500ms, 5m or 1h");
        }
        return millis(flag, seconds * 1000);
    }

    private static OptionalDouble seconds(String value) {
        try {
            return OptionalDouble.of(quantity("the time", value, "s"));
        } catch (IllegalArgumentException notATime) {
            return OptionalDouble.empty();
        }
    }

    /** Parses a quantity and returns it in this unit. The text may have no unit, this unit, another unit of time, or % for a share. */
    public static double quantity(String flag, String value, String unit) {
        double amount = inUnit(flag, value, unit);
        if (unit.equals("share") && !(amount >= 0 && amount <= 1)) {
            throw bad(flag, value, "use a share from 0 to 1, such as 0.05, or write 5%");
        }
        return amount;
    }

    private static double inUnit(String flag, String value, String unit) {
        Matcher parts = NUMBER_AND_UNIT.matcher(value.strip());
        if (!parts.matches()) {
            return number(flag, value);
        }
        BigDecimal amount = BigDecimal.valueOf(number(flag, parts.group(1)));
        String typed = parts.group(2).toLowerCase(Locale.ROOT);
        if (MICROS_PER_UNIT.containsKey(typed) && MICROS_PER_UNIT.containsKey(unit)) {
            return amount.multiply(BigDecimal.valueOf(MICROS_PER_UNIT.get(typed)))
                            .doubleValue()
                    / MICROS_PER_UNIT.get(unit);
        }
        if (typed.equals("%") && unit.matches("share|score")) {
            return amount.movePointLeft(2).doubleValue();
        }
        if (!typed.equalsIgnoreCase(unit)) {
            String others = "";
            if (MICROS_PER_UNIT.containsKey(unit)) {
                others = ", or with us, ms, s, min or h";
            } else if (unit.equals("share")) {
                others = ", or with %";
            }
            throw bad(flag, value, "its unit is " + unit + ", so write a number of those" + others);
        }
        return amount.doubleValue();
    }

    public static Duration millis(String flag, double value) {
        if (!(value >= 0)) {
            throw bad(flag, value, "use 0 or more");
        }
        return Duration.ofNanos(Math.round(value * 1e6));
    }

    public static String oneOf(String flag, String value, String... choices) {
        return oneOf(flag, value, List.of(choices));
    }

    public static String oneOf(String flag, String value, List<String> choices) {
        if (!choices.contains(value)) {
            throw bad(flag, value, "Streamgauge has " + String.join(", ", choices));
        }
        return value;
    }

    public static <T> T choice(String flag, String value, Map<String, T> choices) {
        return Objects.requireNonNull(choices.get(oneOf(flag, value, List.copyOf(choices.keySet()))));
    }

    /** Returns the enum constant whose name in lower case is the value. */
    public static <E extends Enum<E>> E constant(String flag, String value, E[] choices) {
        List<String> names = List.of(choices).stream()
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .toList();
        return choices[names.indexOf(oneOf(flag, value, names))];
    }

    /** Splits each value at its first "=". A malformed value is not shown in the error, since it may be a secret. */
    public static Map<String, String> pairs(String flag, List<String> values) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            String[] parts = values.get(i).split("=", 2);
            if (parts.length < 2 || parts[0].isBlank()) {
                throw new IllegalArgumentException(flag + ": value " + (i + 1) + " is not of the form KEY=VALUE");
            }
            pairs.put(parts[0].strip(), parts[1].strip());
        }
        return pairs;
    }

    /** The text is not shown in an error, since it may hold a secret. */
    public static Map<?, ?> jsonObject(String flag, String value) {
        try {
            if (Json.parse(value) instanceof Map<?, ?> fields) {
                return fields;
            }
            throw new IllegalArgumentException(flag + " is not a JSON object; write it like '{\"name\": 1}'");
        } catch (IOException e) {
            String place = Json.problem(e).replaceFirst(":.*", "");
            throw new IllegalArgumentException(
                    flag + " is not valid JSON at " + place + "; write it like '{\"name\": 1}'", e);
        }
    }
}
