package dev.streamgauge.toolkit.recipe.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Planner;
import dev.streamgauge.internal.deploy.ShellScript;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.tune.TunerSpec;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.accuracy.LmEval;
import dev.streamgauge.toolkit.internal.MetricNames;
import dev.streamgauge.toolkit.internal.Spelling;
import dev.streamgauge.toolkit.vllm.internal.SearchedLoad;
import dev.streamgauge.toolkit.vllm.internal.ServeFlags;
import dev.streamgauge.toolkit.yaml.internal.Value;
import dev.streamgauge.workload.WorkloadException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.ToDoubleBiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streamgauge's own YAML: every server runs every workload, once for each value of the variables that the two use. */
final class OwnFormat {
    private static final Pattern VARIABLE = Pattern.compile("\\$(\\$)?\\{\\s*([\\w-]+)(?:\\s*\\*\\s*(\\d{1,6}))?\\s*}");
    private static final int MOST_COMBINATIONS = 20_000;

    private final Draft draft;
    private final Value root;
    private final String name;
    private final Map<String, Boolean> takesValue = ServeFlags.workloadFlags();
    private final Map<List<String>, ServeFlags> clients = new HashMap<>();
    private final Map<String, List<String>> matrix = new LinkedHashMap<>();

    OwnFormat(Draft draft, Value root, String fileStem) {
        this.draft = draft;
        // Only a shell would expand it, and a path with one in it would be found wrong much later.
        this.root = root.replacing(scalar -> scalar.text()
                        .replaceFirst("^~/", Matcher.quoteReplacement(System.getProperty("user.home") + "/")))
                .withKeys(
                        "streamgauge name forks warmup-iterations iterations matrix compare servers workloads accuracy slo gates beyond-noise search tune");
        this.name = root.text("name").orElse(fileStem);
    }

