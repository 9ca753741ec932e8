package dev.streamgauge.toolkit.recipe.internal;

import static dev.streamgauge.internal.plan.ClientSettings.ALLOW_UNDECIDED;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;
import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_TIME;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.VersionCache;
import dev.streamgauge.internal.judge.Baseline;
import dev.streamgauge.internal.judge.GateSpec;
import dev.streamgauge.internal.judge.Objectives;
import dev.streamgauge.internal.metric.Metrics;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.format.internal.DraftPoint;
import dev.streamgauge.toolkit.format.internal.RecipeDraft;
import dev.streamgauge.toolkit.format.internal.RecipeFile;
import dev.streamgauge.toolkit.format.internal.RecipeFormats;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.format.internal.RecipeWriter;
import dev.streamgauge.toolkit.internal.LaunchFlags;
import dev.streamgauge.toolkit.internal.Spelling;
import dev.streamgauge.workload.WorkloadException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads a recipe, checks the flags of {@code run} against it, and selects and plans its points, without starting a
 * server. It also builds the gate against a baseline, splits the points among shards, writes them as YAML, and refuses
 * a stored result's plan that needs the user's consent and lacks it. {@link RecipeRun} runs the plan and {@link DryRun}
 * shows it.
 */
public final class RecipePlan {
    private static final double DEFAULT_ALLOWED_LOSS = 0.10;
    final RecipeFile file;
    final RecipeOptions options;
    final RecipeDraft draft;
    final List<PlannedPoint> points = new ArrayList<>();
    final Map<String, String> skipped = new LinkedHashMap<>();
    private final VersionCache versions = new VersionCache();
    final int forks;
    final int iterations;

    /** Tests whether {@code --only} selects the point with a given name. */
    final Predicate<String> isSelected;

    private RecipePlan(RecipeFile file, RecipeOptions options) {
        this.file = file;
        this.options = options;
        this.draft = RecipeFormats.read(file, options);
        List<Pattern> only = options.only().stream()
                .map(regex -> SettingValues.pattern("--only", regex))
                .toList();
        this.isSelected = name -> only.isEmpty()
                || only.stream().anyMatch(pattern -> pattern.matcher(name).find());
        int givenForks = Checks.atLeast("--forks", Objects.requireNonNullElse(options.forks(), draft.forks), 1);
        int givenIterations =
                Checks.atLeast("--iterations", Objects.requireNonNullElse(options.iterations(), draft.iterations), 1);
        // Every run of a job is a new process, so --forks and --iterations both set the number of runs.
        int jobRuns = options.forks() == null && options.iterations() != null
                ? givenIterations
                : givenForks * givenIterations;
        this.forks = isJobs() ? jobRuns : givenForks;
        this.iterations = isJobs() ? 1 : givenIterations;
    }

    /** Plans a recipe. If {@code isRealRun} is true, points that need more GPUs than were chosen are skipped. */
    public static RecipePlan of(RecipeFile file, RecipeOptions options, boolean isRealRun) {
        RecipePlan plan = new RecipePlan(file, options);
        plan.checkFlags();
        plan.selectPoints(isRealRun && !options.simulate());
        plan.comparedServers().requireDifferent(point -> Specs.of(requireNonNull(point.launchPlan)));
        return plan;
    }

    boolean isJobs() {
        return !draft.points.isEmpty() && draft.points.get(0).workload == null;
    }

    /** Whether a search or a tuner chooses what is measured. */
    boolean isAdaptive() {
        return draft.search != null || draft.tune != null;
    }

    ComparedServers comparedServers() {
        return new ComparedServers(draft.compared, points);
    }

    /** Throws if the compared sides would run the same server, judging by their commands on this machine. */
    public void requireDifferentSides(Function<LaunchSpec, Command> onThisMachine) {
        comparedServers().requireDifferent(point -> onThisMachine.apply(point.launch(line -> {})));
    }

