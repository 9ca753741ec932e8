package dev.streamgauge.toolkit.plan.internal;

import static dev.streamgauge.internal.setting.ValueTypes.*;

import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.ValueType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Declares the flags of {@code vllm bench serve} that are not settings of a plan, and a few shorthands of our own.
 * Recipes take them as keys too. {@link PartTranslation} turns them into the settings that a plan stores.
 */
public final class VllmFlags {
    /** Alternative spellings of the settings of one workload, or of one part of a mix. */
    public static final SettingGroup OF_A_PART =
            new SettingGroup("Other spellings, most of them vLLM's", Setting.Effect.NONE);

    /** The images of vLLM's random-mm dataset. */
    public static final SettingGroup OF_IMAGES = new SettingGroup("Images", Setting.Effect.NONE);

    /** Numbers that go into each request's body, under the flag's name with underscores. */
    public static final SettingGroup SAMPLING = new SettingGroup("Sampling", Setting.Effect.NONE);

    /** Flags of vLLM that are accepted but have no effect. Giving one adds its help text to the result as a note. */
    public static final SettingGroup IGNORED_FLAGS =
            new SettingGroup("vLLM's flags that change nothing here", Setting.Effect.NONE);

    /** Flags that apply to the whole run, and not to one part of a mix. */
    public static final SettingGroup OF_A_RUN = new SettingGroup("The client", Setting.Effect.NONE);

    /** Only the command line has these, since a recipe names its servers by URL. */
    public static final SettingGroup ADDRESS =
            new SettingGroup("A server that is already running", Setting.Effect.NONE);

    /** Only the command line has this, since a recipe gives a mix as a map. */
    public static final SettingGroup MIXES = new SettingGroup("Mixes", Setting.Effect.NONE);

    private static final ValueType<Double> ANY_NUMBER = number(Double::isFinite, "a finite number");

    public static final Setting<Integer> NUM_PROMPTS = OF_A_PART
            .declare("num-prompts", between(-1, Integer.MAX_VALUE))
            .help(
                    "vLLM's name for --requests. With a batch size it counts texts, and -1 sends each line of a custom file once.");
    public static final Setting<String> BACKEND = OF_A_PART
            .declare("backend", TEXT.labelled("NAME"))
            .alsoSpelled("endpoint-type")
            .help("vLLM's name for the API: "
                    + String.join(", ", Protocols.byBackend().keySet()) + ". The default is openai.");
    public static final Setting<Path> TRACE_FILE = OF_A_PART
            .declare("trace", PATH)
            .help("Replay recorded traffic: Mooncake, Bailian, Azure, BurstGPT, Weka or TraceLab.");
    public static final Setting<Boolean> NOT_SELF_TIMED =
            OF_A_PART.declareSwitch("no-self-timed").help("Send a trace at --request-rate.");
    public static final Setting<Integer> INPUT_LEN =
            OF_A_PART.declare("input-len", atLeast(1)).help("Replaces --random-input-len.");
    public static final Setting<Integer> OUTPUT_LEN = OF_A_PART
            .declare("output-len", between(-1, Integer.MAX_VALUE))
            .help("Replaces every dataset's output length.");
    public static final Setting<Integer> RANDOM_INPUT_LEN =
            declareInteger("random-input-len", 1, 1024, "The length of each random prompt.");
    public static final Setting<Integer> RANDOM_OUTPUT_LEN =
            declareInteger("random-output-len", 1, 128, "The token limit of each reply to one.");
    public static final Setting<String> RANGE_RATIO = OF_A_PART
            .declare("random-range-ratio", TEXT.labelled("R"))
            .help("Varies those two lengths, which are otherwise fixed.");
    public static final Setting<String> RANGE_RATIO_STYLE = OF_A_PART
            .declare("range-ratio-style", oneOf("vllm", "trtllm", "inferencex"))
            .byDefault("vllm")
            .help(
                    "vllm varies a length L from L(1-R) to L(1+R), trtllm does the same but rounds down, and inferencex from L*R to L.");
    public static final Setting<Integer> SHAREGPT_OUTPUT_LEN = OF_A_PART
            .declare("sharegpt-output-len", atLeast(1))
            .help("Each reply's token limit. The default is the length of each record's reply.");
    public static final Setting<Integer> CUSTOM_OUTPUT_LEN = OF_A_PART
            .declare("custom-output-len", between(-1, Integer.MAX_VALUE))
            .help("Each reply's token limit. The default is 256, and -1 takes each line's output_tokens.");
    public static final Setting<Integer> HUB_OUTPUT_LEN = OF_A_PART
            .declare("hf-output-len", atLeast(1))
            .help("Each reply's token limit. The default is the length of each row's answer, or else 256.");
    public static final Setting<Integer> REPETITION_PREFIX_LEN =
            declareInteger("prefix-repetition-prefix-len", 0, 256, "The length of each shared prefix.");
    public static final Setting<Integer> REPETITION_SUFFIX_LEN =
            declareInteger("prefix-repetition-suffix-len", 1, 256, "The length of what follows it.");
    public static final Setting<Integer> REPETITION_PREFIXES =
            declareInteger("prefix-repetition-num-prefixes", 1, 10, "How many prefixes there are.");
    public static final Setting<Integer> REPETITION_OUTPUT_LEN =
            declareInteger("prefix-repetition-output-len", 1, 128, "Each reply's token limit.");
    public static final Setting<Boolean> SKIP_CHAT_TEMPLATE = OF_A_PART
            .declareSwitch("skip-chat-template")
            .help("Send custom prompts to the completions route as they are.");
    public static final Setting<Integer> MAX_TURNS_BOUND =
            declareInteger("multi-turn-max-turns", 0, 0, "The most turns, where 0 sets no limit.");
    public static final Setting<Integer> CONVERSATION_CAP = OF_A_PART
            .declare("multi-turn-concurrency", atLeast(1))
            .help("Replaces --max-concurrency for conversations.");
    public static final Setting<Boolean> IGNORE_EOS = OF_A_PART
            .declareSwitch("ignore-eos")
            .help(
                    "Generate every token that was asked for. It is on for random prompts, unless --no-vllm-defaults is given.");
    public static final Setting<Integer> LOGPROBS =
            OF_A_PART.declare("logprobs", atLeast(0)).help("How many log probabilities to ask for with each token.");
    public static final Setting<Map<String, @Nullable Object>> TEMPLATE_ARGUMENTS =
            OF_A_PART.declare("chat-template-kwargs", JSON_OBJECT).help("Arguments for the server's chat template.");
    public static final Setting<Boolean> WITHOUT_VLLM_DEFAULTS = OF_A_PART
            .declareSwitch("no-vllm-defaults")
            .help(
                    "Use the library's defaults, and not those of vLLM's client, such as ignore_eos and a custom file's 256 output tokens.");

