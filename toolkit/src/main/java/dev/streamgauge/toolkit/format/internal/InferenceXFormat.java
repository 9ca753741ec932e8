package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.internal.Spelling;
import dev.streamgauge.toolkit.plan.internal.RangeRatio;
import dev.streamgauge.toolkit.yaml.internal.Value;
import dev.streamgauge.workload.Trace;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads an InferenceX master file into a {@link RecipeDraft}. It expands each search space into a point for each
 * concurrency, with InferenceX's workload, and skips the entries that cannot be run, such as those that need several
 * nodes. It accepts the layouts from before and after May 2026.
 */
final class InferenceXFormat {
    private static final int CONTEXT_MARGIN = 256;
    private static final String RANGE_RATIO = "0.8";
    private static final int REQUESTS_PER_SLOT = 10;
    private static final int WARMUPS_PER_SLOT = 2;

    private static final Duration AGENTIC_DURATION = Duration.ofHours(1);
    private static final Duration MAX_AGENT_PAUSE = Duration.ofMinutes(5);
    private static final int SIMULATED_SPEED = 1000;
    private static final Pattern RECIPE_FILE = Pattern.compile("CONFIG_FILE=([^\"]{1,200})");
    private static final String ENTRY_KEYS =
            "image model model-prefix runner precision framework multinode disagg seq-len-configs scenarios router kv-p2p-transfer";

    /** This key says whether InferenceX records the CPU's power, which changes nothing that we measure. */
    private static final String HARMLESS_KEY = "cpu-power";

    private final RecipeDraft draft;
    private final Set<String> names = new HashSet<>();

    InferenceXFormat(RecipeDraft draft) {
        this.draft = draft;
    }

    void read(Value file) {
        draft.notes.add(
                "InferenceX keeps each model's other flags and variables in scripts, which are not in this file."
                        + " Add them to every server with --server-arg and --env.");
        file.map().forEach(this::readEntry);
    }

    private void readEntry(String name, Value entry) {
        List<Value> unread = entry.isMap() ? entry.otherKeys(ENTRY_KEYS) : List.of();
        if (entry.isMap() && (entry.flag("multinode", false) || entry.flag("disagg", false))) {
            draft.skipped.put(name, whyNotAFleet(entry));
            return;
        }
        if (!entry.isMap()
                || (entry.find("scenarios").isEmpty()
                        && entry.find("seq-len-configs").isEmpty())) {
            draft.skipped.put(name, "it has no scenarios (" + entry.place() + ")");
            return;
        }
        String framework =
                entry.get("framework").text().toLowerCase(Locale.ROOT).replaceFirst("^trt-?llm$", "trt");
        if (!framework.matches("vllm|sglang|trt")) {
            Spelling.nearest(framework, List.of("vllm", "sglang")).ifPresent(meant -> {
                throw entry.get("framework").error("is " + framework + "; did you mean " + meant + "?");
            });
            draft.skipped.put(name, "its framework is " + framework + ", and we start vllm, sglang and trt");
            return;
        }
        Optional<Value> scenarios = entry.find("scenarios");
        for (Value other : scenarios
                .map(all -> all.otherKeys("fixed-seq-len agentic-coding"))
                .orElse(List.of())) {
            draft.skipped.put(
                    name + "[" + other.key() + "]", "we plan only the scenarios fixed-seq-len and agentic-coding");
        }
        scenarios
                .flatMap(all -> all.find("agentic-coding"))
                .ifPresent(all -> readAgentic(name, entry, framework, all, unread));
        Optional<Value> lengths =
                scenarios.isPresent() ? scenarios.get().find("fixed-seq-len") : entry.find("seq-len-configs");
        lengths.ifPresent(all -> all.nonEmptyList().forEach(each -> readLengths(name, entry, framework, each, unread)));
    }

    /** The flags of such an entry's workers, and how they are started, are not in the master file. */
    private static String whyNotAFleet(Value entry) {
        return Text.found(RECIPE_FILE, Json.toText(entry.plain())).stream()
                        .findFirst()
                        .map(file -> "it needs several nodes, and its workers are set up by the recipe file " + file
                                + ", which Streamgauge does not read")
                        .orElse(
                                "it needs several nodes, and its workers are set up by a script that is not in this file")
                + "; describe them as a fleet in a recipe of your own";
    }

    private void readAgentic(String name, Value entry, String framework, Value scenarios, List<Value> unreadOfEntry) {
        Path sessions = draft.options.trace();
        draft.takesTrace = true;
        if (sessions == null) {
            draft.skipped.put(
                    name + "[agentic-coding]",
                    "it replays agents' sessions; give those with --trace, such as the data set semianalysisai/cc-traces-weka-062126");
            return;
        }
        draft.note(
                "InferenceX begins each agent's session in its middle, with a warm cache. Here each is replayed from its start, so the figures are not InferenceX's.");
        Trace trace = Trace.of(sessions).maxGap(MAX_AGENT_PAUSE);
        if (draft.options.simulate()) {
            draft.note("With --simulate the agents' pauses are " + SIMULATED_SPEED + " times shorter.");
        }
        Workload replay = Workload.replay(draft.options.simulate() ? trace.speed(SIMULATED_SPEED) : trace)
                .chat()
                .duration(AGENTIC_DURATION);
        for (Value scenario : scenarios.nonEmptyList()) {
            // The share of memory matters only with offloading, which is skipped.
            List<Value> unread = Copies.joined(unreadOfEntry, scenario.otherKeys("dram-utilization search-space"));
            readSearchSpace(
                    name,
                    entry,
                    framework,
                    scenario,
                    unread,
                    new Load(Map.of("scenario", "agentic-coding"), 0, replay::maxConcurrency));
        }
    }

