package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.ValueType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Declares the settings that say where a workload's prompts come from. Each group but the first applies only to some kinds of dataset. */
public final class DatasetSettings {
    public static final SettingGroup ANY_DATASET = new SettingGroup("Datasets", Setting.Effect.WORKLOAD);
    public static final SettingGroup RANDOM = new SettingGroup("Random prompts", Setting.Effect.WORKLOAD);
    public static final SettingGroup FILE = new SettingGroup("Datasets", Setting.Effect.WORKLOAD);
    public static final SettingGroup HUB = new SettingGroup("Datasets", Setting.Effect.WORKLOAD);
    public static final SettingGroup CONVERSATIONS = new SettingGroup("Conversations", Setting.Effect.WORKLOAD);
    public static final SettingGroup TRACE = new SettingGroup("Traces", Setting.Effect.WORKLOAD);

    public static final int MAX_PROMPT_TOKENS = 100_000_000;
    public static final int MAX_TURN_TOKENS = 10_000_000;
    public static final int MAX_TURNS = 10_000;
    public static final int MAX_IMAGES = 255;

    private static final ValueType<Double> RATIO = single("R", SettingValues::share, share -> share);

    public static final Setting<DatasetKind> DATASET = ANY_DATASET
            .declare("dataset-name", DatasetKind.TYPE)
            .inJava("Workload.of")
            .help("random (the default), random-mm, random-rerank, sharegpt, custom, custom_image, hf,"
                    + " prefix_repetition, trace or timed_trace.");

    public static final Setting<Path> DATASET_PATH = ANY_DATASET
            .declare("dataset-path", PATH)
            .inJava("Dataset.jsonl")
            .effect(Setting.Effect.NONE)
            .help("The dataset's file, which may be compressed. For hf, also a folder or a name in the Hub's cache.");

    public static final Setting<DistributionSpec> OUTPUT_LENGTH = ANY_DATASET
            .declare("output-tokens", DistributionSpec.counts(1, Integer.MAX_VALUE))
            .inJava("RandomDataset.outputTokens")
            .help("Each reply's token limit. It is a DIST for random prompts, and a number for a file.");

    /** Identifies the contents of a file or a list, wherever it is kept. */
    public static final Setting<String> DATASET_DIGEST =
            ANY_DATASET.declare("dataset-digest", ANY_TEXT).recordedOnly();

    /** What the user's own dataset calls itself, or what another tool's file says of its prompts. */
    public static final Setting<String> DATASET_DESCRIPTION =
            ANY_DATASET.declare("dataset-description", ANY_TEXT).recordedOnly();

    /** The questions and examples of an accuracy check's tasks, so that scores on different questions are not compared. */
    public static final Setting<Map<String, String>> TASKS =
            ANY_DATASET.declare("tasks", PAIRS).byDefault(Map.of()).recordedOnly();

    public static final Setting<DistributionSpec> INPUT_LENGTH = RANDOM.declare(
                    "input-tokens", DistributionSpec.counts(1, MAX_PROMPT_TOKENS))
            .inJava("RandomDataset.inputTokens")
            .help("The length of each random prompt. A DIST is a number, MIN..MAX, exponential:MEAN, normal:MEAN:SD or"
                    + " lognormal:MEAN:SD.");

    public static final Setting<Integer> PREFIX_TOKENS = RANDOM.declare(
                    "random-prefix-len", between(0, MAX_PROMPT_TOKENS))
            .inJava("RandomDataset.sharedPrefix")
            .byDefault(0)
            .help("The length of a prefix that prompts share, on top of their own length.");

    public static final Setting<Integer> PREFIXES = RANDOM.declare("num-prefixes", between(1, 1_000_000))
            .inJava("Dataset.prefixRepetition")
            .byDefault(1)
            .help("How many different shared prefixes there are.");

    public static final Setting<Boolean> TOKEN_IDS = RANDOM.declareSwitch("prompt-token-ids")
            .alsoSpelled("skip-tokenizer-init")
            .inJava("RandomDataset.asTokenIds")
            .help("Send random prompts as token ids.");

