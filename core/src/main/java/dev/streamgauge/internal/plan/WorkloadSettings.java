package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Declares the settings of a workload, or of one part of a mix, apart from those in {@link DatasetSettings}. */
public final class WorkloadSettings {
    /** How many requests are sent. */
    public static final SettingGroup AMOUNT = new SettingGroup("How much to send", Setting.Effect.WORKLOAD);

    /** When requests are due. {@link Arrivals} reads and writes these as one value. */
    public static final SettingGroup RATE = new SettingGroup("Rates", Setting.Effect.WORKLOAD);

    /** What goes with each request. */
    public static final SettingGroup REQUEST = new SettingGroup("Requests", Setting.Effect.WORKLOAD);

    private static final ValueType<Double> ABOVE_ZERO = number(value -> value > 0, "a number above 0, or inf");

    private static final ValueType<Map<String, String>> PATTERNS = PAIRS.labelled("NAME=REGEX")
            .checkedBy((name, patterns) -> {
                patterns.forEach((check, regex) ->
                        Checks.regex(name + " " + Checks.notBlank("the name of a check", check), regex));
                return patterns;
            });

    /** A seed, and whether it was picked at random for this invocation. */
    public record Seed(long value, boolean isRandom) {
        public static Seed random() {
            return new Seed(ThreadLocalRandom.current().nextLong(1, 1L << 53), true);
        }

        private static Seed parse(String name, String text) {
            if (text.equals("random")) {
                return random();
            }
            try {
                return new Seed(Long.parseLong(text), false);
            } catch (NumberFormatException e) {
                throw SettingValues.bad(name, text, "use a whole number, or random");
            }
        }
    }

    public static final Setting<Integer> REQUESTS = AMOUNT.declare("requests", atLeast(1))
            .inJava("Workload.requests")
            .help("How many requests or conversations to measure. The default is 1000, or no limit with a duration.");

    public static final Setting<Duration> DURATION = AMOUNT.declare("duration", TIME)
            .inJava("Workload.duration")
            .help("Stop sending after this long, such as 90s or 5m, and let the requests in flight finish.");

    public static final Setting<Integer> MAX_CONCURRENCY = AMOUNT.declare("max-concurrency", atLeast(1))
            .inJava("Workload.maxConcurrency")
            .help("The most requests or conversations in flight. By default there is no cap.");

    public static final Setting<Integer> WARMUPS = AMOUNT.declare("num-warmups", atLeast(0))
            .inJava("Workload.warmups")
            .byDefault(0)
            .help("How many unmeasured requests to send first.");

    public static final Setting<Seed> SEED = AMOUNT.declare("seed", single("SEED", Seed::parse, Seed::value))
            .inJava("Workload.seed")
            .effect(Setting.Effect.POINT)
            .help(
                    "A whole number that repeats the very same prompts, or random. By default each run has fresh text of the same lengths.");

    public static final Setting<Boolean> WITHOUT_REPEATS = AMOUNT.declareSwitch("no-oversample")
            .inJava("Workload.withoutRepeats")
            .effect(Setting.Effect.POINT)
            .help("Stop when the dataset runs out, in place of starting it over.");

    public static final Setting<Double> REQUEST_RATE = RATE.declare("request-rate", ABOVE_ZERO.labelled("PER_SECOND"))
            .inJava("Workload.rate")
            .byDefault(Double.POSITIVE_INFINITY)
            .help("Requests a second, where inf sends them all at once.");

    public static final Setting<Double> BURSTINESS = RATE.declare("burstiness", ABOVE_ZERO.labelled("SHAPE"))
            .inJava("Rate.burstiness")
            .byDefault(1.0)
            .help("The shape of the gaps between requests: 1 is Poisson, less is burstier, and inf is even.");

    public static final Setting<String> RAMP = RATE.declare("ramp-up-strategy", oneOf("linear", "exponential"))
            .inJava("Rate.linearRamp")
            .help("How the rate changes from the first request to the last: linear or exponential.");

    public static final Setting<Double> RAMP_START = RATE.declare("ramp-up-start-rps", POSITIVE.labelled("PER_SECOND"))
            .inJava("Rate.linearRamp")
            .help("The rate at the first request of a ramp.");

