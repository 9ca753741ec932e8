package dev.streamgauge.internal.simulator;

import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.SimulatorSettings;
import io.netty.channel.EventLoop;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Holds one simulated engine with its prefix cache and its metrics. A plain simulator has one, and a simulated fleet has several. */
final class SimulatedWorker {
    final Role role;
    final Consumer<Sequence> engine;
    final @Nullable PrefixCache cache;
    final SimulatorMetrics metrics;
    private final IntSupplier load;

    SimulatedWorker(Role role, SimulatorSpec settings, EventLoop loop) {
        this.role = role;
        this.cache = settings.get(SimulatorSettings.PREFIX_CACHING) ? new PrefixCache(settings.kvCacheTokens()) : null;
        BatchScheduler scheduler = new BatchScheduler(
                settings.costs(),
                settings.get(SimulatorSettings.MAX_SEQUENCES),
                settings.get(SimulatorSettings.MAX_BATCHED_TOKENS),
                settings.kvCacheTokens());
        FixedEngine.Timing timing = settings.fixedTiming();
        FixedEngine fixed = timing == null ? null : new FixedEngine(loop, timing);
        IntSupplier running = fixed != null ? fixed::running : scheduler::running;
        this.engine = fixed != null ? fixed : new BatchEngine(loop, scheduler);
        this.metrics = new SimulatorMetrics(scheduler, running, settings.kvCacheTokens());
        this.load = () -> running.getAsInt() + scheduler.waiting();
    }

    /** Returns how many requests it is running or has waiting. */
    int load() {
        return load.getAsInt();
    }
}
