package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.toolkit.format.internal.RecipeSettings.*;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.MIX;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.tune.TunerSpec;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.internal.MetricLookup;
import dev.streamgauge.toolkit.internal.Spelling;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import dev.streamgauge.toolkit.plan.internal.ParsedLoad;
import dev.streamgauge.toolkit.vllm.internal.SearchedLoad;
import dev.streamgauge.toolkit.yaml.internal.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToDoubleBiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads Streamgauge's own YAML format into a {@link RecipeDraft}. Every server runs every workload, once for each
 * combination of the matrix variables that the two use. It also reads and checks the recipe's counts, SLOs, gates,
 * search and tuning, and decides which points are compared with each other.
 */
final class OwnFormat {
    private static final Pattern VARIABLE = Pattern.compile("\\$(\\$)?\\{\\s*([\\w-]+)(?:\\s*\\*\\s*(\\d{1,6}))?\\s*}");
    private static final int MAX_COMBINATIONS = 20_000;

    private final RecipeDraft draft;
    private final Value root;
    private final String name;
    private final Settings topLevel;

    /** A workload is read once for each combination of its own variables, so that a random seed is the same on every server. */
    private final Map<List<?>, ParsedLoad> loads = new HashMap<>();

    private final Map<String, List<String>> matrix = new LinkedHashMap<>();

    OwnFormat(RecipeDraft draft, Value root, String fileStem) {
        this.draft = draft;
        // Expand a leading ~ here. No shell will, and a path that kept it would fail only much later.
        this.root = root.replacing(scalar ->
                scalar.text().replaceFirst("^~/", Matcher.quoteReplacement(System.getProperty("user.home") + "/")));
        this.topLevel = SettingKeys.read(
                this.root,
                RecipeSettings.topLevelKeys(),
                "matrix",
                "compare",
                "servers",
                "workloads",
                "accuracy",
                "slo",
                "gates",
                "search",
                "tune");
        this.name = topLevel.find(RECIPE_NAME).orElse(fileStem);
    }

    void read() {
        if (topLevel.get(FORMAT_VERSION) > 1) {
            throw root.get("streamgauge").error("is a later version of the format than 1; upgrade to read it");
        }
        draft.forks = topLevel.get(FORKS);
        draft.warmups = topLevel.get(WARMUP_ITERATIONS);
        draft.iterations = topLevel.get(ITERATIONS);
        draft.statedCounts = new Counts(
                topLevel.has(FORKS) ? draft.forks : -1, -1, topLevel.has(ITERATIONS) ? draft.iterations : -1);
        draft.judging = Settings.NONE
                .withIfGiven(BUDGET_FORKS, topLevel.find(BEYOND_NOISE).orElse(null))
                .plus(topLevel.only(ClientSettings.OBJECTIVES, ClientSettings.BUDGET));
        for (String key : List.of(RECIPE_NAME.key(), "accuracy", "slo", "gates", "search")) {
            root.find(key).ifPresent(section -> draft.ownSections.put(key, section.plain()));
        }
        root.fields("matrix").forEach((variable, values) -> {
            if (variable.matches("server|workload") || values.items().isEmpty()) {
                throw values.error(
                        "cannot be a variable; give it another name than server or workload, and at least one value");
            }
            matrix.put(variable, values.texts().stream().distinct().toList());
        });
        root.find("search").ifPresent(this::readSearch);
        Set<String> onServers = variablesIn(root.get("servers"));
        Set<String> onWorkloads = variablesIn(root.get("workloads"));
        for (String variable : matrix.keySet()) {
            if (!onServers.contains(variable) && !onWorkloads.contains(variable)) {
                Value unused = root.get("matrix").get(variable);
                throw unused.error("is not used; write ${" + variable + "} in a server or a workload");
            }
        }
        List<String> comparedByDefault = new ArrayList<>();
        if (named("servers").size() > 1) {
            comparedByDefault.add("server");
        }
        matrix.keySet().stream().filter(key -> !onWorkloads.contains(key)).forEach(comparedByDefault::add);
        List<String> comparable = Copies.joined(List.of("server"), matrix.keySet());
        draft.compared = root.find("compare")
                .map(keys ->
                        keys.items().stream().map(key -> key.oneOf(comparable)).toList())
                .orElse(comparedByDefault);
        LmEval accuracy = root.find("accuracy").map(OwnServers::accuracy).orElse(null);
        named("servers")
                .forEach((serverName, server) -> combinations(variablesIn(server), Map.of())
                        .forEach(values -> readServer(serverName, substituted(server, values), values, accuracy)));
        readLimits(
                "slo",
                draft.slo,
                (metric, value) ->
                        value.locating(() -> SettingValues.quantity("the limit", value.text(), metric.unit())));
        readLimits("gates", draft.gates, (metric, value) -> value.locating(() -> allowedLoss(value.text())));
        root.find("tune").ifPresent(this::readTune);
        if (draft.search != null
                && draft.slo.isEmpty()
                && draft.options.client().get(SLO).isEmpty()
                && draft.points.stream().anyMatch(point -> !point.client.has(SLO))) {
            throw root.get("search").error("has no objective to meet; add an slo");
        }
    }