    /** Throws if a stored result's plan cannot be repeated, or needs the user's consent and does not have it. */
    void requireAllowed() {
        if (draft.refusal != null) {
            throw new IllegalArgumentException(draft.refusal);
        }
        if (!draft.risks.isEmpty() && !options.trustsPlan()) {
            throw new IllegalArgumentException("A result can come from anyone, and the plan in " + file.path + " would "
                    + Text.oneLine(String.join(", and ", draft.risks), 1000) + ":\n\n" + new DryRun(this).text()
                    + "\nIf you trust it, add "
                    + (options.isTyped() ? "--trust-plan" : "trustPlan()")
                    + ". Its own server is not used if you give --base-url or --simulate");
        }
    }

    /** Returns these points as a recipe in our own YAML, with the flags of {@code run} applied and every variable filled in. */
    String yamlOf(List<PlannedPoint> chosen) {
        if (isJobs()) {
            throw new IllegalArgumentException(
                    file.path + " is a job file, whose commands are no servers, so it cannot be written as a recipe");
        }
        // A count that was left open stays open, if our own format has the same default.
        Counts counts = statedCounts()
                .or(new Counts(
                        forks == Counts.DEFAULT.forks() ? -1 : forks,
                        -1,
                        iterations == Counts.DEFAULT.iterations() ? -1 : iterations));
        return RecipeWriter.of(
                draft, counts, chosen.stream().map(PlannedPoint::runPlan).toList());
    }

    Objectives objectivesOf(PlannedPoint point) {
        return point.objectives(draft.slo);
    }

    /** Returns one launch for each distinct server or job. */
    public List<LaunchSpec> launches() {
        requireAllowed();
        Set<Object> seen = new HashSet<>();
        return points.stream()
                .filter(point -> seen.add(point.serverKey()))
                .flatMap(point -> point.launches().stream())
                .toList();
    }

    /** Returns the findings of all points, without duplicates. */
    public List<Finding> findings() {
        return points.stream()
                .flatMap(point -> point.findings.stream())
                .distinct()
                .toList();
    }

    /**
     * Returns the most connections that one part of a workload is certain to hold open at once. It is 0 if every part
     * is paced, because the number then depends on the server's speed.
     */
    public int maxConnections() {
        return points.stream()
                .flatMap(point -> Stream.ofNullable(point.workload))
                .flatMap(workload -> Specs.of(workload).parts().stream())
                .filter(load -> !load.arrivals().isPaced())
                .mapToInt(load -> Math.min(
                        load.maxConcurrency() > 0 ? load.maxConcurrency() : Integer.MAX_VALUE,
                        load.count().orElse(load.maxConcurrency())))
                .reduce(0, Math::max);
    }

    /** Returns the counts that the flags or the file give. */
    Counts statedCounts() {
        return new Counts(
                        Objects.requireNonNullElse(options.forks(), -1),
                        -1,
                        Objects.requireNonNullElse(options.iterations(), -1))
                .or(draft.statedCounts);
    }

    /** Returns the gate. An accuracy is gated only at the points that check it, and an acceptance length only where the baseline has one. */
    GateSpec gate() {
        Set<String> checked = namesWithAccuracy();
        return new GateSpec(
                allowedLosses(),
                options.client().only(ClientSettings.OBJECTIVES, ClientSettings.BUDGET),
                (metric, before, now) -> {
                    if (draft.gatesAcceptance && metric.equals(Metric.ACCEPTANCE_LENGTH)) {
                        return before.estimate(metric).isPresent();
                    }
                    return !Metrics.isAccuracy(metric) || checked.contains(now.name());
                });
    }

    /** Returns the names of the points at which an accuracy is checked. */
    Set<String> namesWithAccuracy() {
        return points.stream()
                .filter(point -> point.draft.accuracy != null && !options.simulate())
                .map(point -> point.name)
                .collect(Collectors.toSet());
    }

    boolean lacksBaseline() {
        return options.baseline() == null && !draft.gates.isEmpty() && !isAdaptive();
    }

