package dev.streamgauge.internal.store;

import static dev.streamgauge.internal.plan.ClientSettings.FORK;
import static dev.streamgauge.internal.plan.ClientSettings.ITERATION;
import static dev.streamgauge.internal.plan.ClientSettings.SHARD;
import static dev.streamgauge.internal.plan.DatasetSettings.*;
import static dev.streamgauge.internal.plan.EndpointSettings.*;
import static dev.streamgauge.internal.plan.EndpointSettings.URL;
import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static dev.streamgauge.internal.plan.ServerSettings.VARIABLES;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;
import static java.util.Map.entry;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.plan.DatasetKind;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reconstructs a plan from the metadata of a stored file in format 1 or 2, which described a run in phrases. No other
 * class knows those phrases, and they must never change, because existing files hold them.
 */
final class LegacyPlans {
    private static final String NUMBER = "(\\d[\\d.]*)";
    private static final String LENGTH = "(\\d+(?:\\.\\.\\d+)?)";
    private static final String DISTRIBUTION = "((?:[a-z]+:)?[\\d.:]+)";
    private static final int DIGEST_LENGTH = 16;

    /** The keys whose values are already written as the setting takes them. */
    private static final Map<String, Setting<?>> PLAIN_KEYS = Map.ofEntries(
            entry("requests", REQUESTS),
            entry("durationSeconds", DURATION),
            entry("maxConcurrency", MAX_CONCURRENCY),
            entry("requestsPerSecond", REQUEST_RATE),
            entry("stages", STAGES),
            entry("warmups", WARMUPS),
            entry("seed", SEED),
            entry("body", EXTRA_BODY),
            entry("sessionHeader", SESSION_HEADER),
            entry("maxModelLen", MAX_MODEL_LEN),
            entry("batchSize", BATCH_SIZE),
            entry("retries", RETRIES),
            entry("traceSpeed", TRACE_SPEED),
            entry("datasetFile", DATASET_PATH),
            entry("lengths", DATASET_DESCRIPTION));

    /** One phrase of a description. Each group of the pattern is the value of a setting, and a pattern with no group turns a switch on. */
    private record Phrase(Pattern pattern, List<Setting<?>> settings) {
        Phrase(String regex, Setting<?>... settings) {
            this(Pattern.compile(regex), List.of(settings));
        }
    }

    private static final List<Phrase> RATE_PHRASES = List.of(
            new Phrase("as recorded", SELF_TIMED),
            new Phrase(
                    "(linear|exponential) ramp(?: from " + NUMBER + "/s to " + NUMBER + "/s)?",
                    RAMP,
                    RAMP_START,
                    RAMP_END),
            new Phrase("burstiness (.+)", BURSTINESS));

    private static final List<Phrase> DATASET_PHRASES = List.of(
            new Phrase("(random|sharegpt|custom|trace|timed_trace)", DATASET),
            new Phrase(
                    "(hf)(?: subset (\\S+))?(?: split (\\S+))?(?: column (.+))?",
                    DATASET,
                    HUB_SUBSET,
                    HUB_SPLIT,
                    HUB_TEXT_COLUMN),
            new Phrase(LENGTH + " in", INPUT_LENGTH),
            new Phrase(LENGTH + " out", OUTPUT_LENGTH),
            new Phrase("(?:a shared prefix|(\\d+) shared prefixes) of (\\d+)", PREFIXES, PREFIX_TOKENS),
            new Phrase("as token ids", TOKEN_IDS),
            new Phrase(LENGTH + " images? of .+", IMAGES),
            new Phrase("in file order", IN_FILE_ORDER),
            new Phrase("chat template", CHAT_TEMPLATE),
            new Phrase("conversations of " + DISTRIBUTION + " turns", TURNS),
            new Phrase("conversations", MULTI_TURN),
            new Phrase("with at least (\\d+)", MIN_TURNS),
            new Phrase(DISTRIBUTION + " in after the first", LATER_INPUT_LENGTH),
            new Phrase(DISTRIBUTION + " out a turn", TURN_OUTPUT_LENGTH),
            new Phrase("thinking for " + DISTRIBUTION + " ms", THINK_MILLIS),
            new Phrase("a system prompt of (\\d+)", SYSTEM_TOKENS),
            new Phrase("(recorded) replies", REPLIES),
            new Phrase("tool result (.+)", TOOL_RESULT),
            new Phrase("(stop|drop-oldest) at overflow", OVERFLOW),
            new Phrase("no history but shares of " + NUMBER + " and " + NUMBER, SHARED_BY_ALL, SHARED_BY_CONVERSATION),
            new Phrase("blocks of (\\d+)", TRACE_BLOCK_TOKENS),
            new Phrase("times in units of " + NUMBER + " s", TRACE_TIME_UNIT),
            new Phrase(
                    "keys (\\S+) (\\S+) (\\S+) (\\S+)",
                    TRACE_TIME_KEY,
                    TRACE_INPUT_KEY,
                    TRACE_OUTPUT_KEY,
                    TRACE_IDS_KEY),
            new Phrase("from " + NUMBER + " s", TRACE_FROM),
            new Phrase("up to " + NUMBER + " s", TRACE_TO),
            new Phrase("the busiest " + NUMBER + " s", TRACE_BUSIEST),
            new Phrase("gaps of at most " + NUMBER + " s", TRACE_MAX_GAP));

