package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.plan.WorkloadSettings.WITHOUT_STREAMING;
import static dev.streamgauge.toolkit.plan.internal.VllmFlags.WITHOUT_VLLM_BODY;

import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Lists the benchmark clients that a script may call, and translates each client's flags and defaults into those of
 * {@code bench serve}. It adds a finding wherever the load differs from what that client would send.
 */
public enum BenchmarkClient {
    VLLM("(vllm|streamgauge|vllm\\.entrypoints\\.cli\\.main) bench serve"),

    /** This is vLLM's script up to 0.10, or InferenceX's copy of it. */
    SCRIPT("benchmark_serving\\.py"),

    TRTLLM("tensorrt_llm\\.serve\\.scripts\\.benchmark_serving"),
    SGLANG("sglang\\.bench_serving|sglang\\.benchmark\\.serving|bench_serving\\.py");

    private static final String RATIO = "--random-range-ratio";
    private static final String STYLE = "--range-ratio-style";
    private static final String DATASET = "--dataset-name";
    private static final String PATH = "--dataset-path";

    private static final List<String> SGLANG_FLAGS = Abbreviations.flags("""
            backend base-url host port dataset-name dataset-path model served-model-name tokenizer num-prompts
            sharegpt-output-len sharegpt-context-len random-input-len random-output-len random-range-ratio request-rate
            max-concurrency seed output-file output-details disable-tqdm disable-stream disable-ignore-eos extra-request-body
            apply-chat-template profile flush-cache warmup-requests tokenize-prompt tag pd-separated""");
    private static final Map<String, String> SGLANG_NAMES = Map.of(
            "--warmup-requests",
            "--num-warmups",
            "--extra-request-body",
            "--extra-body",
            "--tokenize-prompt",
            "--prompt-token-ids",
            "--sharegpt-context-len",
            "--max-model-len",
            "--tag",
            "--label",
            "--lora-name",
            "--lora-modules");

    /** Only TensorRT-LLM's copy of the script has these flags. */
    private static final Set<String> TRTLLM_FLAGS = Set.of(
            "--random-ids",
            "--tokenize-on-client",
            "--non-streaming",
            "--no-test-input",
            "--download-path",
            "--download-timeout",
            "--save-request-time-breakdown");

    /** This pattern matches the words that name the client, after any {@code python -m} and any folder. */
    public final String commandPattern;

    BenchmarkClient(String commandPattern) {
        this.commandPattern = commandPattern;
    }

    /**
     * Translates the client's flags into load options. {@code findings} is told where the load differs from what the
     * client would send.
     */
    public LoadOptions parse(List<String> typed, Consumer<Finding> findings) {
        List<String> words = switch (this) {
            case VLLM -> typed;
            case SCRIPT, TRTLLM ->
                this == TRTLLM || new Arguments(typed).has(TRTLLM_FLAGS.toArray(String[]::new))
                        ? ofTrtLlm(new Arguments(Abbreviations.ofVllm(typed, TRTLLM_FLAGS)), findings)
                        : ofScript(new Arguments(Abbreviations.ofVllm(typed, Set.of("--dataset"))), findings);
            case SGLANG -> ofSglang(new Arguments(Abbreviations.expand(typed, SGLANG_FLAGS, Set.of())), findings);
        };
        return ServeFlags.parse(words).plus(Settings.of(WITHOUT_VLLM_BODY, this != VLLM));
    }

    private static List<String> ofScript(Arguments flags, Consumer<Finding> findings) {
        flags.value("--dataset").ifPresent(file -> flags.set(PATH, file));
        boolean hasNewerFlags =
                flags.has("--temperature", "--top-p", "--top-k", "--append-result", "--ramp-up-strategy");
        boolean hasOlderFlags =
                flags.has("--dataset", "--best-of", "--use-chat-template", "--num-warmups", "--random-num-workers");
        double ratio = flags.value(RATIO)
                .map(value -> SettingValues.number(RATIO, value))
                .orElse(1.0);
        if (!flags.has(STYLE)) {
            flags.set(STYLE, ratio < 1 && !hasOlderFlags && (hasNewerFlags || ratio == 0) ? "vllm" : "inferencex");
            if (ratio > 0 && ratio < 1 && hasNewerFlags == hasOlderFlags) {
                findings.accept(Finding.warning(
                        Finding.Kind.SETUP,
                        "benchmark_serving.py's " + RATIO
                                + " is read as InferenceX and vLLM up to 0.8.3 do: from that share of the"
                                + " length to all of it. For the spread on both sides of later versions, add " + STYLE
                                + " vllm."));
            }
        }
        if (flags.has("--use-chat-template")) {
            flags.remove("--endpoint");
            flags.set("--backend", "openai-chat");
        } else if (flags.value("--backend").orElse("").matches("sglang|lmdeploy|scalellm|llama.cpp")) {
            flags.remove("--backend");
        }
        if (flags.value("--best-of").orElse("").equals("1")) {
            flags.remove("--best-of");
        }
        rename(flags, Map.of("--custom-skip-chat-template", "--skip-chat-template"));
        Stream.of("--dataset", "--use-chat-template", "--random-num-workers").forEach(flags::remove);
        return withDefaults(flags, DATASET, "sharegpt", "--temperature", "0", "--num-warmups", "1");
    }