    public static final Setting<DistributionSpec> IMAGES = RANDOM.declare(
                    "images", DistributionSpec.counts(0, MAX_IMAGES))
            .inJava("RandomDataset.images")
            .byDefault(DistributionSpec.constant(0))
            .help("How many images of noise follow each random prompt.");

    public static final Setting<List<ImageSize>> IMAGE_SIZES = RANDOM.declare("image-size", listOf(ImageSize.TYPE))
            .inJava("RandomDataset.imageSize")
            .byDefault(ImageSize.DEFAULTS)
            .help("A size that images are drawn from, with its weight. The default is 256x256:0.5 and 1280x720:0.5.");

    public static final Setting<Boolean> IN_FILE_ORDER = FILE.declareSwitch("disable-shuffle")
            .inJava("FileDataset.inFileOrder")
            .help("Take records in the file's order.");

    public static final Setting<Boolean> CHAT_TEMPLATE = FILE.declareSwitch("apply-chat-template")
            .inJava("FileDataset.applyChatTemplate")
            .help("Give each of a file's prompts the chat template on the completions route too.");

    public static final Setting<String> HUB_SPLIT = HUB.declare("hf-split", TEXT.labelled("NAME"))
            .inJava("HubDataset.split")
            .help("The split to send. The default is the only one, or else train.");

    public static final Setting<String> HUB_SUBSET = HUB.declare("hf-subset", TEXT.labelled("NAME"))
            .inJava("HubDataset.subset")
            .help("The subset to send, if the dataset has several.");

    public static final Setting<String> HUB_TEXT_COLUMN = HUB.declare("hf-text-column", TEXT.labelled("NAME"))
            .inJava("HubDataset.textColumn")
            .help("The column of the prompts. By default it is found by its name.");

    public static final Setting<Boolean> MULTI_TURN = CONVERSATIONS
            .declareSwitch("multi-turn")
            .inJava("Dataset.conversations")
            .help("Send conversations, which the number of requests, the rate and the cap then count.");

    public static final Setting<DistributionSpec> TURNS = CONVERSATIONS
            .declare("multi-turn-num-turns", DistributionSpec.counts(1, MAX_TURNS))
            .inJava("Conversations.turns")
            .help("How many turns each conversation has. The default is 3, or all of a file's.");

    public static final Setting<Integer> MIN_TURNS = CONVERSATIONS
            .declare("multi-turn-min-turns", between(0, MAX_TURNS))
            .inJava("Conversations.minTurns")
            .byDefault(1)
            .help("The fewest turns; a file's shorter conversations are left out.");

    public static final Setting<DistributionSpec> LATER_INPUT_LENGTH = CONVERSATIONS
            .declare("per-turn-input-len", DistributionSpec.counts(0, MAX_TURN_TOKENS))
            .inJava("Conversations.laterInputTokens")
            .help("The length of each random message after the first. By default it is drawn as the first is.");

    public static final Setting<DistributionSpec> TURN_OUTPUT_LENGTH = CONVERSATIONS
            .declare("per-turn-output-len", DistributionSpec.counts(1, MAX_TURN_TOKENS))
            .inJava("Conversations.outputTokens")
            .help("The token limit of each reply, in place of the dataset's.");

    public static final Setting<DistributionSpec> THINK_MILLIS = CONVERSATIONS
            .declare("multi-turn-delay-ms", DistributionSpec.TYPE)
            .inJava("Conversations.thinkTimeMillis")
            .byDefault(DistributionSpec.constant(0))
            .help("The think time before each later turn, in milliseconds.");

    public static final Setting<Integer> SYSTEM_TOKENS = CONVERSATIONS
            .declare("multi-turn-system-len", between(0, MAX_TURN_TOKENS))
            .inJava("Conversations.systemPrompt")
            .byDefault(0)
            .help("The length of a random system prompt that all conversations share.");

