package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ServerSettings.GPU_COUNT;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.engine.Tool;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.toolkit.yaml.internal.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a job file of rocprofiler-sdk's benchmark suite into a {@link RecipeDraft}. Each job is a command that runs
 * without a profiler and under each of its rocprofv3 modes. The {@code --filter} flags select among the jobs, groups,
 * modes and sets of profiler flags.
 */
final class JobFormat {
    private static final String[] MODES = {
        "baseline", "disabled-sdk-contexts", "sdk-buffer-overhead", "sdk-callback-overhead", "tool-runtime-overhead"
    };
    private static final String SHARED_KEYS =
            "group command benchmark rocprofv3 environment environment-ignore launcher";

    private final RecipeDraft draft;
    private final RecipeOptions.JobFilters filters;
    private final Set<String> labels = new LinkedHashSet<>();

    JobFormat(RecipeDraft draft) {
        this.draft = draft;
        this.filters = draft.options.jobFilters();
    }

    void read(Value file) {
        // These are the suite's own defaults. Each run is a new process, so it counts as a fork.
        draft.forks = 3;
        draft.warmups = 1;
        filters.modes().forEach(mode -> SettingValues.oneOf("--filter-benchmark", mode, MODES));
        Optional<Value> defaults = file.find("defaults");
        List<Value> unread = Copies.joined(
                file.otherKeys("defaults jobs"),
                defaults.map(all -> all.otherKeys(SHARED_KEYS)).orElse(List.of()));
        for (Value job : file.get("jobs").nonEmptyList()) {
            List<Value> unreadOfJob = Copies.joined(unread, job.otherKeys("name " + SHARED_KEYS));
            // A key of the job replaces the same key of the defaults entirely.
            Function<String, Value> owner = key -> job.find(key).isPresent()
                    ? job
                    : defaults.filter(all -> all.find(key).isPresent()).orElse(job);
            List<String> groups =
                    owner.apply("group").find("group").map(Value::texts).orElse(List.of());
            if (matchesFilter(
                            "--filter-name",
                            filters.names(),
                            List.of(job.get("name").text()))
                    && matchesFilter("--filter-group", filters.groups(), groups)) {
                int before = draft.points.size();
                readJob(job, owner);
                draft.points.subList(before, draft.points.size()).forEach(point -> point.warnOfUnread(unreadOfJob));
                owner.apply("environment-ignore")
                        .find("environment-ignore")
                        .ifPresent(patterns -> draft.notes.add("Ignored environment-ignore (" + patterns.place()
                                + "): no inherited variable is ever recorded."));
            }
        }
        if (!labels.isEmpty() && !matchesFilter("--filter-rocprofv3", filters.flagSets(), List.copyOf(labels))) {
            String problem = "it matches no flag set of these jobs, whose labels are " + labels;
            String hint = ". A job's own rocprofv3 replaces the default's";
            throw SettingValues.bad("--filter-rocprofv3", filters.flagSets(), problem + hint);
        }
    }

    private void readJob(Value job, Function<String, Value> owner) {
        for (Value item : owner.apply("benchmark").get("benchmark").items()) {
            String mode = item.oneOf(MODES);
            if (!filters.modes().isEmpty() && !filters.modes().contains(mode)) {
                continue;
            }
            if (mode.equals(MODES[0])) {
                add(job, owner, Map.of("mode", mode), List.of());
                continue;
            }
            Map<String, Value> sets = flagSets(owner.apply("rocprofv3").get("rocprofv3"));
            labels.addAll(sets.keySet());
            sets.forEach((label, flags) -> {
                if (flags.texts().stream().anyMatch(flag -> flag.startsWith("--output-config"))) {
                    throw flags.error(
                            "has --output-config, which would write every variable to a file, secrets included; remove it");
                }
                if (matchesFilter("--filter-rocprofv3", filters.flagSets(), List.of(label))) {
                    Map<String, String> params = new LinkedHashMap<>(Map.of("mode", mode));
                    params.put("flags", label);
                    // In these modes rocprofv3 writes no trace, so it needs no output folder.
                    List<String> start = List.of("rocprofv3", "--benchmark-mode", mode);
                    add(job, owner, params, Copies.joined(start, flags.texts(), List.of("--")));
                }
            });
        }
    }

    /** Returns the sets of rocprofv3 flags by their labels. Sets in a list are labelled by their positions, from 1. */
    private static Map<String, Value> flagSets(Value sets) {
        if (sets.isMap()) {
            return sets.map();
        }
        Map<String, Value> labelled = new LinkedHashMap<>();
        (sets.nonEmptyList().get(0).isList() ? sets.list() : List.of(sets))
                .forEach(flags -> labelled.put(Integer.toString(labelled.size() + 1), flags));
        return labelled;
    }

    private void add(Value job, Function<String, Value> owner, Map<String, String> params, List<String> profiler) {
        List<String> command = words(owner, "command");
        if (command.isEmpty()) {
            throw job.error("has no command; add it");
        }
        Arguments arguments = new Arguments(command.subList(1, command.size()));
        arguments.value("--model").flatMap(draft::renamed).ifPresent(path -> arguments.set("--model", path));
        Optional<Value> variables = owner.apply("environment").find("environment");
        LaunchSpec launch = LaunchSpec.of(new Tool(command.get(0)), "")
                .withArguments(arguments.words())
                .withMounts(arguments.value("--model").map(Path::of).filter(Files::exists).stream()
                        .toList())
                .withWrapper(Copies.joined(words(owner, "launcher"), profiler))
                .withEnvironment(variables.map(JobFormat::variables).orElse(Map.of()));
        OptionalInt gpus = arguments.tokens("--tensor-parallel-size", "-tp");
        if (gpus.isPresent()) {
            launch = launch.with(GPU_COUNT, gpus.getAsInt());
        }
        DraftPoint point = new DraftPoint(job.get("name").text(), job.place());
        point.params.putAll(params);
        point.server = new DraftServer(launch);
        point.server.platform = "rocm";
        point.comparedAs = point.benchmark;
        draft.add(point);
    }

    private static List<String> words(Function<String, Value> owner, String key) {
        return owner.apply(key).find(key).map(SettingKeys::words).orElse(List.of());
    }

    private static Map<String, String> variables(Value all) {
        return all.isMap() ? all.variables() : all.locating(() -> SettingValues.pairs("environment", all.texts()));
    }

    private static boolean matchesFilter(String flag, List<String> patterns, List<String> names) {
        Predicate<Pattern> starts = start -> names.stream().map(start::matcher).anyMatch(Matcher::lookingAt);
        return patterns.isEmpty()
                || patterns.stream()
                        .map(regex -> SettingValues.pattern(flag, regex))
                        .anyMatch(starts);
    }
}
