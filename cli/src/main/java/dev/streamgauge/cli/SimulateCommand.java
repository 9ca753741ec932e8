package dev.streamgauge.cli;

import static dev.streamgauge.internal.plan.SimulatorSettings.SIMULATOR_PORT;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.simulator.SimulatorSpec;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.internal.SettingFlags;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Serves the simulator until it is interrupted. */
@Command(name = "simulate", description = "Serves the simulated engine, and prints its URL.")
final class SimulateCommand implements Subcommand {
    private static final int DEFAULT_PORT = 8000;

    @Spec
    CommandSpec spec;

    @Override
    public List<Setting<?>> settings() {
        return SettingGroup.offeredBy(SimulatorSettings.SIMULATOR);
    }

    @Override
    public ExitStatus run(Terminal terminal) {
        SimulatorSpec simulator =
                new SimulatorSpec(Settings.of(SIMULATOR_PORT, DEFAULT_PORT).plus(SettingFlags.givenTo(spec)));
        try (RunningServer server = Specs.wrap(simulator, Simulator.class).start()) {
            terminal.tell("Serving a simulated engine; Ctrl-C stops it.");
            terminal.out().println(server.endpoint().url());
            terminal.out().flush();
            terminal.interrupt().join();
        }
        return ExitStatus.SUCCEEDED;
    }
}
