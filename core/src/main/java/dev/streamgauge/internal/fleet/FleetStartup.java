package dev.streamgauge.internal.fleet;

import static dev.streamgauge.internal.plan.ServerSettings.LISTEN_PORT;
import static dev.streamgauge.internal.plan.ServerSettings.SERVER_API_KEY;
import static dev.streamgauge.internal.plan.ServerSettings.START_TIMEOUT;

import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.control.ControlClient;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchPreparer;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.Ports;
import dev.streamgauge.internal.deploy.Startup;
import dev.streamgauge.internal.deploy.VersionCache;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.server.LaunchException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * Starts a fleet: first all of its workers side by side, and then its router. It returns once the router lists every worker. If anything fails,
 * it stops whatever has started.
 */
public final class FleetStartup {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(10);

    private final FleetSpec fleet;
    private final Placement placement;
    private final List<Member> members = new CopyOnWriteArrayList<>();
    private final List<Integer> ports = new ArrayList<>();
    private final Path discoveryFolder;

    public FleetStartup(FleetSpec given) {
        // The workers of a role share one installation, which is asked for its version once.
        VersionCache versions = new VersionCache();
        this.fleet = given.changing(launch -> launch.sharing(versions));
        this.placement = Placement.of(fleet);
        this.discoveryFolder =
                fleet.router().logFolderOrTemporary().toAbsolutePath().resolve("dynamo-" + UUID.randomUUID());
    }

    /** Installs the router and each role's engine, and returns what they are. It starts no server. */
    public Map<String, String> identify() {
        Map<String, String> identity = new TreeMap<>();
        List<LaunchSpec> launches = FleetCommands.preview(fleet).launches();
        for (int i = 0; i < launches.size(); i++) {
            LaunchSpec launch = launches.get(i);
            InstallLocation installed =
                    launch.location() instanceof SlurmStep step ? step.installed() : launch.location();
            String prefix = i == launches.size() - 1 ? "router." : i < launches.size() - 2 ? "prefill." : "";
            new LaunchPreparer(launch.withLocation(installed))
                    .identify()
                    .forEach((key, value) -> identity.put(prefix + key, value));
        }
        RouterEngine.of(fleet.router())
                .ifPresent(engine -> engine.requireInstalled(identity.get("router.server.version")));
        return identity;
    }

    public RunningFleet start() {
        boolean needsPrograms = fleet.router().engine() == RouterEngine.DYNAMO || placement.nodes() > 1;
        if (needsPrograms
                && placement.slots().stream()
                        .anyMatch(slot -> Launchers.specOf(slot.launcher()).isEmpty())) {
            throw new IllegalArgumentException(
                    "a worker of Dynamo, or on another node, must be an engine or a command; to simulate the fleet, use --simulate");
        }
        List<SlurmStep.Node> nodes = placement.nodes() == 1 ? List.of() : SlurmStep.nodesOfJob(placement.nodes());
        // A router that is not installed must be found out before any model is loaded, and workers must not install
        // side by side.
        identify();
        long startNanos = System.nanoTime();
        try {
            if (fleet.router().engine() == RouterEngine.DYNAMO) {
                Uncheck.run(() -> Folders.create(discoveryFolder));
            }
            FleetCommands commands = new FleetCommands(fleet, placement, nodes, this::claimPort, discoveryFolder);
            List<FleetCommands.Worker> workers = commands.workers();
            startSideBySide(workers);
            List<Member> running = members.stream()
                    .sorted(Comparator.comparingInt(Member::number))
                    .toList();
            LaunchSpec router = withKeyOf(
                    running.get(running.size() - 1),
                    commands.router(workers.stream()
                            .map(worker -> new FleetCommands.Worker(
                                    worker.number(),
                                    worker.role(),
                                    worker.launcher(),
                                    running.get(worker.number() - 1)
                                            .endpoint()
                                            .address()
                                            .origin()))
                            .toList()));
            startSideBySide(List.of(new FleetCommands.Worker(0, Role.ROUTER, Launchers.of(router), "")));
            Member front = members.get(members.size() - 1);
            RouterEngine.of(router).ifPresent(engine -> awaitWorkers(engine, front, running.size()));
            router.reportProgress(
                    "The fleet of " + fleet + " is ready after " + Text.time(System.nanoTime() - startNanos));
            return new RunningFleet(fleet, placement, front, running, System.nanoTime() - startNanos, this::stop);
        } catch (RuntimeException | Error e) {
            stop();
            throw e;
        }
    }

