package dev.streamgauge.toolkit.recipe;

import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.internal.plan.ServerSettings.*;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.format.internal.RecipeFile;
import dev.streamgauge.toolkit.format.internal.RecipeFormats;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.recipe.internal.DryRun;
import dev.streamgauge.toolkit.recipe.internal.RecipePlan;
import dev.streamgauge.toolkit.recipe.internal.RecipeRun;
import dev.streamgauge.toolkit.report.Report;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A benchmark from a file: TensorRT-LLM's perf YAML, an InferenceX master file, a shell note, a rocprofv3 job file, our own
 * YAML, or a stored result, whose plan is run again. Immutable. Each setting is named after its flag of {@code streamgauge run}.
 *
 * <pre>{@code
 * Recipe.load(Path.of("perf.yaml")).only("conc4_").out(Path.of("results")).run().require();
 * }</pre>
 */
public final class Recipe {
    private final RecipeFile file;
    private final RecipeOptions options;
    private final Consumer<String> output;

    private Recipe(RecipeFile file, RecipeOptions options, Consumer<String> output) {
        this.file = file;
        this.options = options;
        this.output = output;
    }

    /**
     * Reads the file, and runs nothing.
     *
     * @throws IllegalArgumentException naming the line and the key, here or when the recipe is planned
     */
    public static Recipe load(Path file) throws IOException {
        RecipeFile read = RecipeFile.load(file);
        RecipeFormats.check(read);
        return new Recipe(read, RecipeOptions.NONE, line -> System.out.println(line));
    }

    /** Keeps only points whose names hold a match of this or another such pattern. */
    public Recipe only(String regex) {
        return with(options.withOnly(Copies.plus(options.only(), regex)));
    }

    /** Fresh servers for each point. The default is the recipe's: 1 if it is another tool's. */
    public Recipe forks(int count) {
        return with(options.withForks(count));
    }

    /** Measured runs in each fork. The default is the recipe's: 1 if it is another tool's. */
    public Recipe iterations(int count) {
        return with(options.withIterations(count));
    }

    /**
     * Where every engine is: {@code path}, {@code docker}, {@code podman}, {@code uv:REQUIREMENT} or
     * {@code program:FILE}.
     */
    public Recipe place(String place) {
        return with(options.withPlace(place));
    }

    /** Runs every server in this container image. */
    public Recipe image(String image) {
        return with(options.withImage(image));
    }

    /** The GPUs that servers may use, in place of any that the recipe names. */
    public Recipe devices(int... numbers) {
        return with(options.withDevices(Arrays.stream(numbers).boxed().toList()));
    }

    /** Serves this path or Hub name wherever the recipe names that model. */
    public Recipe model(String name, String pathOrHubName) {
        return with(options.withModels(Copies.plus(options.models(), name + "=" + pathOrHubName)));
    }

    /** The folder under which TensorRT-LLM's model names are found. The default is {@code LLM_MODELS_ROOT}. */
    public Recipe modelsRoot(Path folder) {
        return with(options.withModelsRoot(folder));
    }

    /**
     * Adds to every server's arguments. The text is split into words as a shell would split it, so JSON needs single
     * quotes.
     */
    public Recipe serverArg(String words) {
        return with(options.withServerArgs(Copies.plus(options.serverArgs(), words)));
    }

    /** Sets a variable for every server, and for a shell script to read. The names 1 to 9 are the script's arguments. */
    public Recipe env(String name, String value) {
        return with(options.withVariables(Copies.plus(options.variables(), name + "=" + value)));
    }

    /** For every server, in place of the recipe's. The default is 60 minutes. */
    public Recipe startTimeout(Duration limit) {
        return supervised(Settings.of(START_TIMEOUT, limit));
    }

    /** Between TERM and KILL, for every server. The default is 30 seconds. */
    public Recipe stopGrace(Duration limit) {
        return supervised(Settings.of(STOP_GRACE, limit));
    }

    /** For the GPUs' memory to be free after each server. The default is 15 minutes. */
    public Recipe memoryWait(Duration limit) {
        return supervised(Settings.of(MEMORY_WAIT, limit));
    }

