package dev.streamgauge.toolkit.recipe;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_REQUESTS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_TIME;
import static dev.streamgauge.internal.plan.ClientSettings.MAX_FAILURE_RATE;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.internal.plan.ServerSettings.*;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.folder.SweepFolder;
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

    /** Keeps only the points whose names contain a match. After several calls, a match of any pattern is enough. */
    public Recipe only(String regex) {
        return with(options.withOnly(Copies.plus(options.only(), regex)));
    }

    /** Sets how many fresh servers measure each point. The default is the recipe's, or 1 for another tool's recipe. */
    public Recipe forks(int count) {
        return with(options.withForks(count));
    }

    /** Sets the number of measured runs in each fork. The default is the recipe's, or 1 for another tool's recipe. */
    public Recipe iterations(int count) {
        return with(options.withIterations(count));
    }

    /**
     * Sets where every engine runs: {@code path}, {@code docker}, {@code podman}, {@code uv:REQUIREMENT} or
     * {@code program:FILE}.
     */
    public Recipe place(String place) {
        return with(options.withPlace(place));
    }

    /** Runs every server in this container image. */
    public Recipe image(String image) {
        return with(options.withImage(image));
    }

    /** Sets the GPUs that servers may use, in place of any that the recipe names. */
    public Recipe devices(int... numbers) {
        return with(options.withDevices(Arrays.stream(numbers).boxed().toList()));
    }

    /** Serves this path or Hub name wherever the recipe names that model. */
    public Recipe model(String name, String pathOrHubName) {
        return with(options.withModels(Copies.plus(options.models(), name + "=" + pathOrHubName)));
    }

    /** Sets the folder under which TensorRT-LLM's model names are found. The default is {@code LLM_MODELS_ROOT}. */
    public Recipe modelsRoot(Path folder) {
        return with(options.withModelsRoot(folder));
    }

    /** Gives the agents' sessions, as a file or a folder, that the agentic entries of an InferenceX master file replay. */
    public Recipe trace(Path sessions) {
        return with(options.withTrace(Checks.notNull("trace", sessions)));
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

    /** Sets how long every server may take to start, in place of the recipe's limit. The default is 60 minutes. */
    public Recipe startTimeout(Duration limit) {
        return withSupervision(Settings.of(START_TIMEOUT, limit));
    }

    /** Sets how long every server has to stop between SIGTERM and SIGKILL. The default is 30 seconds. */
    public Recipe stopGrace(Duration limit) {
        return withSupervision(Settings.of(STOP_GRACE, limit));
    }

    /** Sets how long to wait for GPU memory to be freed after each server. The default is 15 minutes. */
    public Recipe memoryWait(Duration limit) {
        return withSupervision(Settings.of(MEMORY_WAIT, limit));
    }

    /** Starts a server even on a GPU that is in use, and reports the busy GPU as a finding. */
    public Recipe allowBusyGpus() {
        return withSupervision(Settings.of(ALLOW_BUSY_GPUS, true));
    }

    /** Sets the share of a run's requests that may fail, from 0 (the default) to 1. */
    public Recipe maxFailureRate(double share) {
        return with(options.withClient(options.client().with(MAX_FAILURE_RATE, share)));
    }

    /** Adds an objective for every point, in place of any that the recipe has on that metric. */
    public Recipe slo(Metric metric, double worst) {
        return with(options.withClient(options.client().mergedWith(Settings.of(SLO, Map.of(metric, worst)))));
    }

    /** Sends a stored result's load to this running server, in place of the server in its plan. */
    public Recipe baseUrl(String url) {
        return with(options.withBaseUrl(Checks.notNull("url", url)));
    }

    /** Lets a stored result's plan start a program, send your API key or certificate, and call other machines. */
    public Recipe trustPlan() {
        return with(options.withTrustsPlan(true));
    }

    /** Replaces each server with a fast simulator, so that no GPU or engine is needed. */
    public Recipe simulate() {
        return with(options.withSimulate(true));
    }

    /** Caps each point's requests, and its warm-ups. */
    public Recipe maxRequests(int count) {
        return with(options.withMaxRequests(count));
    }

    /** Keeps results, logs and {@code report.html} there. A later run into the same folder resumes this one if it did not finish. */
    public Recipe out(Path folder) {
        return with(options.withOut(folder));
    }

    /** Reuses nothing in the output folder, and keeps its earlier runs aside. */
    public Recipe afresh() {
        return with(options.withReuse(SweepFolder.Reuse.NONE));
    }

    /** Reuses the runs of a recipe that finished in the output folder too. You vouch that no server has changed since. */
    public Recipe reuse() {
        return with(options.withReuse(SweepFolder.Reuse.ALL));
    }

    /** Lets objectives and gates pass where the evidence does not decide them. */
    public Recipe allowUndecided() {
        return with(options.withClient(options.client().with(ALLOW_UNDECIDED, true)));
    }

    /** Sets the most forks that an undecided point gets, even if it has a stated number. The default is 12. */
    public Recipe budgetForks(int count) {
        return with(options.withClient(options.client().with(BUDGET_FORKS, count)));
    }

    /** Sets the most requests in all that an undecided point or search gets. The default is 100,000. */
    public Recipe budgetRequests(int count) {
        return with(options.withClient(options.client().with(BUDGET_REQUESTS, count)));
    }

    /** Sets the most time in measured runs that an undecided point or search gets. The default is 2 hours. */
    public Recipe budgetTime(Duration limit) {
        return with(options.withClient(options.client().with(BUDGET_TIME, limit)));
    }

    /**
     * Compares the results with an earlier run's folder, or with a baseline file as in {@link Runner#runGated}. The
     * recipe's own gates apply. If it has none, output and total throughput may each fall by 10%.
     */
    public Recipe baseline(Path folder) {
        return with(options.withBaseline(folder));
    }

    /** Works like {@link #baseline(Path)}, but allows each gated metric to worsen by this share, such as 0.05. */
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
        return new Recipe(file, options, Checks.notNull("lines", lines));
    }

    /** Returns every command, the points and the number of server starts. It starts nothing and queries no GPU. */
    public String dryRun() {
        return new DryRun(RecipePlan.of(file, options, false)).text();
    }

    /**
     * Returns the same points as a recipe in our own YAML, without secrets. It starts nothing.
     *
     * @throws IllegalArgumentException for a job file, or a recipe that is tuned
     */
    public String toYaml() {
        return new DryRun(RecipePlan.of(file, options, false)).yaml();
    }

    /**
     * Returns the points as scenarios, for a {@link Runner} of your own.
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

    private Recipe withSupervision(Settings more) {
        return with(options.withSupervision(options.supervision().plus(more)));
    }

    private Recipe with(RecipeOptions changed) {
        return new Recipe(file, changed, output);
    }

    /**
     * The results and verdict of a run. A run passed if at least one point ran, every point that ran was clean, and
     * every SLO and gate held. {@code toString} has a line for each verdict. Streamgauge implements this.
     */
    public interface Outcome extends Gate.Outcome {
        /** Returns every point, including the points that failed or were skipped. */
        Results results();

        /** Returns a report of the same points, to print or save in any format. */
        Report report();
    }
}
