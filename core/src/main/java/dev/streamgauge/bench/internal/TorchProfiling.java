package dev.streamgauge.bench.internal;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.internal.Arguments;
import dev.streamgauge.server.internal.LaunchSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The torch profiler inside vLLM or SGLang. */
public record TorchProfiling(boolean stacks) implements Profiling {
    @Override
    public String name() {
        return stacks ? "torch-stacks" : "torch";
    }

    @Override
    public void enable(LaunchSettings settings, Path folder) {
        switch (settings.engine.name()) {
            // Older releases get this respelled as their variables.
            case "vLLM" -> {
                settings.arguments.words().stream()
                        .map(Arguments::flagOf)
                        .filter(flag -> flag.startsWith("--profiler-config."))
                        .toList()
                        .forEach(settings.arguments::remove);
                settings.environment.remove("VLLM_TORCH_PROFILER_DIR");
                settings.arguments.set(
                        "--profiler-config",
                        Json.toText(Json.object(
                                "profiler",
                                "torch",
                                "torch_profiler_dir",
                                folder.toString(),
                                "torch_profiler_with_stack",
                                stacks)));
            }
            case "SGLang" -> settings.environment.put("SGLANG_TORCH_PROFILER_DIR", folder.toString());
            default ->
                throw new IllegalArgumentException("The torch profiler is for vLLM and SGLang, and this is "
                        + settings.engine.name() + "; leave it out, or exclude that server");
        }
    }

    @Override
    public List<String> offlineFlags() {
        return List.of("--profile");
    }

    @Override
    public Optional<Observer> window(Duration stopTimeout) {
        return Optional.of(run -> {
            try {
                // vLLM reads no body, and SGLang takes stacks unless it is told not to.
                run.post("/start_profile", Map.of("with_stack", stacks), stopTimeout);
            } catch (IOException e) {
                run.finding(
                        Finding.warning(
                                Finding.Kind.PROFILER_FAILED,
                                "The profiler did not start: " + Text.reason(e)
                                        + ". Start vLLM with --profiler-config (VLLM_TORCH_PROFILER_DIR before 0.13), or SGLang with SGLANG_TORCH_PROFILER_DIR."));
                return result -> {};
            }
            run.finding(Finding.warning(Finding.Kind.PROFILED, "The torch profiler was on, which slows the server."));
            return result -> {
                try {
                    run.post("/stop_profile", Map.of(), stopTimeout);
                } catch (IOException e) {
                    run.finding(Finding.warning(
                            Finding.Kind.PROFILER_FAILED,
                            "The profiler did not stop, so its traces may be missing: " + Text.reason(e) + "."));
                }
            };
        });
    }
}
