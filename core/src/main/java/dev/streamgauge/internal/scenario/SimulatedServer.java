package dev.streamgauge.internal.scenario;

import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.fleet.FleetSpec;
import dev.streamgauge.internal.fleet.Placement;
import dev.streamgauge.internal.simulator.SimulatorServer;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * Starts the simulator in place of a real server, for {@code Runner.simulate}. It is about twenty times as fast as a real engine, and is
 * faster with more GPUs. A fleet gets one simulated engine for each worker, and a worker that is already the simulator keeps its own settings.
 */
public record SimulatedServer(Launcher real, boolean prefixCaching) implements Launcher {
    @Override
    public RunningServer start() {
        FleetSpec fleet = FleetSpec.of(real).orElse(null);
        if (fleet == null) {
            return inPlaceOf(real, gpus().orElse(1)).start();
        }
        FleetSpec simulated = fleet;
        for (Placement.Slot slot : Placement.of(fleet).slots()) {
            Launcher worker = slot.launcher() instanceof Simulator own
                    ? own
                    : inPlaceOf(slot.launcher(), Math.max(1, slot.gpus()));
            simulated = simulated.with(
                    slot.role(),
                    Objects.requireNonNull(fleet.groups().get(slot.role())).count(),
                    worker);
        }
        return SimulatorServer.startInPlaceOf(simulated);
    }

    private Simulator inPlaceOf(Launcher engine, int gpus) {
        double speedUp = Math.sqrt(gpus);
        Simulator simulator = Simulator.create()
                .prefixCaching(prefixCaching)
                .stepTime(
                        Duration.ofNanos(Math.round(100_000 + 250_000 / speedUp)),
                        Duration.ofNanos(Math.round(8_000 / speedUp)))
                .prefillTime(Duration.ofNanos(Math.round(400 / speedUp)));
        OptionalInt context = Launchers.contextLength(engine);
        return context.isEmpty() ? simulator : simulator.maxModelLen(Math.max(2, context.getAsInt()));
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