    /** Dynamo refuses a port above 32,767, and a port for another node cannot be tested from here. */
    private int claimPort() {
        boolean needsLowPort = fleet.router().engine() == RouterEngine.DYNAMO || placement.nodes() > 1;
        int port = Uncheck.get(() -> needsLowPort ? Ports.claimLow() : Ports.claim("127.0.0.1", OptionalInt.empty()));
        ports.add(port);
        return port;
    }

    /** A router passes a request's key on to the worker, so it is called with theirs. */
    private static LaunchSpec withKeyOf(Member worker, LaunchSpec router) {
        String authorization = worker.endpoint().headers().getOrDefault("authorization", "");
        return authorization.startsWith("Bearer ")
                        && router.find(SERVER_API_KEY).isEmpty()
                        && !router.flags().has("--api-key")
                ? router.with(SERVER_API_KEY, authorization.substring("Bearer ".length()))
                : router;
    }

    /** Returns when all are ready. The first failure interrupts the others, each of which stops its own process. */
    private void startSideBySide(List<FleetCommands.Worker> starting) {
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        List<Thread> threads = new ArrayList<>();
        for (FleetCommands.Worker each : starting) {
            // A launch claims its own port.
            Launchers.specOf(each.launcher())
                    .flatMap(launch -> launch.find(LISTEN_PORT))
                    .filter(ports::remove)
                    .ifPresent(Ports::release);
            threads.add(Threads.start("streamgauge-fleet", () -> {
                try {
                    members.add(Member.start(each.number(), each.role(), each.launcher()));
                } catch (RuntimeException | Error e) {
                    failures.add(named(Member.nameOf(each.number(), each.role()), e));
                }
            }));
        }
        try {
            while (failures.isEmpty() && threads.stream().anyMatch(Thread::isAlive)) {
                requireStillStarting();
                Waits.sleep(POLL_INTERVAL);
            }
        } finally {
            threads.forEach(Thread::interrupt);
            threads.forEach(FleetStartup::join);
        }
        if (failures.peek() instanceof RuntimeException first) {
            throw first;
        } else if (failures.peek() instanceof Error first) {
            throw first;
        }
    }

    private static Throwable named(String member, Throwable failure) {
        if (!(failure instanceof LaunchException failed)) {
            return failure;
        }
        String message = "The fleet could not start " + member + ". " + Text.reason(failed);
        return failed.isMissingRequirement() ? LaunchException.missing(message) : new LaunchException(message, failed);
    }

    private void requireStillStarting() {
        if (Thread.currentThread().isInterrupted()) {
            throw new LaunchException("The fleet was interrupted while starting");
        }
        for (Member member : members) {
            Startup.Started program = member.program();
            if (program != null && !program.isAlive()) {
                throw (LaunchException) named(member.name(), program.process().diedWhileWaiting());
            }
        }
    }

    private void awaitWorkers(RouterEngine engine, Member router, int expected) {
        Duration limit = fleet.router().get(START_TIMEOUT);
        long start = System.nanoTime();
        String reported = "";
        try (ControlClient control = new ControlClient(router.endpoint(), new StopSignal())) {
            while (true) {
                String state;
                try {
                    long ready = engine.readyWorkersIn(
                            control.get(engine.workersRoute(), REPLY_TIMEOUT).json());
                    if (ready >= expected) {
                        return;
                    }
                    state = "lists " + ready + " of " + Text.count(expected, "worker") + " as ready";
                } catch (IOException | CancellationException e) {
                    state = "does not list its workers (" + Text.reason(e) + ")";
                }
                requireStillStarting();
                if (System.nanoTime() - start > limit.toNanos()) {
                    throw new LaunchException("The fleet was not ready within its router's start timeout of "
                            + Text.time(limit.toNanos()) + ": the router " + state);
                }
                if (!state.equals(reported)) {
                    fleet.router().reportProgress("Waiting for the fleet: the router " + state);
                    reported = state;
                }
                Waits.sleep(POLL_INTERVAL);
            }
        }
    }

    /** Stops the router first, so that it sends nothing to a worker that is stopping. */
    private void stop() {
        for (boolean isRouter : List.of(true, false)) {
            members.stream()
                    .filter(member -> (member.role() == Role.ROUTER) == isRouter)
                    .map(member -> Threads.start("streamgauge-fleet", member.server()::close))
                    .toList()
                    .forEach(FleetStartup::join);
        }
        ports.forEach(Ports::release);
        FileUtils.deleteQuietly(discoveryFolder.toFile());
    }

    /** Waits even on an interrupted thread, since nothing may be left running. */
    private static void join(Thread thread) {
        boolean wasInterrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