    Optional<Baseline> baseline() {
        return Optional.ofNullable(options.baseline())
                .map(path -> new Baseline(
                        path,
                        options.records() || Baseline.at(path).records(),
                        options.isTyped() ? "--record" : Baseline.at(path).recordSwitch()));
    }

    /** Returns the share by which each gated metric may be worse than the baseline. */
    Map<Metric, Double> allowedLosses() {
        Map<Metric, Double> losses = new LinkedHashMap<>(draft.gates);
        if (losses.isEmpty()) {
            boolean allGenerate = points.stream().allMatch(PlannedPoint::generates);
            List<Metric> throughputs = List.of(
                    allGenerate ? Metric.OUTPUT_THROUGHPUT : Metric.REQUEST_THROUGHPUT, Metric.TOTAL_THROUGHPUT);
            List<Metric> defaults = isJobs() ? List.of(Metric.PROCESS_WALL_TIME) : throughputs;
            defaults.forEach(metric -> losses.put(metric, DEFAULT_ALLOWED_LOSS));
        }
        if (draft.gatesAcceptance) {
            losses.put(Metric.ACCEPTANCE_LENGTH, DEFAULT_ALLOWED_LOSS);
        }
        String given = options.allowedLoss();
        if (given != null) {
            losses.replaceAll((metric, loss) -> SettingValues.percent("--fail-on-regression", given));
        }
        return losses;
    }

    private void checkFlags() {
        LaunchFlags.requireContainerFor(options.place(), options.image());
        // These two calls throw if their flags cannot be parsed.
        options.addedArguments();
        options.addedVariables();
        if (options.allowedLoss() != null) {
            SettingValues.percent("--fail-on-regression", options.allowedLoss());
        }
        for (String name : SettingValues.pairs("--model", options.models()).keySet()) {
            if (!draft.modelNames.contains(name)) {
                String advice = draft.modelNames.isEmpty() ? "" : "; " + Spelling.advice(name, draft.modelNames);
                throw SettingValues.bad("--model", name, "the recipe has no such model" + advice);
            }
        }
        if (options.trace() != null && !draft.takesTrace) {
            throw SettingValues.bad(
                    "--trace",
                    options.trace(),
                    "it is for the agentic entries of an InferenceX file; in a recipe of our own, give the workload a trace");
        }
        if (options.records() && options.baseline() == null) {
            throw new IllegalArgumentException("--record is for a baseline; add --baseline FILE.json");
        }
        baseline();
        if (options.allowedLoss() != null && options.baseline() == null) {
            throw new IllegalArgumentException(
                    "--fail-on-regression needs something to compare with; add --baseline DIR");
        }
        if (isAdaptive() && options.baseline() != null) {
            throw new IllegalArgumentException(
                    file.path
                            + " chooses its points as it goes, so they have no baseline; gate the recipe of the point that it finds");
        }
        if (!options.profilers().isEmpty() && isAdaptive()) {
            throw new IllegalArgumentException(file.path
                    + " chooses its points as it goes; leave out --profiler, and profile the point that it finds");
        }
        if (!options.profilers().isEmpty() && isJobs()) {
            throw new IllegalArgumentException(
                    file.path + " is a job file, which names its own profiler modes; leave out --profiler");
        }
        if (isJobs()
                && !options.client()
                        .without(SLO, ALLOW_UNDECIDED, BUDGET_FORKS, BUDGET_TIME)
                        .equals(Settings.NONE)) {
            throw new IllegalArgumentException(file.path
                    + " is a job file, which sends no requests; leave out the timeouts and --max-failure-rate");
        }
        if ((options.simulate() || options.maxRequests() != null) && isJobs()) {
            throw new IllegalArgumentException(
                    file.path
                            + " is a job file, whose commands run as typed, so it cannot be simulated or capped; use --dry-run");
        }
        if (!isJobs() && !draft.points.isEmpty() && options.filtersJobs()) {
            throw new IllegalArgumentException(
                    "The --filter flags are for job files; choose this recipe's points with --only");
        }
    }

