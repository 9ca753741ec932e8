package dev.streamgauge.server;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.server.internal.Arguments;
import dev.streamgauge.server.internal.Engine;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.LaunchSettings;
import java.util.List;
import java.util.OptionalInt;

/** Starts SGLang as {@code python3 -m sglang.launch_server}, which old and new releases both take. */
public final class Sglang extends EngineLauncher<Sglang> {
    private Sglang(LaunchSettings settings) {
        super(settings, Sglang::new);
    }

    /** A name on the Hugging Face Hub, or a path. */
    public static Sglang serve(String model) {
        return new Sglang(new LaunchSettings(new SglangEngine(), Checks.notBlank("model", model)));
    }

    /** {@code --tensor-parallel-size}: the GPUs that share each layer. */
    public Sglang tensorParallelSize(int gpus) {
        return flag("--tensor-parallel-size", Checks.atLeast("tensorParallelSize", gpus, 1));
    }

    /** {@code --data-parallel-size}. */
    public Sglang dataParallelSize(int replicas) {
        return flag("--data-parallel-size", Checks.atLeast("dataParallelSize", replicas, 1));
    }

    /** {@code --ep-size}: the GPUs that the experts are spread over. */
    public Sglang expertParallelSize(int gpus) {
        return flag("--ep-size", Checks.atLeast("expertParallelSize", gpus, 1));
    }

    /** {@code --context-length}: a request's input and output together. */
    public Sglang contextLength(int tokens) {
        return flag("--context-length", Checks.atLeast("contextLength", tokens, 1));
    }

    /** {@code --mem-fraction-static}: GPU memory for weights and the KV cache, above 0 and at most 1. */
    public Sglang memFractionStatic(double share) {
        return flag("--mem-fraction-static", share("memFractionStatic", share));
    }

    /** {@code --max-running-requests}; the rest wait in the server's queue. */
    public Sglang maxRunningRequests(int requests) {
        return flag("--max-running-requests", Checks.atLeast("maxRunningRequests", requests, 1));
    }

    /** SGLang calls this its radix cache. */
    public Sglang prefixCaching(boolean on) {
        return on ? with(copy -> copy.arguments.remove("--disable-radix-cache")) : flag("--disable-radix-cache");
    }

    /** Turns on its Prometheus page, from which results get queue depth and cache use. */
    public Sglang metrics() {
        return flag("--enable-metrics");
    }

    /** {@code --trust-remote-code}: lets the engine run code that comes with the model. */
    public Sglang trustRemoteCode() {
        return flag("--trust-remote-code");
    }

    private static final class SglangEngine implements Engine {
        @Override
        public String name() {
            return "SGLang";
        }

        @Override
        public List<String> program() {
            return List.of("python3", "-m", "sglang.launch_server");
        }

        @Override
        public int usualPort() {
            return 30_000;
        }

        @Override
        public List<String> versionArguments() {
            return List.of("-c", "import importlib.metadata as m; print(m.version('sglang'))");
        }

        @Override
        public void write(Launch launch) {
            launch.arguments.words().addAll(0, List.of("--model-path", launch.model()));
            launch.addAddress();
        }

        @Override
        public OptionalInt contextLength(Launch launch) {
            return launch.arguments.tokens("--context-length");
        }

        @Override
        public int gpus(Launch launch) {
            Arguments given = launch.arguments;
            // With attention data parallelism, the replicas share the tensor-parallel GPUs.
            int replicas =
                    given.has("--enable-dp-attention") ? 1 : given.size("--data-parallel-size", "--dp-size", "--dp");
            return given.size("--tensor-parallel-size", "--tp-size", "--tp")
                    * given.size("--pipeline-parallel-size", "--pp-size")
                    * replicas;
        }
    }
}
