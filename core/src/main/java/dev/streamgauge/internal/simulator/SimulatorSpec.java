package dev.streamgauge.internal.simulator;

import static dev.streamgauge.internal.plan.ServerSettings.ENGINE;
import static dev.streamgauge.internal.plan.SimulatorSettings.*;

import dev.streamgauge.internal.deploy.LaunchSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.sim.SimulatedReply;
import dev.streamgauge.sim.SimulatedRequest;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the state of a public {@code Simulator}, which is the values of {@link SimulatorSettings} and any function for its replies. It checks that fixed
 * timing has both of its times, and derives the step costs, the faults, the context limit and the settings that a plan
 * records.
 */
public record SimulatorSpec(Settings settings, @Nullable Function<SimulatedRequest, SimulatedReply> script)
        implements LaunchSettings.Source {
    public SimulatorSpec(Settings settings) {
        this(settings, null);
    }

    public SimulatorSpec {
        if (settings.has(FIXED_TTFT) != settings.has(FIXED_ITL)) {
            throw SettingException.about(
                    settings.has(FIXED_TTFT) ? FIXED_TTFT : FIXED_ITL,
                    "is for fixed timing, which needs both " + FIXED_TTFT.flag() + " and " + FIXED_ITL.flag());
        }
    }

    public <T> T get(Setting<T> setting) {
        return settings.get(setting);
    }

    @Override
    public Settings planned() {
        return Settings.of(ENGINE, SimulatorSettings.ENGINE_KEY)
                .plus(settings.redacted())
                .withIfGiven(SimulatorSettings.OWN_REPLIES, script == null ? null : true);
    }

    int port() {
        return settings.find(SIMULATOR_PORT).orElse(0);
    }

    @Nullable
    String model() {
        return settings.find(SIMULATOR_MODEL).orElse(null);
    }

    @Nullable
    String apiKey() {
        return settings.find(SIMULATOR_API_KEY).orElse(null);
    }

    /** Returns the size of the KV cache, or 0 if it does not limit how many requests run at once. */
    int kvCacheTokens() {
        return settings.find(KV_CACHE_TOKENS).orElse(0);
    }

    BatchScheduler.Costs costs() {
        return new BatchScheduler.Costs(
                get(STEP_TIME).toNanos(),
                get(STEP_TIME_PER_SEQUENCE).toNanos(),
                get(PREFILL_TIME_PER_TOKEN).toNanos());
    }

    /** Returns the fixed timing that replaces the batching model, or null if none is set. */
    FixedEngine.@Nullable Timing fixedTiming() {
        return settings.has(FIXED_TTFT)
                ? new FixedEngine.Timing(
                        get(FIXED_TTFT).toNanos(), get(FIXED_ITL).toNanos())
                : null;
    }

    List<FaultSpec> faults() {
        return get(FAULTS).stream().map(FaultSpec::parse).toList();
    }

    /** Returns the most tokens that a request's prompt and output may have together, or 0 for no limit. */
    int contextTokens() {
        return Stream.of(CONTEXT_LENGTH, KV_CACHE_TOKENS)
                .flatMap(limit -> settings.find(limit).stream())
                .reduce(Math::min)
                .orElse(0);
    }
}
