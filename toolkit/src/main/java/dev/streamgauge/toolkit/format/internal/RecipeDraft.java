package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.PROFILE;
import static dev.streamgauge.internal.plan.WorkloadSettings.TOKENIZER;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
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

/**
 * Holds a recipe as it was read from its file, whatever the format. The planner then applies the flags of {@code run}
 * and checks the points against this machine. While the file is read, the draft limits the number of points, redacts
 * their parameters, and applies {@code --model} and {@code --simulate}.
 */
public final class RecipeDraft {
    private static final int MAX_POINTS = 20_000;

    final RecipeOptions options;

    public final List<DraftPoint> points = new ArrayList<>();

    /** This maps the name of each entry that cannot run on any machine to the reason. */
    public final Map<String, String> skipped = new LinkedHashMap<>();

    /** These notes are shown only with the plan. They say, for example, which lines were ignored. */
    public final List<String> notes = new ArrayList<>();

    /** Whether the file has a use for {@code --trace}. */
    public boolean takesTrace;

    /** This gives the worst value that each metric may have, in the metric's unit. */
    public final Map<Metric, Double> slo = new LinkedHashMap<>();

    /** This gives the fraction by which each metric may be worse than a baseline. */
    public final Map<Metric, Double> gates = new LinkedHashMap<>();

    public final Set<String> modelNames = new LinkedHashSet<>();

    /** The sides of a comparison differ in these parameters. */
    public List<String> compared = List.of();

    /**
     * If this is true, the default gates also cover the accepted length of speculative decoding, wherever the baseline
     * has one.
     */
    public boolean gatesAcceptance;

    /** This is null unless the recipe searches for a load. */
    @Nullable
    public SearchedLoad search;

    /** This is null unless the recipe is tuned. */
    @Nullable
    public Tune tune;

    public record Tune(Metric goal, int starts, @Nullable Duration time) {}

    /** These are the sections of Streamgauge's YAML that no plan holds, such as the gates, as they were written. */
    final Json.Fields ownSections = Json.object();

    /** These are the actions of a stored result's plan that the user must allow, such as "start a program". */
    public final List<String> risks = new ArrayList<>();

    final List<String> secretsLeftOut = new ArrayList<>();

    /** This says why a stored result's plan can be shown but not run. It is null if the plan can be run. */
    @Nullable
    public String refusal;

    /** The budget, and whether an undecided verdict passes, for the points that do not say. */
    public Settings judging = Settings.NONE;

    /** The counts that the file itself gives. Those that it leaves unset may grow while a verdict is undecided. */
    public Counts statedCounts = Counts.UNSET;

    public int forks = 1;
    public int warmups;
    public int iterations = 1;

    RecipeDraft(RecipeOptions options) {
        this.options = options;
    }

    void add(DraftPoint point) {
        if (points.size() == MAX_POINTS) {
            throw new IllegalArgumentException(point.where + ": the recipe has more than " + Text.count(MAX_POINTS)
                    + " points, which is the limit; split it");
        }
        // Redact the parameters, because they make up the point's name, which is shown and stored everywhere.
        point.params.replaceAll(Secrets::shown);
        points.add(point);
    }

    /**
     * Adapts a load to {@code --simulate}, if that was given. A simulated run needs no tokenizer and has no profiler to
     * start.
     */
    LoadOptions adapted(LoadOptions load) {
        return options.simulate() ? load.simulated(TOKENIZER, PROFILE) : load;
    }

    void note(String note) {
        if (!notes.contains(note)) {
            notes.add(note);
        }
    }

    /** Records that the recipe names this model, and returns the replacement that {@code --model} gives for it. */
    Optional<String> renamed(String model) {
        modelNames.add(model);
        return Optional.ofNullable(
                SettingValues.pairs("--model", options.models()).get(model));
    }

    String model(String name) {
        return renamed(name).orElse(name);
    }
}
