package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.PROFILE;
import static dev.streamgauge.internal.plan.WorkloadSettings.TOKENIZER;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import dev.streamgauge.toolkit.vllm.internal.SearchedLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a format makes of its file, before the flags of {@code run} and this machine have had their say. */
public final class Draft {
    private static final int MAX_POINTS = 20_000;

    final RecipeOptions options;

    public final List<DraftPoint> points = new ArrayList<>();

    /** Why each name cannot run on any machine. */
    public final Map<String, String> skipped = new LinkedHashMap<>();

    /** For the plan alone, such as the lines that were ignored. */
    public final List<String> notes = new ArrayList<>();

    /** The worst that each may be, in its unit. */
    public final Map<Metric, Double> slo = new LinkedHashMap<>();

    /** The share that each may lose against a baseline. */
    public final Map<Metric, Double> gates = new LinkedHashMap<>();

    public final Set<String> modelNames = new LinkedHashSet<>();

    /** The parameters in which the sides of a comparison differ. */
    public List<String> compared = List.of();

    /** Whether the usual gates also cover the accepted length, wherever the baseline has one. */
    public boolean gatesAcceptance;

    /** Null unless the recipe searches for a load. */
    @Nullable
    public SearchedLoad search;

    /** Null unless the recipe is tuned. */
    @Nullable
    public Tune tune;

    public record Tune(Metric goal, int starts, @Nullable Duration time) {}

    /** The sections of our own YAML that no plan holds, such as its gates, as they were written. */
    final Json.Fields ownSections = Json.object();

    /** What a stored result's plan would do that the user must allow, such as "start a program". */
    public final List<String> risks = new ArrayList<>();

    final List<String> secretsLeftOut = new ArrayList<>();

    /** Why a stored result's plan can be shown and cannot be run; null if it can be run. */
    @Nullable
    public String refusal;

    /** 0 unless its gates look beyond the noise. */
    public int maxForks;

    public int forks = 1;
    public int warmups;
    public int iterations = 1;

    Draft(RecipeOptions options) {
        this.options = options;
    }

    void add(DraftPoint point) {
        if (points.size() == MAX_POINTS) {
            throw new IllegalArgumentException(point.where + ": the recipe has more than " + Text.count(MAX_POINTS)
                    + " points, which is the limit; split it");
        }
        // Names are shown and stored everywhere.
        point.params.replaceAll(Secrets::shown);
        points.add(point);
    }

    /** A simulated run needs no tokenizer, and has no profiler to start. */
    LoadOptions adapted(LoadOptions load) {
        return options.simulate() ? load.simulated(TOKENIZER, PROFILE) : load;
    }

    void note(String note) {
        if (!notes.contains(note)) {
            notes.add(note);
        }
    }

    /** What {@code --model} puts in this name's place. */
    Optional<String> renamed(String model) {
        modelNames.add(model);
        return Optional.ofNullable(
                SettingValues.pairs("--model", options.models()).get(model));
    }

    String model(String name) {
        return renamed(name).orElse(name);
    }
}
