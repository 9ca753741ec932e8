package dev.streamgauge.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.control.KnownServer;
import dev.streamgauge.internal.spec.RequestLimit;
import dev.streamgauge.result.Finding;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes the command of SGLang's server as {@code python3 -m sglang.launch_server}, which old and new releases both
 * accept, and translates the flags that SGLang 1.0 replaced. It also works out the GPU count and the longest request,
 * sets the variables for AITER and the torch profiler, and warns of problems that the settings or the log show.
 */
public final class SglangEngine implements EngineDriver {
    private static final String AITER = "SGLANG_USE_AITER";
    private static final String DP_ATTENTION = "--enable-dp-attention";
    private static final String[] DP_SIZE = {"--data-parallel-size", "--dp-size", "--dp"};
    private static final String[] TP_SIZE = {"--tensor-parallel-size", "--tp-size", "--tp"};

    private static final Pattern RUNNING_REQUESTS_RESET = Pattern.compile("Max running requests is reset to (\\d+)");

    /** Maps each valueless flag that 1.0 rejects to the replacement that SGLang's own error message recommends. */
    private static final Map<String, List<String>> REPLACED_IN_1_0 = new TreeMap<>(Map.of(
            "--disable-cuda-graph", List.of("--disable-decode-cuda-graph", "--disable-prefill-cuda-graph"),
            "--enable-flashinfer-allreduce-fusion", List.of("--flashinfer-allreduce-fusion-backend", "auto"),
            "--disable-fast-image-processor", List.of("--image-processor-backend", "pil")));

    private static final EngineTraits TRAITS = EngineTraits.of("SGLang", "python3", "-m", "sglang.launch_server")
            .withKey("sglang")
            .withCommandPattern("sglang serve|sglang\\.launch_server")
            .withModelFlags(List.of("--model-path", "--model"))
            .withDefaultPort(30_000)
            .withVersionArguments(List.of("-c", "import importlib.metadata as m; print(m.version('sglang'))"))
            .withPythonPackage("sglang")
            .withTakesVersion(true)
            .withNeedsGpu(true)
            .withFailurePatterns(Map.of(
                    FailureCause.UNKNOWN_FLAG,
                    "was removed in SGLang",
                    FailureCause.NO_KV_CACHE,
                    "Not enough memory\\. Please try to increase",
                    FailureCause.NOT_INSTALLED,
                    FailureCause.noModule("sglang")));

    @Override
    public EngineTraits traits() {
        return TRAITS;
    }

    @Override
    public void write(LaunchBuilder launch) {
        launch.arguments.prepend("--model-path", launch.model());
        // Without this flag SGLang's usage omits cached tokens, so a run would not show its prefix cache hits.
        launch.arguments.set("--enable-cache-report");
        // vLLM serves its metrics by default, and a comparison needs SGLang's just as much to say why a figure moved.
        launch.arguments.set("--enable-metrics");
        launch.addAddress();
    }

    @Override
    public OptionalInt contextLength(LaunchBuilder launch) {
        return launch.arguments.tokens("--context-length");
    }

    @Override
    public Optional<RequestLimit> requestLimit(LaunchBuilder launch) {
        OptionalInt context = contextLength(launch);
        if (context.isEmpty() || launch.isAtLeast("1.0")) {
            return Optional.empty();
        }
        return Optional.of(new RequestLimit(
                context.getAsInt() - KnownServer.SGLANG.reservedContextTokens,
                true,
                launch.release().isPresent(),
                "SGLang before 1.0 keeps " + KnownServer.SGLANG.reservedContextTokens
                        + " tokens of its context; raise --context-length"));
    }

    @Override
    public int gpus(LaunchBuilder launch) {
        Arguments given = launch.arguments;
        if (given.has("--config") && !given.has(TP_SIZE)) {
            return launch.unknownGpuCount(given.value("--config").orElse("--config"));
        }
        // With attention data parallelism, the replicas share the tensor-parallel GPUs.
        int replicas = given.has(DP_ATTENTION) ? 1 : given.size(DP_SIZE);
        return given.size(TP_SIZE) * given.size("--pipeline-parallel-size", "--pp-size") * replicas;
    }

    @Override
    public void translate(LaunchBuilder launch) {
        if (!launch.isAtLeast("1.0")) {
            return;
        }
        if (launch.arguments.has(DP_ATTENTION)) {
            String size = Integer.toString(launch.arguments.size(DP_SIZE));
            Stream.of(DP_SIZE).forEach(launch.arguments::remove);
            replace(launch, DP_ATTENTION, List.of("--attn-dp-size", size));
        }
        REPLACED_IN_1_0.forEach((flag, words) -> replace(launch, flag, words));
    }

    private static void replace(LaunchBuilder launch, String flag, List<String> words) {
        if (launch.arguments.has(flag)) {
            launch.arguments.remove(flag);
            // The replacement goes right after the model, so that the same flag typed by the user wins.
            launch.arguments.words().addAll(2, words);
            launch.note("Respelled " + flag + " as " + String.join(" ", words) + " for SGLang " + launch.version + ".");
        }
    }

    @Override
    public void review(LaunchBuilder launch) {
        if (launch.environment.containsKey(AITER) && launch.release().isPresent() && !launch.isAtLeast("0.4.7")) {
            launch.ignore(AITER, launch.isOn(AITER), "SGLang reads it from 0.4.7");
        }
        if (launch.environment.containsKey(AITER) && !launch.ignores(AITER)) {
            AiterSwitches.checkSwitchValue(launch, AITER);
            // Forcing Triton would be wrong for a model with sparse attention, so the choice stays the user's.
            if (!launch.isOn(AITER) && !launch.arguments.has("--attention-backend")) {
                launch.warn(
                        Finding.Kind.SETUP,
                        "SGLang picks AITER's attention on ROCm even with " + AITER
                                + " off. To leave AITER out altogether, add --attention-backend triton.");
            }
        }
        if (!launch.flushTime.isZero()) {
            launch.warn(
                    Finding.Kind.SETUP,
                    "SGLang kills its GPU processes at most 15 s after TERM, so the profiler's files may be lost."
                            + " The torch profiler does not depend on that.");
        }
    }

    @Override
    public void readLog(String line, LogFacts facts) {
        Matcher cap = RUNNING_REQUESTS_RESET.matcher(line);
        if (cap.find()) {
            facts.findings.add(
                    Finding.warning(
                            Finding.Kind.SETUP,
                            "With speculative decoding SGLang runs at most " + cap.group(1)
                                    + " requests at once, and queues the rest. For a higher concurrency, set --max-running-requests."));
        }
    }

    /** The attention backend is left to SGLang, which picks AITER's on ROCm where the model allows it. */
    @Override
    public void useAiter(LaunchBuilder launch, Map<String, String> switches) {
        launch.environment.put(AITER, requireNonNull(switches.get(VllmChanges.AITER)));
        if (switches.size() > 1) {
            launch.warn(
                    Finding.Kind.TRANSLATED,
                    "SGLang has no switches for single AITER kernels, so only the master switch was set.");
        }
    }

    @Override
    public boolean enableTorchProfiler(
            Arguments arguments, Map<String, String> environment, Path folder, boolean stacks) {
        environment.put("SGLANG_TORCH_PROFILER_DIR", folder.toString());
        return true;
    }
}
