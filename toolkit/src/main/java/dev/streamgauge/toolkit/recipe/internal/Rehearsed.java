package dev.streamgauge.toolkit.recipe.internal;

import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The simulator in a server's stead. It is some twenty times faster than a real engine, and faster with more GPUs. */
record Rehearsed(@Nullable LaunchPlan real, String identity) implements Launcher {
    @Override
    public RunningServer start() {
        int gpus = real == null ? 1 : real.gpus().orElse(1);
        double speedUp = Math.sqrt(gpus);
        Simulator simulator = Simulator.create()
                .stepTime(
                        Duration.ofNanos(Math.round(100_000 + 250_000 / speedUp)),
                        Duration.ofNanos(Math.round(8_000 / speedUp)))
                .prefillTime(Duration.ofNanos(Math.round(400 / speedUp)));
        return (real == null || real.contextLength().isEmpty()
                        ? simulator
                        : simulator.maxModelLen(Math.max(2, real.contextLength().getAsInt())))
                .start();
    }

    /** A folder that holds a rehearsal is then refused for real runs, and the other way round. */
    @Override
    public Map<String, String> identify() {
        return Map.of("server.engine", "the simulator");
    }

    /** The real one's, so that servers are shared and restarted as they would be. */
    @Override
    public LaunchPlan plan() {
        return real != null ? real : LaunchPlan.of(List.of(identity), Map.of(), Map.of());
    }
}