    void read() {
        if (root.whole("streamgauge", 1, 1) > 1) {
            throw root.get("streamgauge").error("is a later version of the format than 1; upgrade to read it");
        }
        draft.forks = root.whole("forks", 1, 3);
        draft.warmups = root.whole("warmup-iterations", 0, 1);
        draft.iterations = root.whole("iterations", 1, 3);
        draft.mostForks = root.whole("beyond-noise", 1, 0);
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
        List<String> sides = Stream.concat(
                        Stream.of("server").filter(key -> named("servers").size() > 1),
                        matrix.keySet().stream().filter(key -> !onWorkloads.contains(key)))
                .toList();
        List<String> comparable = Copies.joined(List.of("server"), matrix.keySet());
        draft.compared = root.find("compare")
                .map(keys -> Copies.mapped(keys.items(), key -> key.oneOf(comparable)))
                .orElse(sides);
        LmEval accuracy = root.find("accuracy").map(OwnServers::accuracy).orElse(null);
        named("servers")
                .forEach((serverName, server) -> combinations(variablesIn(server), Map.of())
                        .forEach(values -> readServer(serverName, filled(server, values), values, accuracy)));
        readLimits(
                "slo",
                draft.slo,
                (metric, value) ->
                        value.locating(() -> SettingValues.quantity("the limit", value.text(), metric.unit())));
        readLimits("gates", draft.gates, (metric, value) -> value.locating(() -> allowedLoss(value.text())));
        root.find("tune").ifPresent(this::readTune);
        if (draft.search != null && draft.slo.isEmpty()) {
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
        boolean maximizes =
                tune.withKeys("maximize minimize starts time").find("maximize").isPresent();
        if (maximizes == tune.find("minimize").isPresent()) {
            throw tune.error("needs either maximize or minimize, with a metric such as outputThroughput");
        } else if (named("workloads").size() > 1) {
            throw root.get("workloads")
                    .error(
                            "has several, and a tuner would only pick the easiest; keep one, or make them the parts of a mix");
        }
        Value named = tune.get(maximizes ? "maximize" : "minimize");
        Metric goal = named.locating(() -> TunerSpec.goal(metric(named.text()), maximizes));
        int starts = tune.whole("starts", 1, TunerSpec.USUAL_STARTS);
        tune.locating(() -> Checks.between("starts", starts, 1, TunerSpec.MOST_STARTS));
        Duration time = tune.find("time")
                .map(value -> value.locating(() -> SettingValues.time("the time", value.text())))
                .orElse(null);
        draft.tune = new Draft.Tune(goal, starts, time, this::recipeOf);
        draft.compared = List.of();
    }

    /** Secrets are left out, since the file goes among the results. */
    private String recipeOf(DraftPoint point) {
        String server = point.params.getOrDefault(
                "server", named("servers").keySet().iterator().next());
        Value own = root.get("servers").get(server);
        Secrets secrets = point.server == null
                ? new Secrets(List.of())
                : new ShellScript(new Planner(point.server.spec).command()).secrets();
        Map<String, String> values = point.params;
        UnaryOperator<String> written =
                text -> Secrets.withoutInline(Secrets.withoutUrlCredentials(secrets.scrub(text)))
                        .replace("${", "$${");
        BiPredicate<String, Value> wanted = (key, value) -> !key.equals("header")
                && (value.isMap()
                        || value.isList()
                        || key.matches("api-key-(env|refresh)|client-key")
                        || !Secrets.isSecret(key, value.plain()));
        StringBuilder yaml =
                new StringBuilder("# The settings that the tuner chose. Headers and secrets are left out.\n");
        root.map().forEach((key, value) -> {
            if (key.equals("servers")) {
                yaml.append("servers:\n  ")
                        .append(Json.toText(server))
                        .append(":")
                        .append(filled(own, values).toYaml("    ", written, wanted))
                        .append("\n");
            } else if (!key.matches("matrix|compare|tune")) {
                yaml.append(key)
                        .append(":")
                        .append((key.equals("workloads") ? filled(value, values) : value).toYaml("  ", written, wanted))
                        .append("\n");
            }
        });
        return yaml.toString();
    }

    private Metric metric(String name) {
        // An accuracy is named task.metric.filter.
        boolean isAccuracy = root.find("accuracy").isPresent()
                && name.matches(
                        "(?!ttft|tpot|itl|e2el|(conversation|part|turn|steady|stage|replica|adapter)\\.)[^.]+\\.[^.]+\\.[^.]+");
        return isAccuracy ? Metric.higherIsBetter(name, "score") : MetricNames.parse(name, List.of(Metric.GOODPUT));
    }

    private Map<String, Value> named(String section) {
        if (root.get(section).map().isEmpty()) {
            throw root.get(section).error("is empty; name one");
        }
        return root.get(section).map();
    }

    private void readServer(
            String serverName, Value server, Map<String, String> serverValues, @Nullable LmEval accuracy) {
        boolean exists = server.find("url").isPresent();
        DraftServer launched = exists ? null : server.locating(() -> OwnServers.launched(server, draft));
        Endpoint endpoint = exists ? server.locating(() -> OwnServers.existing(server)) : null;

        named("workloads").forEach((workloadName, workload) -> {
            for (Map<String, String> values : combinations(variablesIn(workload), serverValues)) {
                DraftPoint point = new DraftPoint(name, workload.place());
                point.params.putAll(named("servers").size() > 1 ? Map.of("server", serverName) : Map.of());
                point.params.putAll(named("workloads").size() > 1 ? Map.of("workload", workloadName) : Map.of());
                matrix.keySet().stream()
                        .filter(values::containsKey)
                        .forEach(variable -> point.params.put(variable, values.get(variable)));
                point.server = launched;
                point.endpoint = endpoint;
                point.accuracy = accuracy;
                if (exists && server.find("gpus").isPresent()) {
                    point.metadata.put(
                            "server.gpus", Integer.toString(server.get("gpus").whole(1)));
                }
                point.use(client(filled(workload, values)));
                Map<String, String> rest = new HashMap<>(point.params);
                // A variable that only one of the servers uses does not set it apart from the others.
                rest.keySet()
                        .removeIf(key -> draft.compared.contains(key)
                                || (draft.compared.contains("server") && serverValues.containsKey(key)));
                point.comparedAs = rest;
                draft.add(point);
            }
        });
    }

    private ServeFlags client(Value workload) {
        List<String> flags = Copies.joined(
                flagsOf(workload), draft.search == null ? List.of() : List.of(draft.search.lowestAsFlag()));
        try {
            return clients.computeIfAbsent(flags, key -> ServeFlags.parse(flags, draft.options.simulate()));
        } catch (IllegalArgumentException | WorkloadException e) {
            // The message names the flag, which is the key.
            Value blamed = workload.map().keySet().stream()
                    .filter(key -> Text.reason(e).contains("--" + key))
                    .min(Comparator.comparingInt(key -> Text.reason(e).indexOf("--" + key)))
                    .map(workload.map()::get)
                    .orElse(workload);
            return blamed.locating(() -> {
                throw e;
            });
        }
    }

    private List<String> flagsOf(Value workload) {
        List<String> flags = new ArrayList<>();

        workload.withKeys(takesValue.keySet()).map().forEach((key, value) -> {
            if (!takesValue.getOrDefault(key, true)) {
                flags.addAll(value.flag() ? List.of("--" + key) : List.of());
            } else if (value.isMap() && key.matches("goodput|header|metadata")) {
                String joint = key.equals("goodput") ? ":" : "=";
                value.map()
                        .forEach((part, limit) -> flags.add("--" + key + "=" + part + joint
                                + (joint.equals(":") ? limit.text().replace(" ", "") : limit.text())));
            } else if (key.equals("mix")) {
                value.map().forEach((part, own) -> flags.add("--mix=" + part + "=" + ShellWords.line(flagsOf(own))));
            } else if (key.equals("lora-modules")) {
                value.texts().forEach(adapter -> flags.add("--" + key + "=" + adapter));
            } else if (value.isList()) {
                throw value.error("is a list; put the values in the matrix, and write ${name} here");
            } else {
                flags.add("--" + key + "=" + (value.isMap() ? Json.toText(value.plain()) : value.text()));
            }
        });
        return flags;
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
                if ((long) combinations.size() * variable.getValue().size() > MOST_COMBINATIONS) {
                    String most = Text.count(MOST_COMBINATIONS, "combination");
                    throw root.get("matrix").error("has more than " + most + ", which is the limit");
                }
                combinations = Copies.combined(combinations, variable.getKey(), variable.getValue());
            }
        }
        return combinations;
    }

    private static Value filled(Value value, Map<String, String> values) {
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