    private void selectPoints(boolean onHardware) {
        Set<String> names = new HashSet<>();
        Set<Object> servers = new HashSet<>();
        for (DraftPoint point : draft.points) {
            if (!names.add(point.name())) {
                throw new IllegalArgumentException(point.where + ": a second point is called " + point.name()
                        + (point.name().contains(Secrets.REDACTED)
                                ? ", since a secret is no part of a name; give each secret a server or a workload of its own"
                                : "; rename it"));
            }
            try {
                Optional<String> overBudget = Optional.ofNullable(point.fleet)
                        .flatMap(fleet -> fleet.finish(options, line -> {}).whyOverBudget());
                if (overBudget.isPresent()) {
                    draft.skipped.put(point.name(), overBudget.get());
                } else if (isSelected.test(point.name())) {
                    // Accuracy does not depend on the load, so it is checked once for each server.
                    Object server =
                            Arrays.asList(point.server, point.fleet, point.simulator, String.valueOf(point.endpoint));
                    if (!servers.add(server)) {
                        point.accuracy = null;
                    }
                    point.client = draft.judging.plus(point.client);
                    points.add(new PlannedPoint(point, options, versions, onHardware));
                }
            } catch (IllegalArgumentException | WorkloadException e) {
                throw new IllegalArgumentException(point.where + ": " + point.name() + ": " + Text.reason(e), e);
            }
        }
        draft.skipped.keySet().stream().filter(isSelected).forEach(name -> skipped.put(name, draft.skipped.get(name)));
        if (points.isEmpty() && skipped.isEmpty()) {
            String example = draft.points.isEmpty()
                    ? ""
                    : "; its points are named like " + draft.points.get(0).name() + ", and --dry-run lists them";
            throw new IllegalArgumentException("No point of " + file.path + " is left by the filters" + example);
        }
    }

    /** Returns a sentence on the points that a real run skips for too few devices, or on a recipe whose points are all skipped. */
    public Optional<String> describeSkipped() {
        List<String> reasons = points.stream()
                .flatMap(point -> Stream.ofNullable(point.lackOfGpus))
                .toList();
        if (isWhollySkipped()) {
            return Stream.concat(reasons.stream(), skipped.values().stream())
                    .findFirst()
                    .map(why -> "every point is skipped, the first because " + why);
        }
        return reasons.stream()
                .findFirst()
                .map(why -> "a run skips " + reasons.size() + " of " + Text.count(points.size(), "point")
                        + ", the first because " + why);
    }

    public boolean isWhollySkipped() {
        return points.stream().allMatch(point -> point.lackOfGpus != null);
    }

    /** Returns the notes that are shown to the user before anything starts. */
    public List<String> notes() {
        List<String> notes = new ArrayList<>(draft.notes);
        boolean startsEngines =
                points.stream().anyMatch(point -> point.draft.server != null || point.draft.fleet != null);
        if (startsEngines
                && !(options.serverArgs().isEmpty() && options.addedVariables().isEmpty())) {
            List<String> variables = options.variables().stream()
                    .map(pair -> Secrets.redacted(List.of("--env", pair)).get(1))
                    .toList();
            notes.add("Added to every server: " + ShellWords.line(Copies.joined(variables, options.shownArguments())));
        }
        boolean hasLaunchFlags = !options.serverArgs().isEmpty()
                || !options.devices().isEmpty()
                || options.place() != null
                || options.image() != null
                || !options.addedVariables().isEmpty();
        if (hasLaunchFlags && !points.isEmpty() && !startsEngines) {
            notes.add(
                    "No engine is started here, so --server-arg, --devices, --place, --image and --env change no server.");
        }
        boolean checksAccuracy = points.stream().anyMatch(point -> point.draft.accuracy != null);
        if (options.simulate() && (checksAccuracy || !options.profilers().isEmpty())) {
            notes.add("The simulator has no kernels and no answers, so profilers and accuracy checks are left out.");
        }
        if (lacksBaseline()) {
            notes.add(
                    "The recipe has gates and no baseline, so the run will fail; name one with --baseline, and add --record to make it.");
        }
        if (draft.refusal != null) {
            notes.add(draft.refusal + ".");
        }
        skipped.forEach((name, why) -> notes.add("Skipped " + name + ": " + why + "."));
        return notes.stream().map(note -> Text.oneLine(note, 1000)).toList();
    }

