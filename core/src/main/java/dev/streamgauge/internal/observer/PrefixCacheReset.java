package dev.streamgauge.internal.observer;

import dev.streamgauge.internal.Text;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/** Empties vLLM's prefix cache, on every replica, just before the measured requests. */
public final class PrefixCacheReset implements BuiltInObserver {
    @Override
    public Consumer<RunResult> begin(Observation run) {
        try {
            run.postToAll("/reset_prefix_cache", Map.of(), Duration.ofMinutes(1));
        } catch (IOException e) {
            run.finding(Finding.warning(
                    Finding.Kind.SETUP,
                    "The prefix cache was not reset: " + Text.reason(e) + ". Start vLLM with VLLM_SERVER_DEV_MODE=1."));
        }
        return result -> {};
    }
}
