package dev.streamgauge.cli;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.toolkit.cluster.internal.BatchScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Submits jobs for {@link SubmitCommand} through Slurm's own commands, and polls the queue until they end. */
final class Slurm {
    private static final Duration MIN_POLL_INTERVAL = Duration.ofSeconds(1);
    private static final Duration MAX_POLL_INTERVAL = Duration.ofSeconds(15);
    private static final Duration UNRESPONSIVE_TIMEOUT = Duration.ofMinutes(15);
    private static final Pattern JOB_ID = Pattern.compile("(?m)^(\\d+)(;\\S+)?$");

    private final Terminal terminal;
    private final List<String> jobs = new ArrayList<>();

    Slurm(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Submits the jobs and waits until they have left the queue. Ctrl-C or a failed submission cancels them. */
    void run(List<BatchScript> scripts) {
        if (Programs.find("sbatch", terminal.environment()).isEmpty()) {
            throw LaunchException.missing(
                    "sbatch is not on the PATH; run this on a Slurm login node, or see the scripts with --dry-run");
        }
        terminal.startMeasuring();
        try {
            for (BatchScript script : scripts) {
                if (!terminal.interrupt().isDone()) {
                    jobs.add(submit(script));
                    terminal.tell("Submitted job " + jobs.get(jobs.size() - 1) + ": "
                            + String.join(" ", script.directives()));
                }
            }
        } catch (IOException e) {
            cancel();
            throw new LaunchException("Slurm refused a job: " + Text.reason(e), e);
        }
        awaitJobs();
    }

    /**
     * Returns the CPU count of the smallest node, considering only nodes with GPUs if there are any. Slurm may refuse a
     * job that asks for more.
     */
    int minCpusPerNode() {
        try {
            String nodes = call("sinfo", "--noheader", "--exact", "--format=%c %G");
            Pattern cpus = Pattern.compile(nodes.contains("gpu") ? "(?m)^(\\d{1,6}).*gpu" : "(?m)^(\\d{1,6})");
            return Text.found(cpus, nodes).stream().map(Integer::valueOf).reduce(Integer.MAX_VALUE, Math::min);
        } catch (IOException noCluster) {
            return Integer.MAX_VALUE;
        }
    }

    private String submit(BatchScript script) throws IOException {
        // Readable by its owner alone, since the command may hold a key.
        Path file = Files.createTempFile("streamgauge", ".sh");
        try {
            Files.writeString(file, script.text());
            String answer =
                    call(Copies.joined(List.of("sbatch", "--parsable"), script.options(), List.of(file.toString()))
                            .toArray(String[]::new));
            return Text.found(JOB_ID, answer).stream()
                    .findFirst()
                    .orElseThrow(() -> new IOException("sbatch gave no job id: " + Text.oneLine(answer, 200)));
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private void awaitJobs() {
        String shown = "";
        boolean cancelled = false;
        long lastAnswerNanos = System.nanoTime();
        for (Duration pause = MIN_POLL_INTERVAL;
                !jobs.isEmpty();
                pause = cancelled
                        ? MIN_POLL_INTERVAL
                        : Collections.min(List.of(MAX_POLL_INTERVAL, pause.plusMillis(250)))) {
            if (!cancelled && Waits.until(terminal.interrupt()::isDone, pause)) {
                cancelled = true;
                cancel();
            } else if (cancelled) {
                Waits.sleep(pause);
            }
            String state;
            try {
                state = queueSummary();
                lastAnswerNanos = System.nanoTime();
            } catch (IOException e) {
                if (System.nanoTime() - lastAnswerNanos > UNRESPONSIVE_TIMEOUT.toNanos()) {
                    throw new LaunchException(
                            "Slurm has not answered for " + UNRESPONSIVE_TIMEOUT.toMinutes() + " minutes: "
                                    + Text.reason(e) + ". The jobs " + jobs
                                    + " may still run; merge their folder when they end",
                            e);
                }
                state = "Slurm does not answer: " + Text.reason(e);
            }
            if (state.isEmpty()) {
                return;
            }
            if (!state.equals(shown)) {
                terminal.tell(state);
                shown = state;
            }
        }
    }

    /** Returns a summary such as "2 running, 5 pending (Resources)", or an empty string when no job is left. */
    private String queueSummary() throws IOException {
        try {
            Map<String, Integer> counts = new TreeMap<>();
            call("squeue", "--noheader", "--array", "--jobs=" + String.join(",", jobs), "--format=%T (%r)")
                    .lines()
                    .filter(line -> !line.isBlank())
                    .forEach(line -> counts.merge(Text.oneLine(line, 100).replace(" (None)", ""), 1, Integer::sum));
            return Text.join(", ", counts.entrySet(), count -> count.getValue() + " " + count.getKey());
        } catch (IOException e) {
            // Slurm no longer knows the ID of a job that ended a while ago.
            if (Text.reason(e).contains("Invalid job id")) {
                return "";
            }
            throw e;
        }
    }

    private void cancel() {
        try {
            if (!jobs.isEmpty()) {
                terminal.tell("Cancelling " + String.join(", ", jobs));
                call(Stream.concat(Stream.of("scancel"), jobs.stream()).toArray(String[]::new));
            }
        } catch (IOException e) {
            terminal.tell("error: " + Text.reason(e) + "; cancel them yourself with scancel " + String.join(" ", jobs));
        }
    }

    private String call(String... command) throws IOException {
        // SQUEUE_ variables filter squeue's output even with --jobs, which would make our jobs seem to have ended.
        Map<String, String> environment = new HashMap<>(terminal.environment());
        environment.keySet().removeIf(name -> name.startsWith("SQUEUE_"));
        return Programs.output(environment, command);
    }
}
