package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.plan.ClientSettings.*;
import static dev.streamgauge.internal.plan.DatasetSettings.CHAT_TEMPLATE;
import static dev.streamgauge.internal.plan.DatasetSettings.DATASET_PATH;
import static dev.streamgauge.internal.plan.DatasetSettings.PREFIX_TOKENS;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.*;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.EndpointSettings;
import dev.streamgauge.internal.plan.PlanSettings;
import dev.streamgauge.internal.search.LoadKind;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.internal.CommandLines;
import dev.streamgauge.toolkit.internal.MetricLookup;
import dev.streamgauge.toolkit.internal.SettingFlags;
import dev.streamgauge.toolkit.internal.ShellLine;
import dev.streamgauge.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds the load settings from command-line flags or a recipe's workload, before vLLM's spellings and defaults are
 * translated. {@link #read} translates them into a {@link ParsedLoad}. It also parses {@code --mix} into parts, notes
 * or refuses the settings that have no effect, and makes the load for each point of a sweep or a search.
 *
 * @param shared the settings outside any part. The workload settings among them are the defaults of every part.
 * @param parts each part's own settings by its name; empty unless it is a mix
 */
public record LoadOptions(Settings shared, Map<String, Settings> parts) {
    /** The settings that one part of a mix can have. */
    public static final List<Setting<?>> OF_A_PART = Copies.joined(
            PlanSettings.offered(PlanSettings.WORKLOAD_SETTINGS),
            SettingGroup.offeredBy(
                    VllmFlags.OF_A_PART, VllmFlags.OF_IMAGES, VllmFlags.SAMPLING, VllmFlags.IGNORED_FLAGS));

    /** The keys of a recipe's workload. */
    public static final List<Setting<?>> OF_A_LOAD =
            Copies.joined(OF_A_PART, PlanSettings.offered(PlanSettings.CLIENT_SETTINGS), VllmFlags.OF_A_RUN.all());

    /** The flags of {@code bench serve} that say what to send and where. */
    public static final List<Setting<?>> FLAGS = Copies.joined(
            SettingGroup.offeredBy(EndpointSettings.ENDPOINT, VllmFlags.ADDRESS, VllmFlags.MIXES), OF_A_LOAD);

    /** Parses each value of {@code --mix} into the settings of one part. */
    public static LoadOptions ofFlags(Settings flags) {
        Map<String, Settings> parts = new LinkedHashMap<>();
        for (String typed : flags.get(MIX)) {
            Map.Entry<String, String> part = SettingValues.pairs(MIX.flag(), List.of(typed))
                    .entrySet()
                    .iterator()
                    .next();
            String name = MIX.flag() + " " + Text.oneLine(part.getKey(), 40);
            if (parts.put(part.getKey(), SettingValues.named(name, () -> parsePart(part.getValue()))) != null) {
                throw SettingValues.bad(MIX.flag(), part.getKey(), "two parts have that name; rename one");
            }
        }
        return new LoadOptions(flags.without(MIX), parts);
    }

    private static Settings parsePart(String flags) {
        List<String> words = List.of(CommandLines.withDashes(ShellLine.split(flags)));
        for (Setting<?> setting : FLAGS) {
            if (!OF_A_PART.contains(setting) && new Arguments(words).has(setting.flag())) {
                throw new IllegalArgumentException(setting.flag()
                        + " is for the whole run, and a part takes only flags that say what to send; give it outside"
                        + (setting.equals(EndpointSettings.ROUTE) ? ", or give a custom API's part --route" : ""));
            }
        }
        return SettingFlags.parse(OF_A_PART, words, "streamgauge bench serve");
    }

    public LoadOptions plus(Settings more) {
        return new LoadOptions(shared.plus(more), parts);
    }

    /**
     * Returns the options for a run against the simulator, without the given settings. The server checks cannot be
     * skipped, because they are what marks a result as simulated.
     */
    public LoadOptions simulated(Setting<?>... alsoLeftOut) {
        Map<String, Settings> simulatedParts = new LinkedHashMap<>(parts);
        simulatedParts.replaceAll((name, part) -> part.without(alsoLeftOut));
        return new LoadOptions(shared.without(SKIP_CHECKS).without(alsoLeftOut), simulatedParts);
    }

    public ParsedLoad read() {
        Map<String, Settings> named = parts.isEmpty() ? Map.of("", Settings.NONE) : parts;
        Workload.Mix mix = Workload.mix();
        List<WorkloadPart> translatedParts = new ArrayList<>();
        Set<Setting<?>> unusedByAll = new LinkedHashSet<>(shared.given());
        List<Finding> findings = new ArrayList<>();
        for (Map.Entry<String, Settings> part : named.entrySet()) {
            SettingReader given = new SettingReader(shared.mergedWith(part.getValue()));
            try {
                WorkloadPart translated = new PartTranslation(given).translate(part.getKey());
                translatedParts.add(translated);
                given.unused().stream()
                        .filter(part.getValue()::has)
                        .forEach(setting -> findings.add(noteOnUnused(setting)));
                if (!parts.isEmpty()) {
                    // Adding the part to a mix checks its name and the number of parts.
                    mix = mix.add(part.getKey(), Specs.wrap(WorkloadSpec.of(translated.withName("")), Workload.class));
                }
            } catch (IllegalArgumentException e) {
                throw parts.isEmpty() ? e : errorInPart(part.getKey(), e);
            }
            unusedByAll.retainAll(given.unused());
        }
        unusedByAll.stream().filter(OF_A_PART::contains).forEach(setting -> findings.add(noteOnUnused(setting)));
        return new ParsedLoad(new WorkloadSpec(List.copyOf(translatedParts)), client(), findings);
    }

    /** Returns the load for one point of a sweep or a search, with the given values in place of the user's. */
    public ParsedLoad readAt(Map<LoadKind, Double> loads) {
        // Whether a duration is allowed, and whether a trace keeps its times, depends on there being a cap or a rate.
        Settings varied = shared;
        if (loads.containsKey(LoadKind.CONCURRENCY)) {
            varied = varied.with(
                            MAX_CONCURRENCY, loads.get(LoadKind.CONCURRENCY).intValue())
                    .without(CONVERSATION_CAP);
        }
        if (loads.containsKey(LoadKind.RATE) && !shared.has(STAGES) && !shared.has(RAMP)) {
            varied = varied.with(REQUEST_RATE, loads.get(LoadKind.RATE));
            if (shared.has(TRACE_FILE) && !shared.get(SELF_TIMED)) {
                varied = varied.with(NOT_SELF_TIMED, true);
            }
        }
        ParsedLoad load = new LoadOptions(varied, parts).read();
        WorkloadSpec workload = load.workload();
        for (Map.Entry<LoadKind, Double> kind : loads.entrySet()) {
            workload = kind.getKey().at(workload, kind.getValue());
        }
        return new ParsedLoad(workload, load.client(), load.findings());
    }

    private static SettingException errorInPart(String name, IllegalArgumentException error) {
        String key = error instanceof SettingException about ? "/" + about.key() : "";
        return new SettingException(
                MIX.key() + "/" + name + key,
                MIX.flag() + " " + Text.oneLine(name, 40) + ": " + Text.reason(error),
                error);
    }

    /**
     * Returns a note about an unused setting, because vLLM accepts the flags of one dataset with any other dataset.
     * Throws instead if the setting only works together with a flag that is missing.
     */
    private static Finding noteOnUnused(Setting<?> setting) {
        SettingGroup group = setting.group();
        String needs = "";
        if (group.equals(DatasetSettings.CONVERSATIONS)
                || List.of(MAX_TURNS_BOUND, CONVERSATION_CAP).contains(setting)) {
            needs = "conversations; add --multi-turn";
        } else if (group.equals(DatasetSettings.TRACE)
                || List.of(SELF_TIMED, NOT_SELF_TIMED).contains(setting)) {
            needs = "a trace that has no other times; add --trace FILE, or leave it out";
        } else if (group.equals(DatasetSettings.HUB) || setting.equals(HUB_OUTPUT_LEN)) {
            needs = "--dataset-name hf";
        } else if (group.equals(VllmFlags.OF_IMAGES)) {
            needs = "--dataset-name random-mm";
        } else if (group.equals(DatasetSettings.RANDOM) && !setting.equals(PREFIX_TOKENS)) {
            needs = "--dataset-name random";
        } else if (List.of(DATASET_PATH, CHAT_TEMPLATE).contains(setting)) {
            needs = "a dataset that reads a file; add --dataset-name sharegpt or custom";
        }
        if (!needs.isEmpty()) {
            throw SettingException.about(setting, "is for " + needs);
        }
        String why = group.equals(VllmFlags.IGNORED_FLAGS)
                ? setting.help()
                : "It has no effect with this dataset and these other settings.";
        return Finding.note(Finding.Kind.SETUP, setting.flag() + " was given. " + why);
    }

    private Settings client() {
        Settings client = shared.only(PlanSettings.CLIENT_SETTINGS::contains);
        client.get(ClientSettings.SLO)
                .keySet()
                .forEach(metric -> SettingValues.named(ClientSettings.SLO.flag(), () -> MetricLookup.checked(metric)));
        Map<String, String> metadata = new LinkedHashMap<>();
        shared.find(LABEL).ifPresent(label -> metadata.put("label", label));
        userMetadata()
                .forEach((key, value) ->
                        metadata.put(key.matches("user\\..*|server\\.gpus") ? key : "user." + key, value));
        if (shared.has(RERUN)) {
            String[] position = (shared.get(RERUN) + "/0").split("/", -1);
            client = client.with(FORK, Integer.parseInt(position[0]))
                    .with(ITERATION, Integer.parseInt(position[1]))
                    .with(REPETITION, Integer.parseInt(position[2]));
        }
        return metadata.isEmpty() ? client : client.with(METADATA, metadata);
    }

    /** Returns the entries of {@code --metadata} with their keys as typed and their secrets redacted. */
    public Map<String, String> userMetadata() {
        Map<String, String> pairs = new LinkedHashMap<>(shared.get(METADATA));
        pairs.replaceAll((key, value) -> Secrets.shown(key, Secrets.redactInline(value)));
        return pairs;
    }
}