    public List<Scenario> scenarios(Consumer<String> progress) {
        if (isJobs()) {
            throw new IllegalStateException(
                    file.path + " is a job file, which has no server and so no scenarios; run it whole");
        }
        requireAllowed();
        return points.stream()
                .map(point -> Specs.wrap(scenarioOf(point, progress), Scenario.class))
                .toList();
    }

    ScenarioSpec scenarioOf(PlannedPoint point, Consumer<String> progress) {
        return point.scenario(commandFor(point), objectivesOf(point), progress);
    }

    String commandFor(PlannedPoint point) {
        String exactName = "^" + point.name.replaceAll("[\\\\\\[\\](){}.*+?^$|]", "\\\\$0") + "$";
        List<String> only = draft.points.size() == 1 ? List.of() : List.of("--only", exactName);
        List<String> start = List.of("streamgauge", "run", file.path.toString());
        return ShellWords.line(Copies.joined(start, options.measurementFlags(), only));
    }

    /**
     * Splits the points into groups that shards may run separately. Points that share a server or are compared stay in
     * one group, because machines can differ by more than the effect being measured.
     */
    List<List<PlannedPoint>> groups() {
        if (baseline().filter(Baseline::records).isPresent()) {
            throw new IllegalArgumentException("Shards would each record a part of the baseline; record it in one job");
        }
        if (isAdaptive()) {
            throw new IllegalArgumentException(
                    file.path + " chooses each point from the last, so it cannot be shared out; run it in one job");
        }
        // This is a union-find over the indexes of the points.
        int[] parent = IntStream.range(0, points.size()).toArray();
        Map<Object, Integer> first = new HashMap<>();
        for (int i = 0; i < points.size(); i++) {
            for (Object sharedKey : Stream.of(points.get(i).serverKey(), points.get(i).draft.comparedAs)
                    .filter(Objects::nonNull)
                    .toList()) {
                first.putIfAbsent(sharedKey, i);
                parent[root(parent, i)] = root(parent, requireNonNull(first.get(sharedKey)));
            }
        }
        Map<Integer, List<PlannedPoint>> groups = new LinkedHashMap<>();
        for (int i = 0; i < points.size(); i++) {
            groups.computeIfAbsent(root(parent, i), key -> new ArrayList<>()).add(points.get(i));
        }
        return List.copyOf(groups.values());
    }

    private static int root(int[] parent, int index) {
        int root = index;
        while (parent[root] != root) {
            root = parent[root];
        }
        return root;
    }

    public int groupCount() {
        return groups().size();
    }

    List<PlannedPoint> pointsOf(Shard shard) {
        if (shard.count() == 1) {
            return points;
        }
        List<List<PlannedPoint>> groups = groups();
        Set<PlannedPoint> own = new HashSet<>();
        for (int i = shard.index(); i < groups.size(); i += shard.count()) {
            own.addAll(groups.get(i));
        }
        return points.stream().filter(own::contains).toList();
    }

    /** Returns the most nodes that any of a shard's fleets needs. */
    public int nodesOf(Shard shard) {
        return pointsOf(shard).stream().map(PlannedPoint::nodes).reduce(1, Math::max);
    }

    /** Returns the most GPUs that any of a shard's servers needs on one node. */
    public int gpusOf(Shard shard) {
        return pointsOf(shard).stream().map(PlannedPoint::gpusToReserve).reduce(0, Math::max);
    }

    /** Returns a digest that is the same on every machine for the same recipe, flags and dataset files. */
    public String digest() {
        List<String> names = points.stream().map(PlannedPoint::nameAndData).toList();
        return Digests.of(Json.toText(List.of(
                file.text, options.measurementFlags(), options.profilers().toString(), names)));
    }
}
