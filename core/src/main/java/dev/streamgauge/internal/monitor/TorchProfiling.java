package dev.streamgauge.internal.monitor;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Enables the torch profiler inside vLLM or SGLang, and starts and stops it over HTTP around a run. */
public record TorchProfiling(boolean stacks) implements Profiling {
    @Override
    public String name() {
        return stacks ? "torch-stacks" : "torch";
    }

    @Override
    public LaunchSpec enable(LaunchSpec launch, Path folder) {
        Arguments flags = launch.flags();
        Map<String, String> environment = new LinkedHashMap<>(launch.environment());
        if (!launch.engine().enableTorchProfiler(flags, environment, folder, stacks)) {
            throw new IllegalArgumentException("The torch profiler is for vLLM and SGLang, and this is "
                    + launch.engineName() + "; leave it out, or exclude that server");
        }
        return launch.withArguments(flags.words()).withEnvironment(environment);
    }

    @Override
    public List<String> offlineFlags() {
        return List.of("--profile");
    }

    @Override
    public Optional<Observer> window(Duration stopTimeout) {
        return Optional.of((BuiltInObserver) run -> {
            try {
                // vLLM ignores the body, but SGLang records stacks unless it is told not to.
                run.postToAll("/start_profile", Map.of("with_stack", stacks), stopTimeout);
            } catch (IOException e) {
                String message = "The profiler did not start: " + Text.reason(e) + ". Start vLLM with --profiler-config"
                        + " (VLLM_TORCH_PROFILER_DIR before 0.13), or SGLang with SGLANG_TORCH_PROFILER_DIR.";
                run.finding(Finding.warning(Finding.Kind.PROFILER_FAILED, message));
                // The profiler may have started on another replica, which must not be left profiling.
                return Specs.of(run.endpoint()).replicas().isEmpty() ? result -> {} : result -> stop(run, stopTimeout);
            }
            run.finding(Finding.warning(Finding.Kind.PROFILED, "The torch profiler was on, which slows the server."));
            return result -> stop(run, stopTimeout);
        });
    }

    private static void stop(Observer.Observation run, Duration timeout) {
        try {
            run.postToAll("/stop_profile", Map.of(), timeout);
        } catch (IOException e) {
            run.finding(Finding.warning(
                    Finding.Kind.PROFILER_FAILED,
                    "The profiler did not stop, so its traces may be missing: " + Text.reason(e) + "."));
        }
    }
}