    public static final Setting<Double> RAMP_END = RATE.declare("ramp-up-end-rps", POSITIVE.labelled("PER_SECOND"))
            .inJava("Rate.linearRamp")
            .help("The rate at the last request of a ramp.");

    public static final Setting<List<Stage>> STAGES = RATE.declare(
                    "stages", single("TIME:RATE,...", Stage::parseAll, Stage::writeAll))
            .inJava("Workload.stage")
            .help("Rates in turn, such as 2m:10,20s:80,5m:10. A ramp is written like 5m:10..50.");

    public static final Setting<Boolean> SELF_TIMED = RATE.declareSwitch("self-timed")
            .inJava("Workload.replay")
            .help("Send a trace at its own times. That is the default, unless a rate is given with --trace.");

    public static final Setting<String> API = REQUEST.declare(
                    "api",
                    oneOf(
                            "completions",
                            "chat",
                            "responses",
                            "messages",
                            "ollama",
                            "embeddings",
                            "rerank",
                            CustomApiSettings.API_NAME))
            .inJava("Workload.api")
            .byDefault("completions")
            .help("The API to speak: completions, chat, responses, messages, ollama, embeddings, rerank or custom.");

    public static final Setting<Boolean> WITHOUT_STREAMING = REQUEST.declareSwitch("no-streaming")
            .inJava("Workload.streaming")
            .help("Ask for whole replies. The result then has no TTFT, TPOT or ITL.");

    public static final Setting<Map<String, @Nullable Object>> EXTRA_BODY = REQUEST.declare("extra-body", JSON_OBJECT)
            .inJava("Workload.extraBody")
            .byDefault(Map.of())
            .help("Fields for every request's body, which replace all others. A null removes a field.");

    public static final Setting<Map<String, String>> HEADERS = REQUEST.declare(
                    "header", PAIRS.checkedBy(WorkloadSettings::checkedHeaders))
            .inJava("Workload.header")
            .byDefault(Map.of())
            .effect(Setting.Effect.POINT)
            .secret()
            .severalWords()
            .help("HTTP headers. The API key comes from OPENAI_API_KEY.");

    public static final Setting<Map<String, String>> HEADER_FILES = REQUEST.declare(
                    "header-file", PAIRS.labelled("NAME=FILE").checkedBy(WorkloadSettings::checkedHeaders))
            .inJava("Workload.headerFile")
            .byDefault(Map.of())
            .effect(Setting.Effect.POINT)
            .namesFiles()
            .help(
                    "A header whose value is the file's next line for each request or conversation, such as a token for each user.");

    public static final Setting<List<String>> RESPONSE_HEADERS = REQUEST.declare(
                    "keep-response-header",
                    listOf(TEXT.labelled("NAME").checkedBy((name, header) -> Checks.anyHeaderName(header))))
            .inJava("Workload.keepResponseHeader")
            .byDefault(List.of())
            .effect(Setting.Effect.POINT)
            .help("A response header to keep with each request in the result. It can be repeated.");

    public static final Setting<Map<String, String>> REQUIRED_TEXT = REQUEST.declare("check-matches", PATTERNS)
            .inJava("Workload.checkMatches")
            .byDefault(Map.of())
            .effect(Setting.Effect.POINT)
            .help("A named check that fails a reply unless the regular expression is found in its text.");

    public static final Setting<Map<String, String>> FORBIDDEN_TEXT = REQUEST.declare("check-does-not-match", PATTERNS)
            .inJava("Workload.checkDoesNotMatch")
            .byDefault(Map.of())
            .effect(Setting.Effect.POINT)
            .help("A named check that fails a reply if the regular expression is found in its text.");

    public static final Setting<Duration> CANCEL_AFTER = REQUEST.declare("cancel-after", TIME)
            .inJava("Workload.cancel")
            .help("Cancel a request that has not ended this long after it was sent, as a user who gives up does.");