    private static final Pattern IMAGE_SIZE = Pattern.compile("(\\d+x\\d+) \\(weight " + NUMBER + "\\)");

    private final Map<String, String> metadata;

    /**
     * A mix stored the digests of its parts as one joined string. This field holds the digests of the parts not yet
     * read.
     */
    private String digests;

    private LegacyPlans(Map<String, String> metadata) {
        this.metadata = metadata;
        this.digests = metadata.getOrDefault("workload.datasetDigest", "");
    }

    static RunPlan read(Map<String, String> metadata, List<Finding> findings) {
        LegacyPlans reader = new LegacyPlans(metadata);
        Map<String, Settings> workloads = new LinkedHashMap<>();
        for (String name : reader.partNames()) {
            workloads.put(name, reader.workload(name));
        }
        boolean isSimulated =
                findings.stream().anyMatch(finding -> finding.kind().equals(Finding.Kind.SIMULATED));
        return new RunPlan(reader.server(isSimulated), workloads, reader.client()).redacted();
    }

    private List<String> partNames() {
        List<String> names = List.of(metadata.getOrDefault("workload.dataset", "")
                .replaceFirst("^a mix of ", "")
                .split(" and ", -1));
        return names.stream().allMatch(name -> metadata.containsKey("workload.part." + name + ".dataset"))
                ? names
                : List.of("");
    }

    private Settings workload(String name) {
        String ofPart = name.isEmpty() ? "" : "part." + name + ".";
        String prefix = "workload." + ofPart;
        Settings part = dataset(metadata.get(prefix + "dataset"));
        for (Map.Entry<String, Setting<?>> key : new TreeMap<>(PLAIN_KEYS).entrySet()) {
            part = with(part, key.getValue(), metadata.get(prefix + key.getKey()));
        }
        // A seed of 0 was recorded whether or not the user had stated one.
        if (part.find(SEED).filter(seed -> seed.value() == 0).isPresent()) {
            part = part.without(SEED);
        }
        // The stages gave the run its duration, which was recorded as well.
        if (part.has(STAGES)) {
            part = part.without(DURATION);
        }
        String rate = metadata.getOrDefault(prefix + "rate", "");
        for (String phrase : rate.replace("Poisson", "burstiness 1")
                .replace("constant", "burstiness inf")
                .split(", ", -1)) {
            part = read(phrase, RATE_PHRASES, part).orElse(part);
        }
        String route = metadata.get(prefix + "route");
        part = "offline".equals(route) ? part.with(OFFLINE, true) : with(part, API, route);
        if ("false".equals(metadata.get(prefix + "streaming"))) {
            part = part.with(WITHOUT_STREAMING, true);
        }
        String adapters = metadata.get(prefix + "adapters");
        if (adapters != null) {
            part = with(
                    part,
                    ADAPTERS,
                    List.of(adapters.replaceFirst(", (in turn|at random)$", "").split(", ", -1)));
            part = part.with(ADAPTER_ASSIGNMENT, adapters.endsWith(", in turn") ? "round-robin" : "random");
        }
        if (metadata.containsKey("sent.repeats")) {
            part = part.with(WITHOUT_REPEATS, true);
        }
        part = with(part, TOKENIZER, metadata.get("sent.tokenizer"));
        // The limits on a mix as a whole were also the default of each part.
        part = with(part, GOODPUT_LIMITS, metadata.getOrDefault(ofPart + "goodput", metadata.get("goodput")));
        return withTasks(withDigest(part));
    }

    /**
     * Parses a dataset's description. One that no built-in dataset would have written belongs to a dataset that the
     * user wrote.
     */
    private static Settings dataset(@Nullable String description) {
        if (description == null) {
            return Settings.NONE;
        }
        String[] halves = description.split(", (?=conversations( of \\S+ turns)?(,|$))", 2);
        boolean isList = halves[0].matches("[\\d,]+ given requests?");
        String known = halves[0].replaceFirst("^jsonl", "custom").replaceFirst("^timed trace", "timed_trace");
        Settings dataset = readAll(known, Settings.NONE)
                .filter(read -> read.has(DATASET) && !halves[0].startsWith("custom"))
                .orElse(Settings.of(DATASET, isList ? DatasetKind.LIST : DatasetKind.OWN)
                        .with(DATASET_DESCRIPTION, halves[0]));
        if (dataset.has(IMAGES)) {
            dataset = with(
                    dataset,
                    IMAGE_SIZES,
                    IMAGE_SIZE
                            .matcher(halves[0])
                            .results()
                            .map(size -> size.group(1) + ":" + size.group(2))
                            .toList());
        }
        if (halves.length > 1) {
            dataset = readAll(halves[1], dataset.with(MULTI_TURN, true)).orElse(dataset);
        }
        // Only a digest of the text was recorded.
        return dataset.has(TOOL_RESULT) ? dataset.with(TOOL_RESULT, Secrets.REDACTED) : dataset;
    }

