package dev.streamgauge.internal.deploy;

import static dev.streamgauge.internal.plan.ServerSettings.MEMORY_WAIT;
import static dev.streamgauge.internal.plan.ServerSettings.STOP_GRACE;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Host;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.process.ProcessTable;
import dev.streamgauge.internal.process.ProcessTree;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LaunchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One run of a program to its end, and what its whole process tree used. */
public final class ToolRun {
    private static final Duration MAX_RUN_LENGTH = Duration.ofHours(24);
    private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(100);
    private static final Pattern SHELL_TIME = Pattern.compile("(\\d+)m(\\d+)[.,](\\d+)s");

    /**
     * The shell's own account is exact for every process that was waited for, however brief. The command is never
     * parsed.
     */
    private static final String ACCOUNTING = "file=$1; shift; \"$@\"; status=$?; times > \"$file\"; exit $status";

    private final LaunchSpec settings;
    private final Preparation preparation;
    private final Map<Long, Long> strayTicks = new HashMap<>();
    private long peakKib;

    /** {@code usage} has its wall time, CPU time and peak memory, with what ran and what was found on the way. */
    public record Finished(Summary usage, Path log) {}

    public ToolRun(LaunchSpec settings) {
        this.settings = settings;
        this.preparation = new Preparation(settings);
    }

    /** Throws a {@link LaunchException} with the end of the log, unless the program exits with 0. */
    public Finished run() {
        try {
            Preparation.Ready ready = preparation.prepare(0);
            Path times = Files.createTempFile("streamgauge", ".times");
            try {
                return run(ready.launch(), ready.deployment(), times);
            } finally {
                Files.deleteIfExists(times);
            }
        } catch (IOException e) {
            throw preparation.failure(e);
        }
    }

    private Finished run(LaunchBuilder launch, Deployment ready, Path times) throws IOException {
        preparation.tell("Running " + settings.engineName() + "; its log is " + ready.log());
        ServerLog log = new ServerLog(ready.log(), preparation.secrets);
        List<String> command =
                Copies.joined(List.of("/bin/sh", "-c", ACCOUNTING, "sh", times.toString()), launch.command());
        ProcessTree tree = new ProcessTree(command, launch.processEnvironment(), launch.container, ready.log());
        long start = System.nanoTime();
        ExecutorService sampler = Threads.repeat("streamgauge-usage", SAMPLE_INTERVAL, () -> sample(tree));
        Optional<String> fault = tree.awaitExit(MAX_RUN_LENGTH);
        long wallNanos = System.nanoTime() - start;
        Threads.finish(sampler);
        String problem = fault.map(how -> settings.engineName() + " " + how + "." + log.cause() + "\n" + log.ending())
                .orElse(null);
        tree.stop(settings.get(STOP_GRACE), settings.flushesOnExit());
        log.maskSecrets();
        List<Finding> findings = new ArrayList<>(ready.findings());
        ready.gpus()
                .awaitFreeMemory(settings.get(MEMORY_WAIT))
                .ifPresent(warning -> findings.add(Finding.warning(Finding.Kind.SETUP, warning)));
        if (problem != null) {
            throw new LaunchException(problem);
        }

        Map<Metric, Double> usage = new LinkedHashMap<>(Map.of(Metric.PROCESS_WALL_TIME, wallNanos / 1e9));
        if (launch.container.isEmpty()) {
            cpuSeconds(times).ifPresent(seconds -> usage.put(Metric.PROCESS_CPU_TIME, seconds));
            if (peakKib > 0) {
                usage.put(Metric.PROCESS_PEAK_MEMORY, peakKib / 1024.0);
            }
        } else {
            String unseen = "A container's CPU time and memory cannot be seen from outside";
            findings.add(Finding.note(Finding.Kind.SETUP, unseen + ", and its wall time includes starting it."));
        }
        Map<String, String> metadata = ready.metadata();

        Host.name().ifPresent(name -> metadata.put("host", name));

        findings.replaceAll(finding -> Summaries.reworded(finding, preparation.secrets.scrub(finding.message())));
        return new Finished(Summary.of(Scores.of(usage), metadata, findings), ready.log());
    }

    private void sample(ProcessTree tree) {
        Set<Long> pids = tree.running().stream().map(ProcessHandle::pid).collect(Collectors.toSet());
        long residentKib = 0;
        for (long pid : pids) {
            residentKib += ProcessTable.memoryKib(pid, "VmRSS");
            peakKib = Math.max(peakKib, ProcessTable.memoryKib(pid, "VmHWM"));
            // One that has lost its parent is waited for by no one of ours, so the shell does not count it.
            ProcessTable.entry(pid)
                    .filter(entry -> pid != tree.root().pid() && !pids.contains(entry.parent()))
                    .ifPresent(entry -> strayTicks.put(pid, entry.cpuTicks()));
        }
        peakKib = Math.max(peakKib, residentKib);
    }

    private OptionalDouble cpuSeconds(Path times) throws IOException {
        double[] parts = SHELL_TIME
                .matcher(Files.readString(times))
                .results()
                .mapToDouble(time -> 60 * Double.parseDouble(time.group(1))
                        + Double.parseDouble(time.group(2) + "." + time.group(3)))
                .toArray();
        long strays = strayTicks.values().stream().mapToLong(Long::longValue).sum();
        return parts.length == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(Arrays.stream(parts).sum() + strays / ProcessTable.TICKS_PER_SECOND);
    }
}
