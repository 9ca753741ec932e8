package dev.streamgauge.cli;

import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.Checks;
import dev.streamgauge.sim.Calibration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Implements {@code calibrate}, which measures the client's timing error and highest token rate on this machine. */
@Command(
        name = "calibrate",
        description = "Measures this client's timing error and token ceiling on this machine, in about 20 seconds.")
final class CalibrateCommand implements Subcommand {
    @Option(
            names = "--max-concurrency",
            paramLabel = "N",
            description = "Streams in the timed run, each at 100 tokens/s. Default 64.")
    int streams = 64;

    @Override
    public ExitStatus run(Terminal terminal) {
        Checks.atLeast("--max-concurrency", streams, 1);
        terminal.tell("Calibrating against a simulator in a second process; keep this machine idle.");
        terminal.out().print(Calibration.run(streams));
        return ExitStatus.SUCCEEDED;
    }
}