    /** Makes a GPU that is in use a finding, where it would stop the start. */
    public Recipe allowBusyGpus() {
        return supervised(Settings.of(ALLOW_BUSY_GPUS, true));
    }

    /** The share of a run's requests that may fail, from 0 (the default) to 1. */
    public Recipe maxFailureRate(double share) {
        return with(options.withClient(options.client().with(MAX_FAILURE_RATE, share)));
    }

    /** Adds an objective for every point, in place of any that the recipe has on that metric. */
    public Recipe slo(Metric metric, double worst) {
        return with(options.withClient(options.client().mergedWith(Settings.of(SLO, Map.of(metric, worst)))));
    }

    /** For a stored result: sends its load to this running server, in place of its own. */
    public Recipe baseUrl(String url) {
        return with(options.withBaseUrl(requireNonNull(url, "url")));
    }

    /** For a stored result: lets its plan start a program, send your API key or certificate, and call other machines. */
    public Recipe trustPlan() {
        return with(options.withTrustsPlan(true));
    }

    /** Needs no GPU or engine: a fast simulator stands in for each server. */
    public Recipe simulate() {
        return with(options.withSimulate(true));
    }

    /** Caps each point's requests, and its warm-ups. */
    public Recipe maxRequests(int count) {
        return with(options.withMaxRequests(count));
    }

    /** Keeps results, logs and {@code report.html} there. A later run into the same folder reuses what succeeded. */
    public Recipe out(Path folder) {
        return with(options.withOut(folder));
    }

    /** Reuses nothing in the output folder, and keeps its earlier runs aside. */
    public Recipe afresh() {
        return with(options.withAfresh(true));
    }

    /** Gates against an earlier run's folder, or a file that is recorded as for {@link Runner#runGated}: by the recipe's own gates, or else at 10% of output and total throughput. */
    public Recipe baseline(Path folder) {
        return with(options.withBaseline(folder));
    }

    /** The same, allowing each gated metric to lose this share, such as 0.05. */
    public Recipe baseline(Path folder, double allowedLoss) {
        String percent = BigDecimal.valueOf(allowedLoss).movePointRight(2).toPlainString();
        return with(options.withBaseline(folder).withAllowedLoss(percent));
    }

    /** Gives each point one more fork, under this profiler. */
    public Recipe profiler(Profiler profiler) {
        return with(options.withProfilers(Copies.plus(options.profilers(), profiler)));
    }

    /** Takes the progress lines, which otherwise go to standard output. */
    public Recipe onProgress(Consumer<String> lines) {
        return new Recipe(file, options, requireNonNull(lines, "lines"));
    }

    /** Every command as typed, the points and the number of server starts. It starts nothing, and looks at no GPU. */
    public String dryRun() {
        return new DryRun(RecipePlan.of(file, options, false)).text();
    }

    /**
     * The same points as a recipe in our own YAML, without secrets. It starts nothing.
     *
     * @throws IllegalArgumentException for a job file, or a recipe that is tuned
     */
    public String toYaml() {
        return new DryRun(RecipePlan.of(file, options, false)).yaml();
    }

    /** The points, for a {@link Runner} of your own.
     *
     * @throws IllegalStateException for a job file, which starts no server
     */
    public List<Scenario> scenarios() {
        return RecipePlan.of(file, options, false).scenarios(output);
    }

    /** Checks every point, then runs those that this machine has the GPUs for. */
    public Outcome run() {
        return new RecipeRun(RecipePlan.of(file, options, true), output).run();
    }

    private Recipe supervised(Settings more) {
        return with(options.withSupervision(options.supervision().plus(more)));
    }

    private Recipe with(RecipeOptions changed) {
        return new Recipe(file, changed, output);
    }

    /**
     * It passed if something ran, all that ran was clean, and every SLO and gate held. {@code toString} has a line for
     * each that was judged. Streamgauge implements this.
     */
    public interface Outcome extends Gate.Outcome {
        /** Every point, those that failed or were skipped included. */
        Results results();

        /** The same points, to print or save in any format. */
        Report report();
    }
}