    private void readSearch(Value search) {
        if (search.withKeys("concurrency rate trace-speed").map().size() != 1
                || root.find("tune").isPresent()
                || root.find("accuracy").isPresent()) {
            throw search.error(
                    "takes one of concurrency, rate and trace-speed, in a recipe with no tune and no accuracy");
        }
        search.map()
                .forEach((load, range) -> draft.search =
                        range.locating(() -> SearchedLoad.parse(load + "=" + String.join("..", range.texts()))));
    }

    private void readTune(Value tune) {
        Settings given = SettingKeys.read(tune, RecipeSettings.TUNE.all());
        boolean maximizes = given.has(MAXIMIZE);
        if (maximizes == given.has(MINIMIZE)) {
            throw tune.error("needs either maximize or minimize, with a metric such as outputThroughput");
        } else if (named("workloads").size() > 1) {
            throw root.get("workloads")
                    .error(
                            "has several, and a tuner would only pick the easiest; keep one, or make them the parts of a mix");
        }
        Value named = tune.get(maximizes ? "maximize" : "minimize");
        Metric goal = named.locating(() -> TunerSpec.goal(metric(named.text()), maximizes));
        draft.tune = new RecipeDraft.Tune(
                goal, given.get(TUNING_STARTS), given.find(TUNING_TIME).orElse(null));
        draft.compared = List.of();
    }

    private Metric metric(String name) {
        // An accuracy is named task.metric.filter.
        boolean isAccuracy = root.find("accuracy").isPresent()
                && name.matches(
                        "(?!ttft|tpot|itl|e2el|(conversation|part|turn|steady|stage|replica|adapter)\\.)[^.]+\\.[^.]+\\.[^.]+");
        return isAccuracy ? Metric.higherIsBetter(name, "score") : MetricLookup.parse(name, List.of());
    }

    private Map<String, Value> named(String section) {
        if (root.get(section).map().isEmpty()) {
            throw root.get(section).error("is empty; name one");
        }
        return root.get(section).map();
    }

