package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.internal.plan.WorkloadSettings.MAX_CONCURRENCY;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUESTS;
import static dev.streamgauge.internal.plan.WorkloadSettings.REQUEST_RATE;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.NUM_PROMPTS;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.search.LoadKind;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import dev.streamgauge.toolkit.plan.internal.ParsedLoad;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Declares the flags with which one call of {@code bench serve} measures several loads, as vLLM's Rust client does, or
 * searches for a load. It checks them against each other, expands them into the loads to measure, and chooses the
 * metrics of the sweep's table.
 */
public final class SweepFlags {
    private static final int MAX_POINTS = 1000;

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
                    "Measure each load this often, with fresh prompts, for an interval. Default 1. In a search, the most runs that confirm a load.")
    private @Nullable Integer runs;

    @Option(
            names = "--search",
            paramLabel = "LOAD=LOW..HIGH",
            description = "Find the highest concurrency, rate or trace-speed that meets every --slo, as in rate=1..50.")
    private @Nullable String search;

    @Option(
            names = "--reuse",
            description =
                    "In a sweep or a search, reuse the runs of one that finished in --out. By default only an unfinished one resumes.")
    public boolean reuses;

    /** Holds one load of a sweep, with the parameters that name it. */
    public record SweptLoad(Map<String, String> params, ParsedLoad load) {}

    public Optional<SearchedLoad> search(LoadOptions options) {
        if (search != null && (options.shared().get(SLO).isEmpty() || !caps.isEmpty() || !rates.isEmpty())) {
            throw SettingValues.bad(
                    "--search", search, "it needs an objective, such as --slo ttft.p99=500, and no --sweep-* flag");
        }
        return Optional.ofNullable(search).map(SearchedLoad::parse);
    }

    /** Returns whether the flags ask for more than one run of one load. */
    public boolean isSweep() {
        return search != null || runs() > 1 || !caps.isEmpty() || !rates.isEmpty();
    }

    /** Returns every load to measure. For a search, that is only the load that it starts from. */
    public List<SweptLoad> loads(LoadOptions options) {
        if (factor != null && caps.isEmpty()) {
            throw SettingValues.bad("--sweep-num-prompts-factor", factor, "add --sweep-max-concurrency");
        }
        if (reuses && !isSweep()) {
            throw new IllegalArgumentException("--reuse is for a sweep or a search; a single run is always measured");
        }
        if (!percentiles.isEmpty() && !isSweep()) {
            throw SettingValues.bad(
                    "--sweep-summary-percentiles", percentiles, "that is for a sweep; use --metric-percentiles");
        }
        Optional<SearchedLoad> searched = search(options);
        if (searched.isPresent()) {
            return List.of(new SweptLoad(Map.of(), searched.get().lowestOf(options)));
        }
        long count = Math.max(1L, caps.size()) * Math.max(1, rates.size());
        Checks.require(count <= MAX_POINTS, "the number of loads in the sweep", count, "1 to " + MAX_POINTS);
        List<Map<String, String>> combinations = List.of(Map.of());
        if (!caps.isEmpty()) {
            combinations = Copies.combined(
                    combinations,
                    LoadKind.CONCURRENCY.toString(),
                    caps.stream().map(String::valueOf).distinct().toList());
        }
        if (!rates.isEmpty()) {
            combinations = Copies.combined(
                    combinations,
                    LoadKind.RATE.toString(),
                    rates.stream().distinct().toList());
        }
        return combinations.stream()
                .map(params -> new SweptLoad(params, loadAt(params, options)))
                .toList();
    }

    private ParsedLoad loadAt(Map<String, String> params, LoadOptions options) {
        Map<LoadKind, Double> loads = new EnumMap<>(LoadKind.class);
        Settings shared = options.shared();
        String rate = params.get(LoadKind.RATE.toString());
        if (rate != null) {
            loads.put(LoadKind.RATE, REQUEST_RATE.type().read("--sweep-request-rate", rate));
        }
        String typedCap = params.get(LoadKind.CONCURRENCY.toString());
        if (typedCap != null) {
            int cap = MAX_CONCURRENCY.type().read("--sweep-max-concurrency", typedCap);
            loads.put(LoadKind.CONCURRENCY, (double) cap);
            if (factor != null) {
                long requests = (long) cap * Checks.atLeast("--sweep-num-prompts-factor", factor, 1);
                shared = shared.without(NUM_PROMPTS).with(REQUESTS, (int) Math.min(Integer.MAX_VALUE, requests));
            }
        }
        return new LoadOptions(shared, options.parts()).readAt(loads);
    }

    /** Returns the number of runs of each load, or -1 if that is left open. */
    public int runs() {
        return runs == null ? -1 : Checks.atLeast("--num-runs", runs, 1);
    }

    /** Returns the metrics for the sweep's table, or an empty list to let the report choose. */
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
