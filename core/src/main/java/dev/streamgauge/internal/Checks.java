package dev.streamgauge.internal;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Validates the arguments of builders and settings. Each error names the setting, the value and what is allowed. */
public final class Checks {
    /** Longer durations are reduced to this one, so that sums of nanoseconds cannot overflow. */
    private static final Duration MAX_DURATION = Duration.ofDays(3650);

    private Checks() {}

    /**
     * Returns the value if the condition holds, and otherwise throws. In the message, {@code fix} follows the word
     * "use".
     */
    public static <T> T require(boolean condition, String setting, T value, String fix) {
        if (!condition) {
            throw new IllegalArgumentException(setting + " is " + value + "; use " + fix);
        }
        return value;
    }

    public static String matching(String setting, String value, String regex, String fix) {
        require(notNull(setting, value).matches(regex), setting, "\"" + Text.oneLine(value, 200) + "\"", fix);
        return value;
    }

    public static int atLeast(String setting, int value, int minimum) {
        return require(value >= minimum, setting, value, minimum + " or more");
    }

    public static int between(String setting, int value, int minimum, int maximum) {
        return require(value >= minimum && value <= maximum, setting, value, minimum + " to " + maximum);
    }

    public static double positive(String setting, double value) {
        return require(value > 0 && Double.isFinite(value), setting, value, "a finite number above 0");
    }

    /** Refuses a percentile between 0 and 1, which is nearly always a share that was meant as a percentage. */
    public static double statedPercentile(double percent) {
        String likely = BigDecimal.valueOf(percentile(percent))
                .movePointRight(2)
                .stripTrailingZeros()
                .toPlainString();
        return require(
                percent == 0 || percent >= 1,
                "percentile",
                percent,
                "a percentage, such as " + likely + " for p" + likely);
    }

    public static double percentile(double percent) {
        return require(percent >= 0 && percent <= 100, "percentile", percent, "0 to 100");
    }

    public static Duration positive(String setting, Duration value) {
        return notNegative(
                setting,
                require(notNull(setting, value).compareTo(Duration.ZERO) > 0, setting, value, "a time above zero"));
    }

    public static Duration notNegative(String setting, Duration value) {
        require(!notNull(setting, value).isNegative(), setting, value, "a time of zero or more");
        return value.compareTo(MAX_DURATION) > 0 ? MAX_DURATION : value;
    }

    public static String notBlank(String setting, String value) {
        if (notNull(setting, value).isBlank()) {
            throw new IllegalArgumentException(setting + " is empty; give it a value or leave it out");
        }
        return value;
    }

    /** Returns the value, or throws an error that names the setting if the value is null. */
    public static <T> T notNull(String setting, @Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException(setting + " is null; give it a value");
        }
        return value;
    }

    public static Pattern regex(String setting, String regex) {
        try {
            return Pattern.compile(notNull(setting, regex));
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    setting + " is \"" + Text.oneLine(regex, 200) + "\"; use a valid regular expression ("
                            + e.getDescription() + ")",
                    e);
        }
    }

    /** Returns the name in lower case. The error shows only the start of an invalid name, because such a name is often a header name and a secret run together. */
    public static String anyHeaderName(String name) {
        String token = notNull("a header's name", name).replaceAll("(?s)[^\\w!#$%&'*+.^`|~-].*", "");
        if (name.isEmpty() || !token.equals(name)) {
            throw new IllegalArgumentException(
                    "the header name that starts \"" + token + "\" is not valid; use letters, digits and dashes");
        }
        return name.toLowerCase(Locale.ROOT);
    }

    /** Checks the name of a header that is to be sent, and returns it in lower case. */
    public static String headerName(String name) {
        String lower = anyHeaderName(name);
        if (lower.equals("content-length") || lower.equals("transfer-encoding")) {
            throw new IllegalArgumentException("the header " + name + " is set for each request; leave it out");
        }
        return lower;
    }

    /** Rejects control characters. The error never shows the value, because it may be a secret. */
    public static String headerValue(String setting, String value) {
        if (notNull(setting, value).chars().anyMatch(c -> (c < ' ' && c != '\t') || c == 0x7f)) {
            throw new IllegalArgumentException(setting + " holds a line break or control character; remove it");
        }
        return value;
    }

    public static String route(String path) {
        if (!notNull("the route", path).matches("/[!-~&&[^#]]*")) {
            throw new IllegalArgumentException("the route is \"" + Text.oneLine(path.replaceFirst("\\?.*", "?..."), 200)
                    + "\"; use a path with no spaces that starts with a slash, such as /v1/completions");
        }
        return path;
    }

    public static String apiKey(String key) {
        return headerValue("the API key", notBlank("the API key", key));
    }

    public static String variableName(String name) {
        if (!notNull("a variable's name", name).matches("[A-Za-z_]\\w*")) {
            throw new IllegalArgumentException("the variable name \"" + name.replaceFirst("(?s)=.*", "=...")
                    + "\" is not valid; use letters, digits and underscores");
        }
        return name;
    }
}
