package dev.streamgauge.internal.engine;

import java.util.List;
import java.util.stream.Stream;

/** {@code vllm bench throughput}, with the respelling of the server that it stands for. */
public final class VllmOfflineEngine extends VllmEngine {

    @Override
    public EngineTraits traits() {
        return VllmEngine.TRAITS
                .withProgram(List.of("vllm", "bench", "throughput"))
                .withUsualPort(0);
    }

    @Override
    public void write(LaunchBuilder launch) {
        Stream.of("--host", "--port", "--api-key").forEach(launch.arguments::remove);
        launch.arguments.prepend("--model", launch.model());
        allowFlushing(launch);
        // From 0.14 these win over the plain flags, in some releases even when they are not given.
        if (!launch.arguments.has("--dataset-path")) {
            Stream.of("input", "output")
                    .forEach(side -> launch.arguments
                            .value("--" + side + "-len")
                            .ifPresent(length -> launch.arguments.set("--random-" + side + "-len", length)));
        }
    }

    @Override
    public void respell(LaunchBuilder launch) {
        super.respell(launch);
        if (launch.release().isPresent() && !launch.isAtLeast("0.14")) {
            Stream.of("--random-input-len", "--random-output-len").forEach(launch.arguments::remove);
        }
    }
}
