package dev.streamgauge.internal.setting;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Json;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Provides the value types that the declarations of many settings share. */
public final class ValueTypes {
    private static final Map<String, ?> TEXT_SCHEMA = Map.of("type", List.of("string", "number"));

    private static final Map<String, ?> PAIRS_SCHEMA = Map.of("type", List.of("object", "array", "string"));

    public static final ValueType<Boolean> SWITCH = new ValueType<>(
            ValueType.Shape.SWITCH,
            "",
            Map.of("type", "boolean"),
            (name, written) -> Boolean.valueOf(SettingValues.oneOf(name, written.toString(), "true", "false")),
            value -> value);

    /** Accepts any text, including the empty string. */
    public static final ValueType<String> ANY_TEXT = single("TEXT", (name, text) -> text, text -> text);

    public static final ValueType<String> TEXT = ANY_TEXT.checkedBy(Checks::notBlank);
    public static final ValueType<Path> PATH = single("FILE", (name, text) -> Path.of(text), Path::toString);
    public static final ValueType<Double> SHARE = single("SHARE", SettingValues::share, share -> share);
    public static final ValueType<Duration> TIME = single("TIME", SettingValues::time, ValueTypes::withUnit);
    public static final ValueType<Duration> TIME_OR_ZERO =
            single("TIME", SettingValues::timeOrZero, ValueTypes::withUnit);

    /** A time whose bare numbers are milliseconds. */
    public static final ValueType<Duration> MILLIS = single(
            "MS",
            (name, text) -> SettingValues.millis(name, SettingValues.quantity(name, text, "ms")),
            time -> time.getSeconds() * 1e3 + time.getNano() / 1e6);

    public static final ValueType<Double> POSITIVE =
            number(value -> value > 0 && Double.isFinite(value), "a finite number above 0");

    public static final ValueType<Map<String, @Nullable Object>> JSON_OBJECT = new ValueType<>(
            ValueType.Shape.JSON,
            "JSON",
            Map.of("type", List.of("object", "string")),
            (name, written) -> Collections.unmodifiableMap(Json.copyOf(Json.frozen(
                    name, written instanceof Map ? written : SettingValues.jsonObject(name, written.toString())))),
            fields -> fields);

    /** A map of strings. Entries that are given as a map are neither split nor stripped. */
    public static final ValueType<Map<String, String>> PAIRS =
            new ValueType<>(ValueType.Shape.PAIRS, "KEY=VALUE", PAIRS_SCHEMA, ValueTypes::textPairs, pairs -> pairs);

    private ValueTypes() {}

    /** A type that is written as one word, which the parser gets with the name to use in an error. */
    public static <T> ValueType<T> single(
            String label, BiFunction<String, String, T> parser, Function<T, Object> writer) {
        return new ValueType<>(
                ValueType.Shape.SINGLE,
                label,
                TEXT_SCHEMA,
                (name, written) -> parser.apply(name, textOf(name, written)),
                writer);
    }

    public static ValueType<Integer> atLeast(int minimum) {
        return between(minimum, Integer.MAX_VALUE);
    }

    public static ValueType<Integer> between(int minimum, int maximum) {
        String range = maximum == Integer.MAX_VALUE ? minimum + " or more" : minimum + " to " + maximum;
        return new ValueType<>(
                ValueType.Shape.SINGLE,
                "N",
                Json.object().with("type", "integer").with("minimum", minimum).with("maximum", maximum),
                (name, written) -> {
                    long value = SettingValues.wholeNumber(name, textOf(name, written));
                    Checks.require(value >= minimum && value <= maximum, name, value, range);
                    return (int) value;
                },
                value -> value);
    }

    /**
     * Makes a type for numbers that pass a test. {@code allowed} follows the word "use" in an error. Infinity is written as {@code inf}.
     */
    public static ValueType<Double> number(DoublePredicate isAllowed, String allowed) {
        return single(
                "X",
                (name, text) -> {
                    double value = SettingValues.number(name, text);
                    Checks.require(isAllowed.test(value), name, text, allowed);
                    return value;
                },
                value -> value == Double.POSITIVE_INFINITY ? "inf" : value);
    }

    public static ValueType<String> oneOf(String... choices) {
        return new ValueType<>(
                ValueType.Shape.SINGLE,
                "NAME",
                Map.of("enum", List.of(choices)),
                (name, written) ->
                        SettingValues.oneOf(name, textOf(name, written).toLowerCase(Locale.ROOT), choices),
                choice -> choice);
    }

    public static ValueType<String> matching(String regex, String allowed) {
        return ANY_TEXT.checkedBy((name, text) -> Checks.matching(name, text, regex, allowed));
    }

    /** Makes a list type, which reads a single value as a list of one. */
    public static <T> ValueType<List<T>> listOf(ValueType<T> item) {
        return new ValueType<>(
                ValueType.Shape.LIST,
                item.label(),
                Map.of("anyOf", List.of(item.schema(), Map.of("items", item.schema(), "type", "array"))),
                (name, written) -> itemsOf(written).stream()
                        .map(each -> item.read(name, each))
                        .toList(),
                values -> values.stream().map(item::write).toList());
    }

    /** A map, which flags give as words like {@code KEY=VALUE}. The parser gets those words, whichever way the map was written. */
    public static <T> ValueType<T> pairs(
            String label, BiFunction<String, List<String>, T> parser, Function<T, Object> writer) {
        return new ValueType<>(
                ValueType.Shape.PAIRS,
                label,
                PAIRS_SCHEMA,
                (name, written) -> parser.apply(name, wordsOf(written)),
                writer);
    }

    private static Map<String, String> textPairs(String name, Object written) {
        Map<String, String> pairs = new LinkedHashMap<>();
        if (written instanceof Map<?, ?> map) {
            map.forEach((key, value) -> pairs.put(String.valueOf(key), String.valueOf(value)));
        } else {
            pairs.putAll(SettingValues.pairs(name, wordsOf(written)));
        }
        return Collections.unmodifiableMap(pairs);
    }

    private static List<String> wordsOf(Object written) {
        return itemsOf(written).stream().map(String::valueOf).toList();
    }

    private static List<?> itemsOf(Object written) {
        if (written instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(pair -> pair.getKey() + "=" + pair.getValue())
                    .toList();
        }
        return written instanceof List<?> items ? items : List.of(written);
    }

    private static String textOf(String name, Object written) {
        if (written instanceof Map || written instanceof List) {
            throw new IllegalArgumentException(name + " has several values; give it one");
        }
        return written.toString();
    }

    /** A time of more than ten years is written as ten years, so that sums of nanoseconds cannot overflow. */
    public static String withUnit(Duration time) {
        Duration bounded = time.isNegative() ? time : Checks.notNegative("the time", time);
        if (!bounded.isZero() && bounded.equals(bounded.truncatedTo(ChronoUnit.MINUTES))) {
            return bounded.toMinutesPart() == 0 ? bounded.toHours() + "h" : bounded.toMinutes() + "min";
        }
        return BigDecimal.valueOf(bounded.getSeconds())
                        .add(BigDecimal.valueOf(bounded.getNano(), 9))
                        .stripTrailingZeros()
                        .toPlainString()
                + "s";
    }
}
