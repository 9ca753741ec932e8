package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Workload;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How many requests, and when. */
final class LoadFlags {
    @Option(names = "--num-prompts", paramLabel = "N", description = "Default 1000, or no limit with --duration.")
    @Nullable
    Integer numPrompts;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description = "Stop sending after this long, such as 90s or 5m, and drain.")
    @Nullable
    String duration;

    @Option(
            names = "--max-concurrency",
            paramLabel = "N",
            description = "The most requests in flight. Default: no cap.")
    @Nullable
    Integer maxConcurrency;

    @Option(names = "--request-rate", paramLabel = "PER_SECOND", description = "Default inf: all at once.")
    String requestRate = "inf";

    @Option(
            names = "--burstiness",
            paramLabel = "SHAPE",
            description = "1 (the default) is Poisson, less is burstier, inf is even.")
    String burstiness = "1.0";

    @Option(names = "--ramp-up-strategy", paramLabel = "NAME", description = "linear or exponential.")
    @Nullable
    String rampStrategy;

    @Option(names = "--ramp-up-start-rps", paramLabel = "PER_SECOND", description = "The first request's rate.")
    @Nullable
    Double rampStart;

    @Option(names = "--ramp-up-end-rps", paramLabel = "PER_SECOND", description = "The last request's rate.")
    @Nullable
    Double rampEnd;

    @Option(
            names = "--stages",
            paramLabel = "TIME:RATE,...",
            description = "Rates in turn, such as 2m:10,20s:80,5m:10. A ramp is 5m:10..50.")
    @Nullable
    String stages;

    @Option(names = "--num-warmups", paramLabel = "N", description = "Unmeasured requests to send first. Default 0.")
    int numWarmups;

    @Option(names = "--seed", description = "A whole number, or random. Default 0.")
    String seed = "0";

    boolean isTimed() {
        return duration != null || stages != null;
    }

    boolean hasRate() {
        return stages != null || rampStrategy != null || !Double.isInfinite(perSecond());
    }

    /** {@code keepsTimes} says whether a trace's own times stand in place of a rate. */
    Workload applyTo(Workload base, boolean keepsTimes) {
        Rate rate = rate();
        Workload workload =
                (keepsTimes ? base : base.rate(rate)).warmups(Checks.atLeast("--num-warmups", numWarmups, 0));
        workload = stages == null ? workload : staged(workload, stages);
        if (duration != null) {
            if (maxConcurrency == null && !keepsTimes && !hasRate()) {
                String fault = "with no rate and no cap it would send without limit";
                throw SettingValues.bad("--duration", duration, fault + ". Add --request-rate or --max-concurrency");
            }
            workload = workload.duration(SettingValues.time("--duration", duration));
        }
        if (numPrompts != null) {
            workload = workload.requests(Checks.atLeast("--num-prompts", numPrompts, 1));
        }
        if (maxConcurrency != null) {
            workload = workload.maxConcurrency(Checks.atLeast("--max-concurrency", maxConcurrency, 1));
        }
        if (!seed.matches("random|-?\\d{1,18}")) {
            throw SettingValues.bad("--seed", seed, "use a whole number, or random");
        }
        return seed.equals("random") ? workload.randomSeed() : workload.seed(Long.parseLong(seed));
    }

    private Workload staged(Workload base, String text) {
        if (duration != null || rampStrategy != null || !Double.isInfinite(perSecond())) {
            throw SettingValues.bad(
                    "--stages",
                    text,
                    "they set the rate and the duration, so leave out --request-rate, --ramp-up-strategy and --duration");
        }
        Workload workload = base;
        for (String stage : text.strip().split("\\s*[,;]\\s*|\\s+(?=[^\\s:]+:)", -1)) {
            String[] parts = stage.split("\\s*(:|\\.\\.|\\^)\\s*", -1);
            if (!stage.matches("[^:]+:[^:]+") || parts.length > 3) {
                throw SettingValues.bad(
                        "--stages",
                        stage,
                        "use a time, a colon and requests a second, such as 60s:10, or 60s:10..50 for a ramp");
            }
            Duration length = SettingValues.time("--stages", parts[0]);
            double start = SettingValues.number("--stages", parts[1]);
            double end = SettingValues.number("--stages", parts[parts.length - 1]);
            if (!(Math.min(start, end) > 0) || Double.isInfinite(start + end)) {
                throw SettingValues.bad("--stages", stage, "use rates above 0, such as 0.5, and not inf");
            }
            Rate rate = SettingValues.named(
                    "--stages",
                    () -> stage.contains("^") ? Rate.exponentialRamp(start, end) : Rate.linearRamp(start, end));
            workload = SettingValues.set(
                    workload, "--stages", length, (before, time) -> before.stage(time, rate.burstiness(shape())));
        }
        return workload;
    }

    double perSecond() {
        return aboveZero("--request-rate", requestRate);
    }

    double shape() {
        return aboveZero("--burstiness", burstiness);
    }

    private Rate rate() {
        if (rampStrategy == null) {
            if (rampStart != null || rampEnd != null) {
                throw new IllegalArgumentException(
                        "--ramp-up-start-rps and --ramp-up-end-rps need --ramp-up-strategy linear or exponential");
            }
            return (Double.isInfinite(perSecond()) ? Rate.unlimited() : Rate.poisson(perSecond())).burstiness(shape());
        }
        boolean linear = SettingValues.oneOf("--ramp-up-strategy", rampStrategy, "linear", "exponential")
                .equals("linear");
        if (rampStart == null || rampEnd == null) {
            throw new IllegalArgumentException(
                    "--ramp-up-strategy needs both --ramp-up-start-rps and --ramp-up-end-rps");
        }
        if (!Double.isInfinite(perSecond())) {
            throw SettingValues.bad("--request-rate", requestRate, "a ramp sets its own rate, so leave it out");
        }
        double start = Checks.positive("--ramp-up-start-rps", rampStart);
        double end = Checks.positive("--ramp-up-end-rps", rampEnd);
        return (linear ? Rate.linearRamp(start, end) : Rate.exponentialRamp(start, end)).burstiness(shape());
    }

    static double aboveZero(String flag, String text) {
        double value = SettingValues.number(flag, text);
        if (value <= 0) {
            throw SettingValues.bad(flag, text, "use a number above 0, or inf");
        }
        return value;
    }
}
