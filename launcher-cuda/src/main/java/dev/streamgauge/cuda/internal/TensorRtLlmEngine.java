package dev.streamgauge.cuda.internal;

import dev.streamgauge.spi.Engine;
import dev.streamgauge.spi.Launch;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes the command of {@code trtllm-serve} on behalf of {@code TensorRtLlm}, and the YAML options file from which the
 * server takes most of its settings. It also removes the variables of a Slurm or MPI job, and works out the GPU count,
 * the context length and the longest prompt.
 */
public record TensorRtLlmEngine() implements Engine {
    /** The default of {@code max_num_tokens}. */
    public static final int DEFAULT_TOKEN_BUDGET = 8192;

    /**
     * These variables of a Slurm or MPI job are removed. With them, the engine would act as a rank of the job that
     * started Streamgauge, or Open MPI would give its workers only that job's slots. The other MCA variables are the
     * cluster's own settings, and are kept.
     */
    private static final Pattern JOB_VARIABLE = Pattern.compile(
            "SLURM_.*|(PMI|PMIX|OMPI)_(?!MCA_|ALLOW_RUN_AS_ROOT).*|OMPI_MCA_(ess|orte_|pmix$|initial_wdir).*");

    @Override
    public String name() {
        return "TensorRT-LLM";
    }

    @Override
    public String key() {
        return "trtllm";
    }

    @Override
    public List<String> program() {
        return List.of("trtllm-serve");
    }

    @Override
    public String commandPattern() {
        return "trtllm-serve(?: serve)?";
    }

    /** Reading {@code /metrics} would drain the engine's iteration statistics. */
    @Override
    public String metricsRoute() {
        return "/prometheus/metrics";
    }

    @Override
    public Optional<String> pythonPackage() {
        return Optional.of("tensorrt_llm");
    }

    @Override
    public Optional<String> requiredPlatform() {
        return Optional.of(CudaPlatform.NAME);
    }

    @Override
    public boolean takesOptions() {
        return true;
    }

    @Override
    public boolean needsShellStartup() {
        return true;
    }

    @Override
    public void write(Launch launch) {
        launch.arguments().add(0, launch.model());
        if (!launch.hasFlag("--backend")) {
            launch.arguments().addAll(1, List.of("--backend", "pytorch"));
        }
        writeOptions(launch);
        launch.setFlag("--host", launch.host());
        launch.setFlag("--port", launch.port());
        launch.processEnvironment().keySet().stream()
                .filter(name -> JOB_VARIABLE.matcher(name).matches()
                        && !launch.environment().containsKey(name))
                .forEach(launch::unset);
        boolean isChunked = launch.hasFlag("--enable-chunked-prefill")
                || Objects.equals(launch.options().get("enable_chunked_prefill"), true);
        boolean isPyTorch = launch.flagValue("--backend").equals(Optional.of("pytorch"));
        if (isPyTorch && !isChunked && usersFile(launch).isEmpty()) {
            launch.limitPrompts(
                    number(launch, "max_num_tokens").orElse(DEFAULT_TOKEN_BUDGET),
                    "TensorRT-LLM reads a prompt in one step; raise max_num_tokens, or set enable_chunked_prefill");
        }
    }

    private static void writeOptions(Launch launch) {
        Map<String, @Nullable Object> options = launch.options();
        if (options.isEmpty()) {
            return;
        }
        launch.flagValue("--config", "--extra-llm-api-options").ifPresent(file -> {
            throw new IllegalArgumentException("the options file " + file + " is given as an argument, and "
                    + options.keySet() + " as settings; TensorRT-LLM reads one file, so use one or the other");
        });
        // Newer releases call this --config, and still take the name that older ones need.
        launch.setFlag("--extra_llm_api_options", launch.addFile("options.yaml", PyYaml.write(options)));
        if (options.get("env_overrides") instanceof Map<?, ?> overrides) {
            overrides.forEach((name, value) -> {
                if (name.toString().matches("[A-Za-z_]\\w*") && (value instanceof String || value instanceof Integer)) {
                    launch.environment().putIfAbsent(name.toString(), value.toString());
                }
            });
        }
    }

    @Override
    public OptionalInt contextLength(Launch launch) {
        return number(launch, "max_seq_len");
    }

    private static OptionalInt number(Launch launch, String option) {
        String flag = "--" + option.replace('_', '-');
        return !launch.hasFlag(flag) && launch.options().get(option) instanceof Integer value
                ? OptionalInt.of(value)
                : launch.flagNumber(flag);
    }

    /**
     * Returns the options file that the user passed as an argument. If options are set, the arguments name the
     * generated file, so the result is empty.
     */
    private static Optional<String> usersFile(Launch launch) {
        return launch.options().isEmpty() ? launch.flagValue("--config", "--extra-llm-api-options") : Optional.empty();
    }

    @Override
    public int gpus(Launch launch) {
        Optional<String> file = usersFile(launch);
        if (file.isPresent() && !launch.hasFlag("--tp-size", "--tensor-parallel-size")) {
            launch.warn("The parallel sizes in " + file.get()
                    + " are not read, so every chosen GPU counts as the server's. State gpus(n) if it uses fewer.");
            return 0;
        }
        return size(launch, "tensor_parallel_size", "--tp-size")
                * size(launch, "pipeline_parallel_size", "--pp-size")
                * size(launch, "context_parallel_size", "--cp-size");
    }

    private static int size(Launch launch, String option, String shortFlag) {
        if (launch.options().get(option) instanceof Number size) {
            return size.intValue();
        }
        String value =
                launch.flagValue(shortFlag, "--" + option.replace('_', '-')).orElse("1");
        if (!value.matches("[1-9]\\d{0,3}")) {
            throw new IllegalArgumentException(shortFlag + " is \"" + value + "\"; use a whole number from 1");
        }
        return Integer.parseInt(value);
    }
}
