package dev.streamgauge.internal.plan;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One stage of a staged workload, in which the rate is constant or ramps from {@code start} to {@code end} requests per
 * second. It also parses and writes lists of stages, and computes how many requests a stage has and when each is due.
 *
 * @param isExponential whether it changes by the same factor each second, and not by the same amount
 */
public record Stage(Duration length, double start, double end, boolean isExponential) {
    private static final int MAX_STAGES = 200;

    public Stage {
        isExponential = isExponential && start != end;
    }

    /** Reads text such as {@code 2m:10,20s:10..80}. An exponential ramp is written like {@code 20s:10^80}. */
    static List<Stage> parseAll(String name, String text) {
        List<Stage> stages = new ArrayList<>();
        for (String stage : text.strip().split("\\s*[,;]\\s*|\\s+(?=[^\\s:]+:)", -1)) {
            String[] parts = stage.split("\\s*(:|\\.\\.|\\^)\\s*", -1);
            if (!stage.matches("[^:]+:[^:]+") || parts.length > 3) {
                throw SettingValues.bad(
                        name,
                        stage,
                        "use a time, a colon and requests a second, such as 60s:10, or 60s:10..50 for a ramp");
            }
            Duration length = SettingValues.time(name, parts[0]);
            double start = SettingValues.number(name, parts[1]);
            double end = SettingValues.number(name, parts[parts.length - 1]);
            if (!(Math.min(start, end) > 0) || Double.isInfinite(start + end)) {
                throw SettingValues.bad(name, stage, "use rates above 0, such as 0.5, and not inf");
            }
            stages.add(new Stage(length, start, end, stage.contains("^")));
            if (stages.get(stages.size() - 1).count() == 0) {
                throw SettingValues.bad(
                        name, stage, "use a longer time or a higher rate, so that a request is due in that stage");
            }
        }
        Checks.require(stages.size() <= MAX_STAGES, "the number of stages", stages.size(), "at most " + MAX_STAGES);
        return List.copyOf(stages);
    }

    static String writeAll(List<Stage> stages) {
        return Text.join(",", stages, Stage::toString);
    }

    public double meanRate() {
        return isExponential ? (end - start) / Math.log(end / start) : (start + end) / 2;
    }

    public int count() {
        return (int) (length.toNanos() / 1e9 * meanRate() + 1e-6);
    }

    /** Returns the time from the start of the stage at which this share of its requests is due. */
    long nanosFor(double share) {
        double elapsed;
        if (start == end) {
            elapsed = share;
        } else if (isExponential) {
            elapsed = Math.log1p(share * (end / start - 1)) / Math.log(end / start);
        } else {
            elapsed = (Math.sqrt(start * start + share * (end * end - start * start)) - start) / (end - start);
        }
        return Math.max(1, Math.round(Math.min(1, elapsed) * (double) length.toNanos()));
    }

    /** Such as "60s:10" or "30s:10..50". */
    @Override
    public String toString() {
        return Text.plain(length.toNanos() / 1e9) + "s:" + Text.plain(start)
                + (start == end ? "" : (isExponential ? "^" : "..") + Text.plain(end));
    }
}