    private static Optional<Settings> readAll(String phrases, Settings before) {
        Optional<Settings> read = Optional.of(before);
        for (String phrase : phrases.split(", ", -1)) {
            read = read.flatMap(soFar -> read(phrase, DATASET_PHRASES, soFar));
        }
        return read;
    }

    private static Optional<Settings> read(String text, List<Phrase> phrases, Settings before) {
        for (Phrase phrase : phrases) {
            Matcher match = phrase.pattern().matcher(text);
            if (match.matches()) {
                Settings read = before;
                for (int i = 0; i < phrase.settings().size(); i++) {
                    read = with(read, phrase.settings().get(i), match.groupCount() == 0 ? true : match.group(i + 1));
                }
                return Optional.of(read);
            }
        }
        return Optional.empty();
    }

    private Settings withDigest(Settings part) {
        boolean hasDigest = part.find(DATASET)
                .filter(kind -> kind != DatasetKind.RANDOM && kind != DatasetKind.OWN)
                .isPresent();
        if (!hasDigest || digests.length() < DIGEST_LENGTH) {
            return part;
        }
        String own = digests.substring(0, DIGEST_LENGTH);
        digests = digests.substring(DIGEST_LENGTH);
        return part.with(DATASET_DIGEST, own);
    }

    private Settings withTasks(Settings part) {
        Map<String, String> tasks = new TreeMap<>();
        metadata.forEach((key, value) -> {
            if (key.matches("workload\\.(questions|fewShot)\\..*")) {
                tasks.put(key.substring("workload.".length()), value);
            }
        });
        return tasks.isEmpty() ? part : part.with(TASKS, tasks);
    }

    /**
     * Only the command of a launch was recorded, and nothing of the simulator. That is too little to start either
     * server again.
     */
    private Settings server(boolean isSimulated) {
        if (isSimulated || metadata.containsKey("server.command")) {
            Map<String, String> launch = new TreeMap<>(metadata);
            launch.keySet().removeIf(key -> !key.matches("server\\.(command|(env|file)\\..*)"));
            // Each start had a port and a container name of its own.
            launch.replaceAll((key, value) -> value.replaceAll("(?i)(port[ =]|streamgauge-)\\S+", ""));
            return Settings.of(ENGINE, ServerSettings.OWN_LAUNCHER).with(VARIABLES, launch);
        }
        Matcher url = Pattern.compile("(https?://[^/]+)(/.*)").matcher(metadata.getOrDefault("endpoint.url", ""));
        if (!url.matches()) {
            return Settings.NONE;
        }
        Settings server = with(Settings.of(URL, url.group(1)), ROUTE, url.group(2));
        server = with(server, SERVED_MODEL_NAME, metadata.get("endpoint.model"));
        server = with(server, PROXY, metadata.get("endpoint.proxy"));
        server = with(server, ENDPOINT_GPUS, metadata.get("server.gpus"));
        List<String> replicas = new ArrayList<>();
        for (int number = 2; metadata.containsKey("endpoint.replica." + number); number++) {
            replicas.add(metadata.get("endpoint.replica." + number));
        }
        Map<String, String> headers = new TreeMap<>();
        for (String header : metadata.getOrDefault("endpoint.headerNames", "").split(", ", -1)) {
            headers.put(header, Secrets.REDACTED);
        }
        boolean sendsKey = headers.containsKey("authorization");
        headers.keySet().removeAll(List.of("", "authorization", "anthropic-version"));
        return with(with(server, REPLICAS, replicas), ENDPOINT_HEADERS, headers)
                .with(HTTP2, metadata.containsKey("client.http"))
                .with(SENDS_API_KEY, sendsKey);
    }

    private Settings client() {
        Settings client = with(Settings.NONE, FORK, metadata.get("fork"));
        return with(with(client, ITERATION, metadata.get("iteration")), SHARD, metadata.get("shard"));
    }

    /** Users could set any metadata, so a value that is missing or makes no sense is left out and the file still opens. */
    private static Settings with(Settings settings, Setting<?> setting, @Nullable Object written) {
        try {
            return written == null ? settings : settings.withWritten(setting, setting.key(), written);
        } catch (IllegalArgumentException notASetting) {
            return settings;
        }
    }
}
