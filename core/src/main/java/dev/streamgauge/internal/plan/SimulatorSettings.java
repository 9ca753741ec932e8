package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.ValueType;
import java.time.Duration;
import java.util.List;

/** The settings of the simulator. They are the flags of {@code streamgauge simulate}, and the keys of a recipe's simulated server. */
public final class SimulatorSettings {
    /** The value of {@link ServerSettings#ENGINE} for the simulator. */
    public static final String ENGINE_KEY = "simulator";

    public static final SettingGroup SIMULATOR = new SettingGroup("The simulator", Setting.Effect.POINT);

    /** What stands between the regular expression and the text of a scripted reply. */
    public static final String REPLY_SEPARATOR = "=>";

    public static final int MAX_EMBEDDING_WIDTH = 65_536;

    private static final ValueType<Duration> COST = MILLIS.checkedBy(
            (name, time) -> Checks.require(time.compareTo(Duration.ofHours(1)) <= 0, name, time, "an hour or less"));

    private static final ValueType<String> FAULT = matching(
                    "([45]\\d\\d|error-event|disconnect|truncated|stall|empty|malformed)(:[1-9]\\d{0,9})?",
                    "a status from 400 to 599, error-event, disconnect, truncated, stall, empty or malformed, and :N for every Nth request")
            .labelled("KIND[:N]");

    public static final Setting<String> SIMULATOR_HOST = SIMULATOR
            .declare("host", TEXT.labelled("ADDRESS"))
            .inJava("Simulator.host")
            .byDefault("127.0.0.1")
            .help("The address to listen on.");

    public static final Setting<Integer> SIMULATOR_PORT = SIMULATOR
            .declare("port", between(0, 65_535))
            .inJava("Simulator.port")
            .help(
                    "The port to listen on; 0 takes a free one. The default is 8000 for the simulate command, and 0 in a recipe or in Java.");

    public static final Setting<String> SIMULATOR_MODEL = SIMULATOR
            .declare("model", TEXT.labelled("NAME"))
            .inJava("Simulator.model")
            .help("Serve only this name. By default any name is served.");

    public static final Setting<String> SIMULATOR_API_KEY = SIMULATOR
            .declare("api-key", ANY_TEXT.labelled("KEY").checkedBy((name, key) -> Checks.apiKey(key.strip())))
            .inJava("Simulator.apiKey")
            .effect(Setting.Effect.NONE)
            .secret()
            .help("Answer 401 to requests without this key.");

    public static final Setting<Integer> CONTEXT_LENGTH = SIMULATOR
            .declare("max-model-len", atLeast(2))
            .inJava("Simulator.maxModelLen")
            .help("The context length. By default there is no limit.");

    public static final Setting<Integer> MAX_SEQUENCES = SIMULATOR
            .declare("max-num-seqs", atLeast(1))
            .inJava("Simulator.maxNumSeqs")
            .byDefault(256)
            .help("How many requests run at once.");

    public static final Setting<Integer> MAX_BATCHED_TOKENS = SIMULATOR
            .declare("max-num-batched-tokens", atLeast(1))
            .inJava("Simulator.maxNumBatchedTokens")
            .byDefault(8192)
            .help("One step's token budget.");

    public static final Setting<Duration> STEP_TIME = SIMULATOR
            .declare("step-ms", COST)
            .inJava("Simulator.stepTime")
            .byDefault(Duration.ofMillis(4))
            .help("The base time of a step.");

    public static final Setting<Duration> STEP_TIME_PER_SEQUENCE = SIMULATOR
            .declare("step-ms-per-seq", COST)
            .inJava("Simulator.stepTime")
            .byDefault(Duration.ofNanos(30_000))
            .help("What each generating sequence adds to a step.");

    public static final Setting<Duration> PREFILL_TIME_PER_TOKEN = SIMULATOR
            .declare("prefill-ms-per-token", COST)
            .inJava("Simulator.prefillTime")
            .byDefault(Duration.ofNanos(5_000))
            .help("What each prompt token adds to a step.");

    public static final Setting<Duration> FIXED_TTFT = SIMULATOR
            .declare("ttft-ms", COST)
            .inJava("Simulator.fixedTiming")
            .help("A fixed time to the first token, whatever the load. It needs --itl-ms.");

    public static final Setting<Duration> FIXED_ITL = SIMULATOR
            .declare("itl-ms", COST)
            .inJava("Simulator.fixedTiming")
            .help("The fixed time between tokens; 0 floods the client.");

    public static final Setting<Integer> STREAM_INTERVAL = SIMULATOR
            .declare("stream-interval", between(1, 100_000))
            .inJava("Simulator.streamInterval")
            .byDefault(1)
            .help("How many tokens each event after the first carries.");

    public static final Setting<Boolean> PREFIX_CACHING = SIMULATOR
            .declareSwitch("enable-prefix-caching")
            .inJava("Simulator.prefixCaching")
            .help("Skip the prefill of prompt starts that were seen before.");

    public static final Setting<Integer> KV_CACHE_TOKENS = SIMULATOR
            .declare("kv-cache-tokens", between(16, 100_000_000))
            .inJava("Simulator.kvCacheTokens")
            .help("How many tokens the running requests and the prefix cache can hold.");

    public static final Setting<Boolean> WITHOUT_USAGE =
            SIMULATOR.declareSwitch("no-usage").inJava("Simulator.withoutUsage").help("Never report token counts.");

    public static final Setting<Integer> NATURAL_LENGTH = SIMULATOR
            .declare("output-tokens", atLeast(1))
            .inJava("Simulator.outputTokens")
            .help(
                    "The length at which a reply ends by itself. By default it goes on to its request's limit, or has 16 tokens.");

    public static final Setting<List<String>> SCRIPTED_REPLIES = SIMULATOR
            .declare(
                    "reply-to",
                    listOf(ANY_TEXT.labelled("REGEX=>TEXT").checkedBy(SimulatorSettings::checkedScriptedReply)))
            .inJava("Simulator.replyTo")
            .byDefault(List.of())
            .help(
                    "Answer with this text if the regular expression is found in the user's last message. The first match wins.");

    public static final Setting<Integer> TOOL_ROUNDS = SIMULATOR
            .declare("tool-calls", between(0, 1000))
            .inJava("Simulator.toolCalls")
            .byDefault(0)
            .help("How many of a request's tools to call, one after another, before answering each user message.");

    public static final Setting<Integer> EMBEDDING_WIDTH = SIMULATOR
            .declare("embedding-width", between(1, MAX_EMBEDDING_WIDTH))
            .inJava("Simulator.embeddingWidth")
            .byDefault(64)
            .help("How many numbers an embedding has, unless its request asks for other dimensions.");

    /** Whether a function of the user's chooses the replies. */
    public static final Setting<Boolean> OWN_REPLIES =
            SIMULATOR.declareSwitch("own-replies").recordedOnly();

    public static final Setting<List<String>> FAULTS = SIMULATOR
            .declare("fault", listOf(FAULT))
            .inJava("Simulator.fault")
            .byDefault(List.of())
            .help("Fail every Nth request with a status such as 429, or with error-event, disconnect, truncated, stall,"
                    + " empty or malformed.");

    private SimulatorSettings() {}

    private static String checkedScriptedReply(String name, String reply) {
        Checks.matching(
                name,
                reply,
                "(?s).*" + REPLY_SEPARATOR + ".*\\S.*",
                "a regular expression, " + REPLY_SEPARATOR + " and a text, as in 'refund=>It is on its way.'");
        Checks.regex(name, reply.split(REPLY_SEPARATOR, 2)[0]);
        return reply;
    }
}
