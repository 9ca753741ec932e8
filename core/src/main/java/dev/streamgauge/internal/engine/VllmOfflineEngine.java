package dev.streamgauge.internal.engine;

import java.util.List;
import java.util.stream.Stream;

/**
 * Launches {@code vllm bench throughput} for {@code OfflineThroughput}. Its settings are translated for each release in
 * the same way as those of {@code vllm serve}.
 */
public final class VllmOfflineEngine extends VllmEngine {

    @Override
    public EngineTraits traits() {
        return VllmEngine.TRAITS
                .withProgram(List.of("vllm", "bench", "throughput"))
                .withDefaultPort(0);
    }

    @Override
    public void write(LaunchBuilder launch) {
        Stream.of("--host", "--port", "--api-key").forEach(launch.arguments::remove);
        launch.arguments.prepend("--model", launch.model());
        allowFlushing(launch);
        // From 0.14 the --random-*-len flags override the plain ones, in some releases even when they are not given.
        if (!launch.arguments.has("--dataset-path")) {
            for (String side : List.of("input", "output")) {
                launch.arguments
                        .value("--" + side + "-len")
                        .ifPresent(length -> launch.arguments.set("--random-" + side + "-len", length));
            }
        }
    }

    @Override
    public void translate(LaunchBuilder launch) {
        super.translate(launch);
        if (launch.release().isPresent() && !launch.isAtLeast("0.14")) {
            Stream.of("--random-input-len", "--random-output-len").forEach(launch.arguments::remove);
        }
    }
}
