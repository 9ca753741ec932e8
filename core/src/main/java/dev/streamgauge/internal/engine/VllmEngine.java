package dev.streamgauge.internal.engine;

import static java.util.Map.entry;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the command of {@code vllm serve}, works out its GPU count and context length, and enables its torch profiler.
 * It has the settings translated for the release and the AITER switches checked, and reads the log for failures and
 * metadata. The spellings of its settings in each release are in {@link VllmChanges}.
 */
public class VllmEngine implements EngineDriver {
    static final EngineTraits TRAITS = EngineTraits.of("vLLM", "vllm", "serve")
            .withKey("vllm")
            .withCommandPattern("vllm serve|vllm\\.entrypoints\\.openai\\.api_server")
            .withModelFlags(List.of("--model"))
            .withVersionArguments(List.of("--version"))
            .withPythonPackage("vllm")
            .withApiKeyVariable("VLLM_API_KEY")
            .withTakesVersion(true)
            .withNeedsGpu(true)
            .withFailurePatterns(Map.ofEntries(
                    entry(
                            FailureCause.WRONG_ATTENTION,
                            "is not MLA type|Selected backend .* is not valid for this configuration"),
                    entry(FailureCause.BUSY_GPU, "is less than desired GPU memory utilization"),
                    entry(
                            FailureCause.NO_KV_CACHE,
                            "No available memory for the cache blocks|To serve at least one request with the model"),
                    entry(FailureCause.CONTEXT_TOO_LONG, "(Error|error).*User-specified max_model_len"),
                    entry(FailureCause.HEADS_NOT_DIVISIBLE, "must be divisible by tensor parallel size"),
                    entry(
                            FailureCause.TOO_FEW_GPUS,
                            "is larger than the number of (available )?GPU|World size .* is larger than the number of|than max local gpu count"),
                    entry(FailureCause.NO_GPU, "Failed to infer device type"),
                    entry(FailureCause.NOT_INSTALLED, FailureCause.noModule("vllm")),
                    entry(FailureCause.MASKS_DISAGREE, "Inconsistent GPU visibility env vars"),
                    entry(FailureCause.NO_MODEL, "Invalid repository ID or local directory"),
                    entry(FailureCause.OWN_TIMEOUT, "Timed out waiting for engine core")));

    private static final String ATTENTION_KEY = "server.attentionBackend";
    private static final Pattern FATAL = Pattern.compile(
            "EngineCore (encountered a fatal error|hit an exception)|[Ww]orker proc \\S+ died unexpectedly|Engine core proc \\S+ died unexpectedly");
    private static final Pattern UNKNOWN_VARIABLE =
            Pattern.compile("Unknown vLLM environment variable detected: (\\w+)");
    private static final Pattern IGNORED_VARIABLE = Pattern.compile("(VLLM_\\w+) is set, but .*; ignoring it");
    private static final Pattern ATTENTION = Pattern.compile(
            "Using ([\\w./ -]{1,50}?) attention backend|Overriding with (\\w+) out of|\\[(?:rocm|cuda|cpu|selector)\\.py:\\d+] Using ([\\w./ -]{1,50}?) backend");

    @Override
    public EngineTraits traits() {
        return TRAITS;
    }

    @Override
    public void write(LaunchBuilder launch) {
        launch.arguments.prepend(launch.model());
        launch.addAddress();
        allowFlushing(launch);
        // vLLM gives up on its own engine after 10 minutes. Versions without that limit ignore the variable.
        if (launch.engineVariable("VLLM_ENGINE_READY_TIMEOUT_S").isEmpty()) {
            launch.environment.put(
                    "VLLM_ENGINE_READY_TIMEOUT_S", Long.toString(Math.max(600, launch.startTimeout.toSeconds())));
        }
    }

    /**
     * Extends the workers' shutdown timeout. vLLM would otherwise kill its workers some seconds after TERM, before a
     * profiler has written their files.
     */
    static void allowFlushing(LaunchBuilder launch) {
        String timeout = "VLLM_WORKER_SHUTDOWN_TIMEOUT_SECONDS";
        if (!launch.flushTime.isZero() && launch.engineVariable(timeout).isEmpty()) {
            launch.environment.put(timeout, Long.toString(launch.flushTime.toSeconds()));
        }
    }

    @Override
    public OptionalInt contextLength(LaunchBuilder launch) {
        return launch.arguments.tokens("--max-model-len");
    }

