package dev.streamgauge.toolkit.imported.internal;

import dev.streamgauge.bench.Capacity;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.internal.trace.TrafficShape;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Describes the traffic that the {@code capacity} command sizes a fleet for, and applies it to a {@link Capacity}. It
 * parses {@code --demand} as a rate or a number of users, or reads a trace and finds the rate of its busiest minute.
 * The mean lengths are NaN unless they are stated or the demand comes from a trace.
 */
public record Demand(double amount, boolean isUsers, String description, double meanInput, double meanOutput) {
    private static final Pattern TYPED =
            Pattern.compile("(?i)(-?[\\d.]+(?:e\\d+)?)\\s*(users?|rps|(?:req(?:uests)?)?/s|)");
    private static final long MINUTE_NANOS = 60_000_000_000L;

    /**
     * Parses a number of requests per second, a number of users, or the path of a trace, whose busiest minute gives the
     * rate.
     */
    public static Demand parse(String text) {
        Matcher typed = TYPED.matcher(text.strip());
        if (typed.matches()) {
            double amount = SettingValues.number("--demand", typed.group(1));
            boolean isUsers = typed.group(2).toLowerCase(Locale.ROOT).startsWith("user");
            return new Demand(
                    amount, isUsers, Text.plain(amount) + (isUsers ? " users" : " requests/s"), Double.NaN, Double.NaN);
        } else if (!Files.exists(Path.of(text))) {
            throw SettingValues.bad(
                    "--demand", text, "use requests a second, such as 100, users, such as 500users, or a trace's file");
        }
        TrafficShape shape = TrafficShape.of(TraceSpec.of(Path.of(text)));
        if (!shape.hasClock) {
            throw SettingValues.bad(
                    "--demand",
                    text,
                    "the trace does not say when its sessions began, so it has no rate; give requests a second, or users");
        }
        if (shape.spanNanos <= 0) {
            throw SettingValues.bad(
                    "--demand", text, "all of its requests are at one time, so it has no rate; give requests a second");
        }
        NavigableMap<Long, Long> counts = shape.arrivals.byTime();
        Deque<Map.Entry<Long, Long>> minute = new ArrayDeque<>();
        long requestsInMinute = 0;
        long peak = 0;
        for (Map.Entry<Long, Long> bin : counts.entrySet()) {
            minute.add(bin);
            requestsInMinute += bin.getValue();
            while (bin.getKey() - minute.element().getKey() >= MINUTE_NANOS) {
                requestsInMinute -= minute.remove().getValue();
            }
            peak = Math.max(peak, requestsInMinute);
        }
        double rate = peak * 1e9 / Math.min(MINUTE_NANOS, shape.spanNanos);
        return new Demand(
                rate,
                false,
                "the trace's busiest minute, " + Text.figure(rate) + " requests/s,",
                shape.totalInput / (double) shape.requests(),
                shape.totalOutput / (double) shape.requests());
    }

    /** Returns the same demand with the mean lengths in a text such as {@code 1024:256}. */
    public Demand withLengths(String text) {
        if (!text.matches("[1-9]\\d{0,8}:\\d{1,9}")) {
            throw SettingValues.bad(
                    "--demand-lengths", text, "use the mean tokens of a prompt and of a reply, such as 1024:256");
        }
        String[] lengths = text.split(":", -1);
        return new Demand(amount, isUsers, description, Double.parseDouble(lengths[0]), Double.parseDouble(lengths[1]));
    }

    public Capacity applyTo(Capacity capacity) {
        Capacity alike = meanInput > 0 ? capacity.demandLengths(meanInput, meanOutput) : capacity;
        return SettingValues.named(
                "--demand", () -> isUsers ? alike.users((int) Math.ceil(amount)) : alike.demand(amount));
    }
}