    private static List<String> ofTrtLlm(Arguments flags, Consumer<Finding> findings) {
        boolean isRandom = flags.value(DATASET).orElse("").equals("random");
        if (isRandom && !flags.has("--random-ids")) {
            findings.accept(
                    Finding.note(
                            Finding.Kind.SETUP,
                            "Without --random-ids, TensorRT-LLM's client would fill its prompts with ShareGPT's text; these are random tokens of the same lengths."));
        }
        if (flags.value("--backend").orElse("").equals("openai-chat")) {
            // TensorRT-LLM's client uses the chat route whatever --endpoint says.
            flags.remove("--endpoint");
        }
        if (flags.value(DATASET).orElse("").equals("trtllm_custom")) {
            flags.set(DATASET, "custom");
        }
        flags.setIf(isRandom && flags.has("--tokenize-on-client"), "--prompt-token-ids");
        flags.value("--download-path").filter(file -> !flags.has(PATH)).ifPresent(file -> flags.set(PATH, file));
        flags.setIf(flags.has("--non-streaming"), WITHOUT_STREAMING.flag());
        String warmups = flags.has("--no-test-input") ? "0" : "1";
        TRTLLM_FLAGS.forEach(flags::remove);
        return withDefaults(
                flags, DATASET, "sharegpt", "--temperature", "0", "--num-warmups", warmups, STYLE, "trtllm");
    }

    private static List<String> ofSglang(Arguments flags, Consumer<Finding> findings) {
        String backend = SettingValues.oneOf(
                "--backend",
                flags.value("--backend").orElse("sglang"),
                "sglang",
                "sglang-native",
                "sglang-oai",
                "sglang-oai-chat",
                "vllm",
                "vllm-chat",
                "lmdeploy",
                "lmdeploy-chat");
        flags.set(
                "--backend", backend.endsWith("chat") || flags.has("--apply-chat-template") ? "openai-chat" : "openai");
        if (backend.matches("sglang(-native)?")) {
            findings.accept(Finding.note(
                    Finding.Kind.SETUP, "SGLang's client would call /generate; this calls its OpenAI route."));
        }
        if (flags.has("--flush-cache")) {
            findings.accept(Finding.note(
                    Finding.Kind.SETUP, "--flush-cache is left out, since no run repeats an earlier one's prompts."));
        }
        if (flags.value(DATASET).orElse("").equals("random-ids")) {
            flags.set(DATASET, "random");
        } else if (flags.value(DATASET).orElse("sharegpt").equals("sharegpt") && !flags.has(PATH)) {
            // SGLang's client downloads the dataset to this path.
            flags.set(PATH, "/tmp/ShareGPT_V3_unfiltered_cleaned_split.json");
        }
        flags.setIf(!flags.has("--disable-ignore-eos"), "--ignore-eos");
        rename(flags, SGLANG_NAMES);
        flags.setIf(flags.has("--disable-stream"), WITHOUT_STREAMING.flag());
        if (flags.value(DATASET).orElse("").equals("random")) {
            flags.prepend("--random-output-len", "1024", RATIO, "0");
        }
        Stream.of(
                        "--output-file",
                        "--output-details",
                        "--disable-ignore-eos",
                        "--disable-stream",
                        "--apply-chat-template",
                        "--flush-cache",
                        "--pd-separated")
                .forEach(flags::remove);
        String port = switch (backend) {
            case "vllm" -> "8000";
            case "lmdeploy" -> "23333";
            default -> "30000";
        };
        return withDefaults(
                flags,
                DATASET,
                "sharegpt",
                "--temperature",
                "0",
                "--num-warmups",
                "1",
                STYLE,
                "inferencex",
                "--port",
                port);
    }

    private static void rename(Arguments flags, Map<String, String> names) {
        flags.words()
                .replaceAll(word -> names.containsKey(Arguments.flagOf(word))
                        ? names.get(Arguments.flagOf(word))
                                + word.substring(Arguments.flagOf(word).length())
                        : word);
    }

    /**
     * Puts the defaults first, because a flag's last value wins. It also drops the dataset file of random prompts,
     * which SGLang's client uses and ours does not need.
     */
    private static List<String> withDefaults(Arguments flags, String... defaults) {
        if (flags.value(DATASET).orElse("").equals("random")) {
            flags.remove(PATH);
        }
        flags.prepend(defaults);
        return flags.words();
    }
}
