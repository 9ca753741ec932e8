package dev.streamgauge.internal.scenario;

import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Starts the simulator in place of a real server, for {@code Runner.simulate}. It is about twenty times as fast as a real engine, and is
 * faster with more GPUs.
 */
public record SimulatedServer(Launcher real, boolean prefixCaching) implements Launcher {
    @Override
    public RunningServer start() {
        double speedUp = Math.sqrt(gpus().orElse(1));
        Simulator simulator = Simulator.create()
                .prefixCaching(prefixCaching)
                .stepTime(
                        Duration.ofNanos(Math.round(100_000 + 250_000 / speedUp)),
                        Duration.ofNanos(Math.round(8_000 / speedUp)))
                .prefillTime(Duration.ofNanos(Math.round(400 / speedUp)));
        OptionalInt context = Launchers.contextLength(real);
        return (context.isEmpty() ? simulator : simulator.maxModelLen(Math.max(2, context.getAsInt()))).start();
    }

    public OptionalInt gpus() {
        return Launchers.planOf(real).map(LaunchPlan::gpus).orElse(OptionalInt.empty());
    }

    /** Identifies the server as simulated, so that simulated and real runs cannot be mixed in one folder. */
    @Override
    public Map<String, String> identify() {
        return Map.of("server.engine", "the simulator");
    }

    /** Returns the real launcher's plan, so that servers are shared and restarted as they would be in a real run. */
    @Override
    public LaunchPlan plan() {
        return real.plan();
    }
}
