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

/**
 * Runs a program such as lm_eval or vLLM's offline benchmark to completion, under the same supervision as a server. It
 * measures the wall time, CPU time and peak memory of the whole process tree.
 */
public final class ToolRun {
    private static final Duration MAX_RUN_TIME = Duration.ofHours(24);
    private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(100);
    private static final Pattern SHELL_TIME = Pattern.compile("(\\d+)m(\\d+)[.,](\\d+)s");

    /**
     * This script runs the command and then saves the shell's {@code times}, which are exact for every process that was
     * waited for, however brief. The command is passed as arguments, so the shell never parses it.
     */
    private static final String TIMING_SCRIPT = "file=$1; shift; \"$@\"; status=$?; times > \"$file\"; exit $status";

    private final LaunchSpec spec;
    private final LaunchPreparer preparation;
    private final Map<Long, Long> orphanTicks = new HashMap<>();
    private long peakKib;

    /**
     * Holds the outcome. {@code usage} has the wall time, CPU time and peak memory, with the launch's metadata and
     * findings.
     */
    public record Finished(Summary usage, Path log) {}

    public ToolRun(LaunchSpec spec) {
        this.spec = spec;
        this.preparation = new LaunchPreparer(spec);
    }

    /** Throws a {@link LaunchException} with the end of the log, unless the program exits with 0. */
    public Finished run() {
        try {
            LaunchPreparer.Ready ready = preparation.prepare(0);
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

    private Finished run(LaunchBuilder launch, Deployment deployment, Path times) throws IOException {
        preparation.reportProgress("Running " + spec.engineName() + "; its log is " + deployment.log());
        ServerLog log = new ServerLog(deployment.log(), preparation.secrets);
        List<String> command =
                Copies.joined(List.of("/bin/sh", "-c", TIMING_SCRIPT, "sh", times.toString()), launch.command());
        ProcessTree tree = new ProcessTree(command, launch.processEnvironment(), launch.container, deployment.log());
        long start = System.nanoTime();
        ExecutorService sampler = Threads.repeat("streamgauge-usage", SAMPLE_INTERVAL, () -> sample(tree));
        Optional<String> failure = tree.awaitExit(MAX_RUN_TIME);
        long wallNanos = System.nanoTime() - start;
        Threads.finish(sampler);
        String problem = failure.map(
                        how -> spec.engineName() + " " + how + "." + log.describeCause() + "\n" + log.describeTail())
                .orElse(null);
        tree.stop(spec.get(STOP_GRACE), spec.flushesOnExit());
        log.maskSecrets();
        List<Finding> findings = new ArrayList<>(deployment.findings());
        deployment
                .gpus()
                .awaitFreeMemory(spec.get(MEMORY_WAIT))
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
        Map<String, String> metadata = deployment.metadata();

        Host.name().ifPresent(name -> metadata.put("host", name));

        findings.replaceAll(finding -> Summaries.reworded(finding, preparation.secrets.scrub(finding.message())));
        return new Finished(Summary.of(Scores.of(usage), metadata, findings), deployment.log());
    }

    private void sample(ProcessTree tree) {
        Set<Long> pids = tree.running().stream().map(ProcessHandle::pid).collect(Collectors.toSet());
        long residentKib = 0;
        for (long pid : pids) {
            residentKib += ProcessTable.memoryKib(pid, "VmRSS");
            peakKib = Math.max(peakKib, ProcessTable.memoryKib(pid, "VmHWM"));
            // No process in the tree waits for an orphan, so the shell's times do not include the orphan's CPU time.
            ProcessTable.entry(pid)
                    .filter(entry -> pid != tree.root().pid() && !pids.contains(entry.parent()))
                    .ifPresent(entry -> orphanTicks.put(pid, entry.cpuTicks()));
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
        long orphanTotalTicks =
                orphanTicks.values().stream().mapToLong(Long::longValue).sum();
        return parts.length == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(Arrays.stream(parts).sum() + orphanTotalTicks / ProcessTable.TICKS_PER_SECOND);
    }
}