    public static final Setting<Double> CANCEL_SHARE = REQUEST.declare("cancel-share", SHARE)
            .inJava("Workload.cancel")
            .byDefault(1.0)
            .help("The share of the requests whose users give up after that time, such as 0.1 or 10%.");

    public static final Setting<String> SESSION_HEADER = REQUEST.declare(
                    "session-header", TEXT.labelled("NAME").checkedBy((name, header) -> Checks.headerName(header)))
            .inJava("Workload.sessionHeader")
            .byDefault("x-session-id")
            .help("The header that carries each conversation's id.");

    public static final Setting<Integer> MAX_MODEL_LEN = REQUEST.declare("max-model-len", atLeast(2))
            .inJava("Workload.maxModelLen")
            .help("The context length; longer requests are left out. The default is the server's.");

    public static final Setting<Integer> BATCH_SIZE = REQUEST.declare("random-batch-size", between(1, 65_536))
            .inJava("Workload.batchSize")
            .byDefault(1)
            .help("How many texts each request to embed or rerank carries.");

    public static final Setting<List<String>> ADAPTERS = REQUEST.declare(
                    "lora-modules", listOf(TEXT.labelled("NAME")).checkedBy(WorkloadSettings::checkedAdapters))
            .inJava("Workload.adapters")
            .byDefault(List.of())
            .severalWords()
            .help("LoRA adapters to share the requests among.");

    public static final Setting<String> ADAPTER_ASSIGNMENT = REQUEST.declare(
                    "lora-assignment", oneOf("random", "round-robin"))
            .inJava("Workload.adaptersInTurn")
            .byDefault("random")
            .help("How each request's adapter is chosen: random or round-robin.");

    public static final Setting<Integer> RETRIES = REQUEST.declare("retries", between(0, 100))
            .inJava("Workload.retries")
            .byDefault(0)
            .help("How often to send a request again after a 429, 503 or 529, with its clock running.");

    public static final Setting<String> REQUEST_ID_PREFIX = REQUEST.declare(
                    "request-id-prefix", matching("[!-~]{0,100}", "up to 100 ASCII characters, without spaces"))
            .inJava("Workload.requestIdPrefix")
            .effect(Setting.Effect.POINT)
            .help("Send and keep an X-Request-Id that starts with this.");

    public static final Setting<String> TOKENIZER = REQUEST.declare("tokenizer", TEXT.labelled("NAME"))
            .inJava("Workload.tokenizer")
            .effect(Setting.Effect.POINT)
            .help("A path or a Hub name. The default is the model's tokenizer, or else the server's.");

    public static final Setting<Map<String, Duration>> GOODPUT_LIMITS = REQUEST.declare("goodput", GoodputLimits.TYPE)
            .inJava("Workload.goodput")
            .effect(Setting.Effect.POINT)
            .severalWords()
            .help("Limits on ttft, tpot and e2el, such as ttft:500 tpot:50, which give the run the metric goodput.");

    /** The name of a tokenizer that the user wrote. */
    public static final Setting<String> OWN_TOKENIZER = REQUEST.declare("own-tokenizer", ANY_TEXT)
            .effect(Setting.Effect.POINT)
            .recordedOnly();

    /** Describes each function that the user wrote for this workload, such as a check. */
    public static final Setting<List<String>> OWN_FUNCTIONS = REQUEST.declare("own-functions", listOf(ANY_TEXT))
            .byDefault(List.of())
            .effect(Setting.Effect.POINT)
            .recordedOnly();

    /** Whether the engine's offline benchmark made the requests, with no server and no client. */
    public static final Setting<Boolean> OFFLINE =
            REQUEST.declareSwitch("offline").recordedOnly();

    private WorkloadSettings() {}

    static Map<String, String> checkedHeaders(String name, Map<String, String> headers) {
        Map<String, String> checked = new LinkedHashMap<>();
        headers.forEach((header, value) ->
                checked.put(Checks.headerName(header), Checks.headerValue("the header " + header, value)));
        return Collections.unmodifiableMap(checked);
    }

    private static List<String> checkedAdapters(String name, List<String> adapters) {
        Checks.between("the number of adapters", adapters.size(), 1, 1000);
        return adapters;
    }
}