    private void readServer(
            String serverName, Value server, Map<String, String> serverValues, @Nullable LmEval accuracy) {
        Consumer<DraftPoint> serving = SettingKeys.locating(server, () -> OwnServers.read(server, draft));
        named("workloads").forEach((workloadName, workload) -> {
            if (!serversOf(workload).contains(serverName)) {
                return;
            }
            Set<String> variables = variablesIn(workload);
            for (Map<String, String> values : combinations(variables, serverValues)) {
                DraftPoint point = new DraftPoint(name, workload.place());
                if (named("servers").size() > 1) {
                    point.params.put("server", serverName);
                }
                if (named("workloads").size() > 1) {
                    point.params.put("workload", workloadName);
                }
                matrix.keySet().stream()
                        .filter(values::containsKey)
                        .forEach(variable -> point.params.put(variable, values.get(variable)));
                serving.accept(point);
                point.accuracy = accuracy;
                Map<String, String> ownValues = new HashMap<>(values);
                ownValues.keySet().retainAll(variables);
                point.use(loads.computeIfAbsent(
                        List.of(workloadName, ownValues), key -> load(substituted(workload, values))));
                Map<String, String> sharedParams = new HashMap<>(point.params);
                // When servers are compared, ignore their variables too, so that a variable that only one server uses
                // does not keep its points out of the comparison.
                sharedParams
                        .keySet()
                        .removeIf(key -> draft.compared.contains(key)
                                || (draft.compared.contains("server") && serverValues.containsKey(key)));
                point.comparedAs = sharedParams;
                draft.add(point);
            }
        });
    }

    private List<String> serversOf(Value workload) {
        List<String> all = List.copyOf(named("servers").keySet());
        return workload.find("servers")
                .map(names ->
                        names.items().stream().map(each -> each.oneOf(all)).toList())
                .orElse(all);
    }

    private ParsedLoad load(Value workload) {
        Map<String, Settings> parts = new LinkedHashMap<>();
        workload.fields(MIX.key())
                .forEach((part, keys) -> parts.put(part, SettingKeys.read(keys, LoadOptions.OF_A_PART)));
        LoadOptions options = draft.adapted(
                new LoadOptions(SettingKeys.read(workload, LoadOptions.OF_A_LOAD, MIX.key(), "servers"), parts));
        return SettingKeys.locating(
                workload, () -> draft.search == null ? options.read() : draft.search.lowestOf(options));
    }

    private void readLimits(String section, Map<Metric, Double> limits, ToDoubleBiFunction<Metric, Value> read) {
        root.fields(section).forEach((name, limit) -> {
            Metric metric = limit.locating(() -> metric(name));
            limits.put(metric, read.applyAsDouble(metric, limit));
        });
    }

    private Set<String> variablesIn(Value value) {
        Set<String> used = new HashSet<>();
        value.replacing(scalar -> {
            for (Matcher match = VARIABLE.matcher(scalar.text()); match.find(); ) {
                String variable = match.group(2);
                if (match.group(1) == null && used.add(variable) && !matrix.containsKey(variable)) {
                    String advice = matrix.isEmpty() ? "add it there" : Spelling.advice(variable, matrix.keySet());
                    throw scalar.error("uses ${" + variable + "}, which is not in the matrix; " + advice);
                }
            }
            return "";
        });
        return used;
    }

    private List<Map<String, String>> combinations(Set<String> variables, Map<String, String> fixed) {
        List<Map<String, String>> combinations = List.of(fixed);
        for (Map.Entry<String, List<String>> variable : matrix.entrySet()) {
            if (variables.contains(variable.getKey()) && !fixed.containsKey(variable.getKey())) {
                if ((long) combinations.size() * variable.getValue().size() > MAX_COMBINATIONS) {
                    String limit = Text.count(MAX_COMBINATIONS, "combination");
                    throw root.get("matrix").error("has more than " + limit + ", which is the limit");
                }
                combinations = Copies.combined(combinations, variable.getKey(), variable.getValue());
            }
        }
        return combinations;
    }

    private static Value substituted(Value value, Map<String, String> values) {
        return value.replacing(scalar -> VARIABLE.matcher(scalar.text()).replaceAll(match -> {
            String text =
                    match.group(1) != null ? match.group().substring(1) : requireNonNull(values.get(match.group(2)));
            if (match.group(3) == null || match.group(1) != null) {
                return Matcher.quoteReplacement(text);
            }
            return Text.plain(scalar.locating(() -> SettingValues.number(match.group(2), text))
                    * Integer.parseInt(match.group(3)));
        }));
    }

    private static double allowedLoss(String percent) {
        return SettingValues.percent("the allowed loss", percent);
    }
}