    /** Set for another tool's client, which has vLLM's dataset defaults but adds no fields to a request's body. */
    public static final Setting<Boolean> WITHOUT_VLLM_BODY =
            OF_A_PART.declareSwitch("no-vllm-body").recordedOnly();

    public static final Setting<Integer> IMAGES_PER_REQUEST = OF_IMAGES
            .declare("random-mm-base-items-per-request", atLeast(0))
            .byDefault(1)
            .help("How many images each request has.");
    public static final Setting<Double> IMAGES_RANGE_RATIO = OF_IMAGES
            .declare("random-mm-num-mm-items-range-ratio", SHARE.labelled("R"))
            .byDefault(0.0)
            .help("Varies that number N from N(1-R) to N(1+R).");
    public static final Setting<Map<String, @Nullable Object>> IMAGE_LIMIT = OF_IMAGES
            .declare("random-mm-limit-mm-per-prompt", JSON_OBJECT)
            .help("A cap on that number, as in '{\"image\": 3}'. The default is 255.");
    public static final Setting<String> IMAGE_BUCKETS = OF_IMAGES
            .declare("random-mm-bucket-config", TEXT.labelled("SIZES"))
            .help("Sizes by height, width and 1 frame. The default is '{(256,256,1): 0.5, (720,1280,1): 0.5}'.");

    public static final Setting<String> LABEL = OF_A_RUN.declare("label", ANY_TEXT)
            .help("A name that the result records, and that starts the name of vLLM's result file.");
    public static final Setting<String> RERUN = OF_A_RUN.declare(
                    "rerun",
                    matching("\\d{1,9}(/\\d{1,9}){1,2}", "a fork and an iteration, such as 1/1")
                            .labelled("FORK/ITERATION"))
            .help("Send the prompts of that run of a sweep, and none of vLLM's default body fields.");

    public static final Setting<String> HOST = ADDRESS.declare("host", TEXT.labelled("HOST"))
            .byDefault("127.0.0.1")
            .help("The server's host.");
    public static final Setting<Integer> PORT =
            ADDRESS.declare("port", between(1, 65_535)).byDefault(8000).help("The server's port.");
    public static final Setting<List<String>> MIX = MIXES.declare(
                    "mix", listOf(ANY_TEXT).labelled("NAME=FLAGS"))
            .byDefault(List.of())
            .help(
                    "One part of a mix, as in chat='--multi-turn --max-concurrency 8'. Workload flags outside are every part's defaults.");

    static {
        String unset = " It is left to the server unless it is given.";
        SAMPLING.declare("temperature", number(value -> value >= 0 && Double.isFinite(value), "0 or more"))
                .help("The sampling temperature." + unset);
        SAMPLING.declare("top-p", number(value -> value > 0 && value <= 1, "a number above 0 and at most 1"))
                .help("Nucleus sampling." + unset);
        SAMPLING.declare("top-k", atLeast(-1)).help("Top-k sampling." + unset);
        SAMPLING.declare("min-p", ANY_NUMBER).help("Min-p sampling." + unset);
        SAMPLING.declare("frequency-penalty", ANY_NUMBER).help("The frequency penalty." + unset);
        SAMPLING.declare("presence-penalty", ANY_NUMBER).help("The presence penalty." + unset);
        SAMPLING.declare("repetition-penalty", ANY_NUMBER)
                .help("The repetition penalty. On the completions route the default is 1.0.");

        IGNORED_FLAGS.declareSwitch("trust-remote-code").help("It has no effect, since a model's code is never run.");
        IGNORED_FLAGS
                .declare("tokenizer-mode", ANY_TEXT)
                .help("It has no effect, since tokenizer.json or the server's tokenizer is used.");
        IGNORED_FLAGS
                .declareSwitch("no-stream")
                .help(
                        "It has no effect: in vLLM it is about loading a dataset. --no-streaming asks for whole replies.");
        IGNORED_FLAGS
                .declare("hf-name", ANY_TEXT)
                .help("It has no effect, since a dataset's columns say how it is read.");
        IGNORED_FLAGS.declare("random-mm-video-encode-fps", ANY_TEXT).help("It has no effect, since no video is made.");
        IGNORED_FLAGS
                .declareSwitch("enable-multimodal-chat")
                .help("It has no effect, since images always go in a chat message.");
        IGNORED_FLAGS
                .declareSwitch("custom-ensure-client-side-data")
                .help("It has no effect, since images always go in the request.");
    }

    private VllmFlags() {}

    private static Setting<Integer> declareInteger(String key, int minimum, int defaultValue, String help) {
        return OF_A_PART.declare(key, atLeast(minimum)).byDefault(defaultValue).help(help);
    }
}
