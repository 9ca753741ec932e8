package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.compare.Objectives;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.internal.SloFlag;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags with which vLLM's Rust client measures several loads in one call. */
public final class SweepFlags {
    private static final int MOST_POINTS = 1000;

    @Option(
            names = "--sweep-max-concurrency",
            split = ",",
            paramLabel = "N",
            description = "Measure each of these caps.")
    List<Integer> caps = new ArrayList<>();

    @Option(
            names = "--sweep-request-rate",
            split = ",",
            paramLabel = "RATE",
            description = "Measure each of these rates, with each cap.")
    List<String> rates = new ArrayList<>();

    @Option(
            names = "--sweep-num-prompts-factor",
            paramLabel = "N",
            description = "Send this many requests for each slot of a swept cap.")
    private @Nullable Integer factor;

    @Option(
            names = "--sweep-summary-percentiles",
            split = ",",
            paramLabel = "P",
            description = "More percentiles of TTFT, TPOT and E2EL for the sweep's table.")
    List<Double> percentiles = new ArrayList<>();

    @Option(
            names = "--num-runs",
            paramLabel = "N",
            description =
                    "Measure each load this often, with fresh prompts, for an interval. Default 1, or 3 to confirm a search.")
    private @Nullable Integer runs;

    @Option(
            names = "--search",
            paramLabel = "LOAD=LOW..HIGH",
            description = "Find the highest concurrency, rate or trace-speed that meets every --slo, as in rate=1..50.")
    private @Nullable String search;

    @Mixin
    SloFlag slo = new SloFlag();

    public Objectives objectives() {
        return slo.objectives(List.of());
    }

    public Optional<SearchedLoad> search() {
        if (search != null && (objectives().isEmpty() || !caps.isEmpty() || !rates.isEmpty())) {
            throw SettingValues.bad(
                    "--search", search, "it needs an objective, such as --slo ttft.p99=500, and no --sweep-* flag");
        }
        return Optional.ofNullable(search).map(SearchedLoad::parse);
    }

    /** One load of the sweep. A null is what the other flags say. */
    public record Load(
            @Nullable Integer cap,
            @Nullable String rate,
            @Nullable Integer requests) {
        /** Makes the flags those of this load alone. */
        public void applyTo(ServeFlags flags) {
            flags.load.maxConcurrency = cap != null ? cap : flags.load.maxConcurrency;
            flags.data.turns.concurrency = cap != null ? null : flags.data.turns.concurrency;
            flags.load.requestRate = rate != null ? rate : flags.load.requestRate;
            flags.load.numPrompts = requests != null ? requests : flags.load.numPrompts;
        }

        public Map<String, String> labels() {
            Map<String, String> labels = new LinkedHashMap<>();
            Optional.ofNullable(cap).ifPresent(value -> labels.put("concurrency", value.toString()));
            Optional.ofNullable(rate).ifPresent(value -> labels.put("rate", value));
            return labels;
        }
    }

    /** Empty if this is one run of one load. */
    public List<Load> loads(ServeFlags flags) {
        if (factor != null && caps.isEmpty()) {
            throw SettingValues.bad("--sweep-num-prompts-factor", factor, "add --sweep-max-concurrency");
        }
        if (caps.isEmpty() && rates.isEmpty()) {
            return runs() == 1 && search == null ? List.of() : List.of(new Load(null, null, null));
        }
        if (flags.isMix()) {
            throw new IllegalArgumentException(
                    "--sweep-* cannot tell which part of a --mix to vary; use a recipe's matrix");
        }
        Checks.between(
                "the number of loads in the sweep",
                (int) Math.min(Integer.MAX_VALUE, Math.max(1L, caps.size()) * Math.max(1, rates.size())),
                1,
                MOST_POINTS);
        caps.forEach(cap -> Checks.atLeast("--sweep-max-concurrency", cap, 1));
        rates.forEach(rate -> LoadFlags.aboveZero("--sweep-request-rate", rate));
        List<Load> loads = new ArrayList<>();
        for (Integer cap : caps.isEmpty() ? Collections.<@Nullable Integer>singletonList(null) : caps) {
            Integer requests = cap == null || factor == null
                    ? null
                    : (int) Math.min(
                            Integer.MAX_VALUE, (long) cap * Checks.atLeast("--sweep-num-prompts-factor", factor, 1));
            for (String rate : rates.isEmpty() ? Collections.<@Nullable String>singletonList(null) : rates) {
                loads.add(new Load(cap, rate, requests));
            }
        }
        return loads.stream().distinct().toList();
    }

    public int runs() {
        return Checks.atLeast(
                "--num-runs", Objects.requireNonNullElse(runs, search == null ? 1 : SearchedLoad.USUAL_REPEATS), 1);
    }

    /** Empty if the report is to choose. */
    public List<Metric> shown() {
        List<Metric> asked = Stream.of(Latency.TTFT, Latency.TPOT, Latency.E2EL)
                .flatMap(latency -> percentiles.stream()
                        .map(percent ->
                                SettingValues.named("--sweep-summary-percentiles", () -> latency.percentile(percent))))
                .toList();
        return asked.isEmpty()
                ? asked
                : Copies.joined(List.of(Metric.OUTPUT_THROUGHPUT, Metric.REQUEST_THROUGHPUT), asked);
    }
}