    private void readLengths(String name, Value entry, String framework, Value lengths, List<Value> unreadOfEntry) {
        List<Value> unread = Copies.joined(unreadOfEntry, lengths.otherKeys("isl osl search-space"));
        int input = lengths.get("isl").whole(1);
        int output = lengths.get("osl").whole(1);
        IntFunction<Workload> workload =
                concurrency -> Workload.of(RangeRatio.INFERENCEX.dataset(input, output, RANGE_RATIO))
                        .requests(REQUESTS_PER_SLOT * concurrency)
                        .warmups(WARMUPS_PER_SLOT * concurrency)
                        .maxConcurrency(concurrency)
                        .ignoreEos()
                        .temperature(0);
        Map<String, String> params =
                new TreeMap<>(Map.of("isl", Integer.toString(input), "osl", Integer.toString(output)));
        readSearchSpace(
                name, entry, framework, lengths, unread, new Load(params, input + output + CONTEXT_MARGIN, workload));
    }

    /** What one scenario sends at each concurrency. A context length of 0 leaves that to the model. */
    private record Load(Map<String, String> params, int contextLength, IntFunction<Workload> atConcurrency) {}

    private void readSearchSpace(
            String name, Value entry, String framework, Value scenario, List<Value> unreadAbove, Load load) {
        for (Value item : scenario.get("search-space").nonEmptyList()) {
            if (item.find("prefill").or(() -> item.find("decode")).isPresent()) {
                draft.skipped.put(name + "[" + item.place() + "]", "it has workers for prefill and for decode");
                continue;
            }
            List<Value> unread = Copies.joined(unreadAbove, item.otherKeys(InferenceXServer.KEYS)).stream()
                    .filter(other -> !other.key().equals(HARMLESS_KEY))
                    .toList();
            InferenceXServer config = InferenceXServer.of(framework, item);
            Optional<String> unsupported = config.unsupported();
            DraftServer server = null;
            if (unsupported.isEmpty()) {
                server = item.locating(
                        () -> server(entry, config, load.contextLength, Collections.max(concurrencies(item))));
            }
            for (int concurrency : concurrencies(item)) {
                DraftPoint point = new DraftPoint(name, item.place());
                point.params.putAll(load.params);
                point.params.putAll(config.params());
                point.params.put("conc", Integer.toString(concurrency));
                if (unsupported.isPresent()) {
                    draft.skipped.put(point.name(), unsupported.get());
                    continue;
                }
                point.server = server;
                point.warnOfUnread(unread);
                point.metadata.put("model", entry.get("model").text());
                Workload workload = item.locating(() -> load.atConcurrency.apply(concurrency));
                // Draft tokens are accepted far less often without the chat template.
                point.workload = config.usesMtp() ? workload.chat() : workload;
                if (config.usesMtp()) {
                    String drafts = "The file does not say how many tokens MTP drafts, so it is ";
                    point.findings.add(Finding.note(Finding.Kind.SETUP, drafts + InferenceXServer.DRAFT_TOKENS + "."));
                }
                // Ranges that overlap give the same point twice.
                if (names.add(point.name())) {
                    draft.add(point);
                }
            }
        }
    }

    private DraftServer server(Value entry, InferenceXServer config, int contextLength, int highestConcurrency) {
        DraftServer server = new DraftServer(
                Specs.of(config.launcher(draft.model(entry.get("model").text()), contextLength, highestConcurrency)));
        // A runner has a name such as mi300x, b200-trt or cluster:mi355x-amds.
        String runner = entry.get("runner").text().toLowerCase(Locale.ROOT);
        server.gpu = runner.replaceFirst(".*:", "").replaceFirst("[-_].*", "");
        server.platform = server.gpu.startsWith("mi") ? "rocm" : "cuda";
        // The container runtime of InferenceX's cluster has a # after the registry, where Docker has a /.
        server.image = entry.get("image").text().replace('#', '/');
        return server;
    }

    /**
     * Returns the item's list of concurrencies, or else doubles from the start of its range. The end of the range is
     * always included.
     */
    private static List<Integer> concurrencies(Value item) {
        if (item.find("conc-list").isPresent()) {
            if (item.find("conc-start").or(() -> item.find("conc-end")).isPresent()) {
                throw item.get("conc-list").error("is given beside conc-start or conc-end; use the list or the range");
            }
            return item.get("conc-list").nonEmptyList().stream()
                    .map(value -> value.whole(1))
                    .toList();
        }
        int start = item.get("conc-start").whole(1);
        int end = item.get("conc-end").whole(start);
        return Stream.concat(Stream.iterate(start, value -> value < end, value -> 2 * value), Stream.of(end))
                .toList();
    }
}