    @Override
    public int gpus(LaunchBuilder launch) {
        Arguments given = launch.arguments;
        String[] tensorParallel = spellings("--tensor-parallel-size", "--tensor", "-tp");
        if (given.has("--config") && !given.has(tensorParallel)) {
            return launch.unknownGpuCount(given.value("--config").orElse("--config"));
        }
        return given.size(tensorParallel)
                * given.size(spellings("--pipeline-parallel-size", "--pip", "-pp"))
                * given.size("--data-parallel-size", "-dp")
                * given.size("--prefill-context-parallel-size", "-pcp");
    }

    @Override
    public void translate(LaunchBuilder launch) {
        String version = launch.version;
        Optional<Release> release = launch.release();
        if (release.isPresent()) {
            new VllmTranslation(launch, release.get()).apply();
        } else {
            String reported = version == null ? "no version" : "the development version " + version;
            launch.warn(
                    Finding.Kind.TRANSLATED,
                    "vLLM reported " + reported + ", so settings are as typed and some may have no effect."
                            + " State the nearest release with version(...), or silence this with withoutTranslation().");
        }
    }

    @Override
    public void review(LaunchBuilder launch) {
        AiterSwitches.review(launch);
        Optional<String> backend = launch.arguments.value("--attention-backend", "--attention-config.backend");
        // vLLM either uses the named backend or fails to start, and from 0.35 it logs its choice only at debug level.
        backend.ifPresent(name -> launch.metadata.put(ATTENTION_KEY, name));
    }

    /** Sets {@code --profiler-config}, which is later translated into variables for older releases. */
    @Override
    public boolean enableTorchProfiler(
            Arguments arguments, Map<String, String> environment, Path folder, boolean stacks) {
        arguments.words().stream()
                .map(Arguments::flagOf)
                .filter(flag -> flag.startsWith("--profiler-config."))
                .toList()
                .forEach(arguments::remove);
        environment.remove("VLLM_TORCH_PROFILER_DIR");
        arguments.set(
                "--profiler-config",
                Json.toText(Json.object()
                        .with("profiler", "torch")
                        .with("torch_profiler_dir", folder.toString())
                        .with("torch_profiler_with_stack", stacks)));
        return true;
    }

    @Override
    public Optional<Finding> explainMissingMetadata(LaunchBuilder launch, Map<String, String> metadata) {
        if (!launch.isAtLeast("0.35") || launch.gpuModel.isEmpty() || metadata.containsKey(ATTENTION_KEY)) {
            return Optional.empty();
        }
        return Optional.of(Finding.note(
                Finding.Kind.SETUP,
                "The attention backend is not recorded, since vLLM " + launch.version
                        + " logs its own choice at debug level only. Name one with --attention-backend,"
                        + " or start it once with VLLM_LOGGING_LEVEL=DEBUG to see it."));
    }

    @Override
    public void readLog(String line, LogFacts facts) {
        facts.fatal |= FATAL.matcher(line).find();
        for (String name : Text.found(UNKNOWN_VARIABLE, line)) {
            String message = "vLLM does not know the variable " + name + ", so it has no effect.";
            facts.findings.add(Finding.warning(Finding.Kind.SETUP, message));
            facts.ignored.add(name);
        }
        for (String name : Text.found(IGNORED_VARIABLE, line)) {
            facts.findings.add(Finding.warning(Finding.Kind.SETUP, "vLLM says that it ignores " + name + " here."));
            facts.ignored.add(name);
        }
        Matcher attention = ATTENTION.matcher(line);
        // A vision encoder (ViT) logs a backend of its own, which is not the language model's.
        if (attention.find() && !line.toLowerCase(Locale.ROOT).contains("vit ")) {
            for (int group = 1; group <= attention.groupCount(); group++) {
                if (attention.group(group) != null) {
                    facts.metadata.putIfAbsent(ATTENTION_KEY, attention.group(group));
                }
            }
        }
    }

    /** Returns every spelling of a flag, because argparse accepts any prefix that matches no other flag. */
    private static String[] spellings(String flag, String shortest, String alias) {
        Stream<String> prefixes = IntStream.iterate(flag.length(), end -> end >= shortest.length(), end -> end - 1)
                .mapToObj(end -> flag.substring(0, end));
        return Stream.concat(prefixes, Stream.of(alias)).toArray(String[]::new);
    }
}
