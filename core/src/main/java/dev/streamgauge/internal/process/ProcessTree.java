package dev.streamgauge.internal.process;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.InputFiles;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.Waits;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Starts a process, tracks all of its descendants, and stops them and any container, first with TERM and then with
 * KILL. It also starts a {@link Watchdog}, which stops them if this JVM dies. Descendants are found by session, by
 * parent and by an inherited variable, because each method alone misses some: MPI leaves the session, daemons lose
 * their parent, and vLLM overwrites its variables.
 */
public final class ProcessTree {
    /** Every process of a launch inherits this variable, whose value is unique to the launch. */
    public static final String MARKER_NAME = "STREAMGAUGE_LAUNCH";

    private static final Duration SCAN_INTERVAL = Duration.ofMillis(250);
    private static final Duration STRAGGLER_GRACE = Duration.ofSeconds(5);
    private static final int KILLED_BY_TERM = 143;
    private static final Duration KILL_WAIT = Duration.ofSeconds(60);

    private final String marker = MARKER_NAME + "=" + UUID.randomUUID();
    private final Map<String, String> environment;
    private final List<String> container;
    private final Map<Long, Member> members = new HashMap<>();
    private final Watchdog watchdog;
    private final Process root;
    private final ExecutorService scanner;
    /** Once the root's session has no processes left, its id may be reused by an unrelated process. */
    private boolean sessionIsOurs = true;

    private Set<Long> seen = ProcessTable.pids();

    private record Member(ProcessHandle handle, long startTicks) {
        boolean isRunning() {
            return ProcessTable.isAvailable()
                    ? ProcessTable.entry(handle.pid())
                            .filter(now -> now.startTicks() == startTicks && !now.zombie())
                            .isPresent()
                    : handle.isAlive();
        }
    }

    /**
     * Starts the command and appends its output to the log. {@code container} holds the container runtime and the
     * container's name, or is empty if the command starts no container.
     */
    public ProcessTree(List<String> command, Map<String, String> environment, List<String> container, Path log)
            throws IOException {
        this.environment = environment;
        this.container = container;
        Path program = Programs.find(command.get(0), environment).orElseThrow(() -> new MissingProgram(command.get(0)));
        ProcessBuilder builder = Programs.builder(program, command, environment);
        builder.command(Programs.inOwnSession(builder.command()));
        builder.environment().put(MARKER_NAME, marker.substring(MARKER_NAME.length() + 1));
        builder.redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        watchdog = new Watchdog(environment, marker);
        if (!container.isEmpty()) {
            Path runtime = Programs.find(container.get(0), environment).orElse(program);
            watchdog.watchContainer(container.get(1), runtime);
        }
        try {
            root = builder.start();
        } catch (IOException | RuntimeException e) {
            watchdog.close();
            throw e;
        }
        Optional<ProcessTable.Entry> started = ProcessTable.entry(root.pid());
        track(root.toHandle(), started.map(ProcessTable.Entry::startTicks).orElse(0L));
        scanner = Threads.repeat("streamgauge-sweeper", SCAN_INTERVAL, this::scan);
    }

    /** Signals that the program to run is not installed or is not executable. */
    public static final class MissingProgram extends IOException {
        private static final long serialVersionUID = 1;

        public MissingProgram(String program) {
            super(program
                    + (program.contains("/") ? " is not an executable file. " : " is not on the PATH. ")
                    + Programs.howToInstall(program));
        }
    }

    public Process root() {
        return root;
    }

    private synchronized void scan() {
        members.values().removeIf(member -> !member.isRunning());
        if (!ProcessTable.isAvailable()) {
            List.copyOf(members.values())
                    .forEach(member -> member.handle().descendants().forEach(child -> track(child, 0)));
            return;
        }
        Set<Long> before = seen;
        seen = ProcessTable.pids();
        seen.stream()
                .filter(pid -> !before.contains(pid) && pid != watchdog.pid())
                .flatMap(pid -> ProcessTable.entry(pid).stream())
                .sorted(Comparator.comparingLong(ProcessTable.Entry::startTicks)
                        .thenComparingLong(ProcessTable.Entry::pid))
                .forEachOrdered(entry -> {
                    if ((sessionIsOurs && entry.session() == root.pid())
                            || members.containsKey(entry.parent())
                            || members.containsKey(entry.session())
                            || ProcessTable.hasVariable(entry.pid(), marker)) {
                        ProcessHandle.of(entry.pid()).ifPresent(handle -> track(handle, entry.startTicks()));
                    }
                });
        sessionIsOurs &= root.isAlive()
                || members.keySet().stream()
                        .flatMap(pid -> ProcessTable.entry(pid).stream())
                        .anyMatch(entry -> entry.session() == root.pid());
    }

