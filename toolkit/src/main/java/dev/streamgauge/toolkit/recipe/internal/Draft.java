package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.vllm.internal.SearchedLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a format makes of its file, before the flags of {@code run} and this machine have had their say. */
public final class Draft {
    private static final int MOST_POINTS = 20_000;

    final RecipeOptions options;

    final List<DraftPoint> points = new ArrayList<>();

    /** Why each name cannot run on any machine. */
    final Map<String, String> skipped = new LinkedHashMap<>();

    /** For the plan alone, such as the lines that were ignored. */
    final List<String> notes = new ArrayList<>();

    /** The worst that each may be, in its unit. */
    final Map<Metric, Double> slo = new LinkedHashMap<>();

    /** The share that each may lose against a baseline. */
    final Map<Metric, Double> gates = new LinkedHashMap<>();

    final Set<String> modelNames = new LinkedHashSet<>();

    /** The parameters in which the sides of a comparison differ. */
    List<String> compared = List.of();

    /** Whether the usual gates also cover the accepted length, wherever the baseline has one. */
    boolean gatesAcceptance;

    /** Null unless the recipe searches for a load. */
    @Nullable
    SearchedLoad search;

    /** Null unless the recipe is tuned. */
    @Nullable
    Tune tune;

    /** {@code recipeOf} writes the recipe of one point alone. */
    record Tune(Metric goal, int starts, @Nullable Duration time, Function<DraftPoint, String> recipeOf) {}

    /** 0 unless its gates look beyond the noise. */
    int mostForks;

    int forks = 1;
    int warmups;
    int iterations = 1;

    Draft(RecipeOptions options) {
        this.options = options;
    }

    void add(DraftPoint point) {
        if (points.size() == MOST_POINTS) {
            throw new IllegalArgumentException(point.where + ": the recipe has more than " + Text.count(MOST_POINTS)
                    + " points, which is the limit; split it");
        }
        // Names are shown and stored everywhere.
        point.params.replaceAll(Secrets::shown);
        points.add(point);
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
