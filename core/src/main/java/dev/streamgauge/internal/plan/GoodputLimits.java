package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import dev.streamgauge.internal.setting.ValueTypes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Holds the limits of the public {@code Goodput}, keyed by the latency's name: {@code ttft}, {@code tpot} or
 * {@code e2el}. It also parses and writes the value of the {@code goodput} setting.
 */
public record GoodputLimits(Map<String, Duration> byLatency) {
    /** Takes vLLM's {@code ttft:500 tpot:50}, and a recipe's map. */
    static final ValueType<Map<String, Duration>> TYPE =
            ValueTypes.pairs("NAME:MS", GoodputLimits::parse, GoodputLimits::inMillis);

    public GoodputLimits with(String latency, Duration limit) {
        String name = "the " + latency.toUpperCase(Locale.ROOT) + " limit";
        return new GoodputLimits(Copies.plus(byLatency, latency, Checks.notNegative(name, limit)));
    }

    private static Map<String, Duration> parse(String name, List<String> words) {
        Map<String, Duration> limits = new TreeMap<>();
        for (String limit : String.join(" ", words).strip().split("\\s+(?=\\S*[:=])", -1)) {
            String[] parts = limit.split("[:=]", 2);
            if (parts.length < 2) {
                throw SettingValues.bad(name, limit, "use a name, a colon and milliseconds, such as ttft:500");
            }
            limits.put(
                    SettingValues.oneOf(name, parts[0], "ttft", "tpot", "e2el"),
                    ValueTypes.MILLIS.read(name, parts[1]));
        }
        return Collections.unmodifiableMap(limits);
    }

    private static Object inMillis(Map<String, Duration> limits) {
        Json.Fields millis = Json.object();
        limits.forEach((latency, limit) -> millis.put(latency, ValueTypes.MILLIS.write(limit)));
        return millis;
    }
}