    private synchronized void track(ProcessHandle process, long startTicks) {
        if (members.putIfAbsent(process.pid(), new Member(process, startTicks)) == null) {
            watchdog.watchProcess(process.pid(), startTicks);
        }
    }

    /** Waits for the root process to exit. Returns a description of the failure, or nothing if the status was 0. */
    public Optional<String> awaitExit(Duration timeout) {
        try {
            if (!root.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                return Optional.of("did not end in " + Text.time(timeout.toNanos()));
            }
            return root.exitValue() == 0 ? Optional.empty() : Optional.of("exited with status " + root.exitValue());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of("was interrupted");
        }
    }

    public synchronized List<ProcessHandle> running() {
        scan();
        return members.values().stream()
                .filter(Member::isRunning)
                .map(Member::handle)
                .toList();
    }

    /**
     * Stops every process, first with TERM and then with KILL. Returns the pids that survived KILL, such as those stuck
     * in a driver.
     *
     * @param flushing whether a profiler makes each process write its files when it gets TERM
     */
    public List<Long> stop(Duration grace, boolean flushing) {
        Threads.finish(scanner);
        scan();
        if (flushing) {
            terminateAllAtOnce(grace);
        } else {
            terminateRootFirst(grace);
        }
        Waits.until(
                () -> {
                    List<ProcessHandle> left = running();
                    left.forEach(ProcessHandle::destroyForcibly);
                    return left.isEmpty() && !root.isAlive();
                },
                KILL_WAIT);
        // Also covers a container that was still being created when it was told to stop.
        runContainerCommand(Duration.ZERO, "rm", "-f");
        watchdog.close();
        return running().stream().map(ProcessHandle::pid).toList();
    }

    /** Sends TERM to the root process first, so that it can drain and stop its workers in its own order. */
    private void terminateRootFirst(Duration grace) {
        long start = System.nanoTime();
        runContainerCommand(grace, "stop", "-t", Long.toString(grace.toSeconds()));
        root.toHandle().destroy();
        Waits.until(() -> !running().contains(root.toHandle()), grace.minusNanos(System.nanoTime() - start));
        running().forEach(ProcessHandle::destroy);
        Duration rest = grace.minusNanos(System.nanoTime() - start);
        // If TERM killed the root outright, it was only a wrapper, and the real server is among the other processes.
        boolean wasWrapper =
                Waits.until(() -> !root.isAlive(), Duration.ofMillis(200)) && root.exitValue() == KILLED_BY_TERM;
        Waits.until(() -> running().isEmpty(), wasWrapper ? rest : Collections.min(List.of(STRAGGLER_GRACE, rest)));
    }

    /**
     * Sends TERM to every process. rocprofv3 replaces the engine's TERM handler with one that waits for the children
     * and then writes its files. No process then stops its workers, so each must be signalled from here, and only once.
     */
    private void terminateAllAtOnce(Duration grace) {
        if (container.isEmpty()) {
            for (ProcessHandle process : running()) {
                // Python's resource tracker ignores TERM and waits for its parent, which would be waiting for it.
                if (ProcessTable.commandLine(process.pid()).contains("multiprocessing.resource_tracker")) {
                    process.destroyForcibly();
                } else {
                    process.destroy();
                }
            }
        } else if (root.isAlive() && !terminateInContainer()) {
            runContainerCommand(grace, "stop", "-t", Long.toString(grace.toSeconds()));
        }
        Waits.until(() -> running().isEmpty(), grace);
    }

    /** Returns false if the container could not run the script, as when its image has no shell. */
    private boolean terminateInContainer() {
        String script = InputFiles.resource(ProcessTree.class, "terminate-all.sh");
        try {
            Programs.output(environment, container.get(0), "exec", container.get(1), "sh", "-c", script, "sh", marker);
            return true;
        } catch (IOException e) {
            System.getLogger(ProcessTree.class.getName()).log(System.Logger.Level.DEBUG, Text.reason(e));
            return false;
        }
    }

    private void runContainerCommand(Duration expected, String... subcommand) {
        if (container.isEmpty()) {
            return;
        }
        String[] command = Copies.joined(List.of(container.get(0)), List.of(subcommand), List.of(container.get(1)))
                .toArray(String[]::new);
        try {
            Programs.output(environment, expected.plus(KILL_WAIT), command);
        } catch (IOException e) {
            // Usually the container has already gone.
            System.getLogger(ProcessTree.class.getName()).log(System.Logger.Level.DEBUG, Text.reason(e));
        }
    }
}
