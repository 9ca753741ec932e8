package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.internal.ResultTable;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.internal.Flags;
import dev.streamgauge.toolkit.internal.OutputFiles;
import dev.streamgauge.toolkit.internal.ProgressDisplay;
import dev.streamgauge.toolkit.internal.Terminal;
import dev.streamgauge.toolkit.internal.TypedCommand;
import dev.streamgauge.workload.Workload;
import dev.streamgauge.workload.internal.WorkloadSettings;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** One load test, called as {@code vllm bench serve} is. */
@Command(
        name = "serve",
        sortOptions = false,
        description = "Runs one load test. It takes the flags of `vllm bench serve`.")
public final class BenchServeCommand implements Callable<Integer> {
    @Option(names = "--simulate", description = "Start the simulator in this process, and measure that.")
    boolean simulate;

    @Mixin
    TargetFlags target = new TargetFlags();

    @Mixin
    LoadFlags load = new LoadFlags();

    @Mixin
    DataFlags data = new DataFlags();

    @Mixin
    BodyFlags body = new BodyFlags();

    @Mixin
    ReportFlags report = new ReportFlags();

    @Option(
            names = "--deadline",
            paramLabel = "TIME",
            description = "Stop the run after this long, and report it as incomplete.")
    @Nullable
    String deadline;

    @Option(
            names = "--max-failure-rate",
            paramLabel = "SHARE",
            description = "Exit 1 if more than this share fails, from 0 (the default) to 1.")
    double maxFailureRate;

    @Option(
            names = "--ready-check-timeout-sec",
            paramLabel = "SECONDS",
            description = "Wait this long for a test request to succeed. Default 0: send none.")
    double readySeconds;

    @Option(names = "--skip-checks", description = "Do not check the key, model and context length against /v1/models.")
    boolean skipChecks;

    @Option(
            names = "--event-loops",
            paramLabel = "N",
            description = "Client threads. Default: half the cores, from 1 to 8.")
    @Nullable
    Integer eventLoops;

    @Spec
    CommandSpec spec;

    private final Terminal terminal;

    public BenchServeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Workload workload = workload();
        ResultTable table = report.table();
        if (!(maxFailureRate >= 0 && maxFailureRate <= 1)) {
            throw Flags.bad("--max-failure-rate", maxFailureRate, "use a share from 0 to 1, such as 0.05");
        }
        report.requireWritable(terminal);

        RunResult result;
        try (RunningServer server =
                        simulate ? Simulator.create().start() : RunningServer.of(target.address(), () -> {});
                ProgressDisplay progress = new ProgressDisplay(terminal, report.quiet)) {
            LoadTest test = configure(LoadTest.of(target.configure(server.endpoint(), terminal), workload));
            if (!report.quiet) {
                terminal.err()
                        .println("Preparing to measure " + (simulate ? "the simulator" : server.endpoint()) + " with "
                                + WorkloadSettings.of(workload).dataset.description());
            }
            result = test.onProgress(progress).stopOn(terminal.interrupt()).run();
        }
        terminal.out().print(table.render(result));
        terminal.out().flush();
        boolean saved = save(result);
        return saved && passes(result) ? Terminal.SUCCEEDED : Terminal.FAILED;
    }

    Workload workload() {
        if (data.name.equals("custom") && load.numPrompts != null && load.numPrompts <= 0) {
            load.numPrompts = data.countRecords();
            // Warm-ups take the first records, which must then come round again to be measured.
            data.noOversample = load.numWarmups == 0;
        }
        return body.applyTo(load.applyTo(data.workload()), target.isChat());
    }

    private LoadTest configure(LoadTest base) {
        if (!(readySeconds >= 0)) {
            throw Flags.bad("--ready-check-timeout-sec", readySeconds, "use 0 or more");
        }
        LoadTest test = base.waitUntilReady(Flags.millis("--ready-check-timeout-sec", readySeconds * 1000));
        test = test.metadata("command", TypedCommand.of(spec, Set.of()));
        test = deadline == null ? test : test.deadline(Flags.time("--deadline", deadline));
        test = eventLoops == null ? test : test.eventLoops(Checks.between("--event-loops", eventLoops, 1, 1024));
        test = skipChecks && !simulate ? test.skipChecks() : test;
        test = report.saveDetailed ? test.keepDetails() : test;
        test = report.label == null ? test : test.metadata("label", report.label);
        for (Map.Entry<String, String> pair : report.metadata().entrySet()) {
            test = test.metadata("user." + pair.getKey(), pair.getValue());
        }
        return test;
    }

    private boolean save(RunResult result) {
        VllmResultJson json = new VllmResultJson(result, target, load, report);
        boolean ours = report.out == null
                || OutputFiles.save(
                        OutputFiles.unused(report.out, "streamgauge-" + json.date()), result::save, terminal);
        boolean theirs = !report.savesVllmJson() || OutputFiles.save(json.file(), json::saveTo, terminal);
        return ours && theirs;
    }

    private boolean passes(RunResult result) {
        if (!result.isComplete()) {
            terminal.err().println("error: the run is incomplete");
        } else if (result.failureRate() > maxFailureRate) {
            terminal.err()
                    .println("error: " + Text.count(result.failed()) + " of "
                            + Text.count(result.requests().size(), "request") + " failed, and --max-failure-rate is "
                            + Text.plain(maxFailureRate));
        }
        return result.isComplete() && result.failureRate() <= maxFailureRate;
    }
}