    public static final Setting<String> REPLIES = CONVERSATIONS
            .declare("multi-turn-replies", oneOf("live", "recorded"))
            .inJava("Conversations.recordedReplies")
            .byDefault("live")
            .help("Which replies go into the history: live or recorded.");

    public static final Setting<String> TOOL_RESULT = CONVERSATIONS
            .declare("multi-turn-tool-result", ANY_TEXT)
            .inJava("Conversations.toolResult")
            .help("The answer to each tool call. The default is the next turn's text.");

    public static final Setting<String> OVERFLOW = CONVERSATIONS
            .declare("multi-turn-overflow", oneOf("fail", "stop", "drop-oldest"))
            .inJava("Conversations.stopAtOverflow")
            .byDefault("fail")
            .help("What to do when a turn will not fit: fail, stop or drop-oldest. With --max-model-len it is stop.");

    public static final Setting<Double> SHARED_BY_ALL = CONVERSATIONS
            .declare("multi-turn-prefix-global-ratio", RATIO)
            .inJava("Conversations.withoutHistory")
            .help("Send no history, and start each message with this share of text that all conversations have.");

    public static final Setting<Double> SHARED_BY_CONVERSATION = CONVERSATIONS
            .declare("multi-turn-prefix-conversation-ratio", RATIO)
            .inJava("Conversations.withoutHistory")
            .help("Send no history, and go on with this share of text that the whole conversation has.");

    public static final Setting<Double> TRACE_SPEED = TRACE.declare(
                    "trace-speed",
                    number(times -> times >= 1e-6 && times <= 1e9, "a number from 0.000001 to 1000000000"))
            .inJava("Trace.speed")
            .byDefault(1.0)
            .help("Replay the trace this many times as fast.");

    public static final Setting<Duration> TRACE_FROM = TRACE.declare("trace-from", TIME_OR_ZERO)
            .inJava("Trace.between")
            .byDefault(Duration.ZERO)
            .help("Start this long after the trace's first request.");

    public static final Setting<Duration> TRACE_TO = TRACE.declare("trace-to", TIME)
            .inJava("Trace.between")
            .help("End this long after the trace's first request.");

    public static final Setting<Duration> TRACE_BUSIEST = TRACE.declare("trace-busiest", TIME)
            .inJava("Trace.busiest")
            .help("Take the span of this length that has the most requests, such as 10m.");

    public static final Setting<Duration> TRACE_MAX_GAP = TRACE.declare("trace-max-gap", TIME_OR_ZERO)
            .inJava("Trace.maxGap")
            .help("Shorten idle gaps and think times to this.");

    public static final Setting<Integer> TRACE_BLOCK_TOKENS = TRACE.declare("timed-trace-chunk-hash-size", atLeast(1))
            .inJava("Trace.blockTokens")
            .help("How many tokens each hash id stands for. By default it is worked out from the file.");

    public static final Setting<Duration> TRACE_TIME_UNIT = TRACE.declare("timed-trace-sec-multiplier", TIME)
            .inJava("Trace.timeUnit")
            .help("The time that a timestamp of 1 stands for. By default it is the format's.");

    public static final Setting<String> TRACE_TIME_KEY = traceKey("timestamp", "timestamp", "its time");
    public static final Setting<String> TRACE_INPUT_KEY = traceKey("input-length", "input_length", "its input length");
    public static final Setting<String> TRACE_OUTPUT_KEY =
            traceKey("output-length", "output_length", "its output length");
    public static final Setting<String> TRACE_IDS_KEY = traceKey("hash-ids", "hash_ids", "its hash ids");

    private DatasetSettings() {}

    private static Setting<String> traceKey(String label, String defaultKey, String contents) {
        return TRACE.declare("timed-trace-label-" + label, TEXT.labelled("KEY"))
                .inJava("Trace.keys")
                .byDefault(defaultKey)
                .help("The key or column in which a row has " + contents + ".");
    }

    public static SettingGroup[] groups() {
        return new SettingGroup[] {ANY_DATASET, RANDOM, FILE, HUB, CONVERSATIONS, TRACE};
    }
}
