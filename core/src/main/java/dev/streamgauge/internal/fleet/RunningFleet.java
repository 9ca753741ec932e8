package dev.streamgauge.internal.fleet;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Digests;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.Deployment;
import dev.streamgauge.internal.deploy.LaunchedServer;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.deploy.Startup;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.monitor.Monitors;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.server.LaunchException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Supervises a fleet that is ready. It describes the fleet in each result, samples all of its GPUs, and ends a run as soon as any member dies. */
public final class RunningFleet implements LaunchedServer {
    /** A dying worker's sockets close a moment before its exit can be seen. */
    private static final Duration EXIT_LAG = Duration.ofMillis(700);

    private final FleetSpec fleet;
    private final Placement placement;
    private final Member router;
    private final Startup.Started routerProgram;
    private final List<Member> workers;
    private final List<Member> members;
    private final long startupNanos;
    private final Runnable stop;
    private final CompletableFuture<Boolean> death = new CompletableFuture<>();

    @SuppressWarnings("FutureReturnValueIgnored")
    RunningFleet(
            FleetSpec fleet,
            Placement placement,
            Member router,
            List<Member> workers,
            long startupNanos,
            Runnable stop) {
        this.fleet = fleet;
        this.placement = placement;
        this.router = router;
        this.routerProgram = requireNonNull(router.program());
        this.workers = workers;
        this.members = Copies.plus(workers, router);
        this.startupNanos = startupNanos;
        this.stop = stop;
        CompletableFuture<Boolean> anyDeath = death;
        for (Member member : members) {
            Startup.Started program = member.program();
            if (program != null) {
                program.process()
                        .death()
                        .whenComplete((nothing, why) ->
                                anyDeath.completeExceptionally(new LaunchException("the fleet lost " + member.name())));
            }
        }
    }

    private static Stream<Startup.Started> programsOf(List<Member> members) {
        return members.stream().flatMap(member -> Stream.ofNullable(member.program()));
    }

    /** The last worker finishes requests, so it stands for the fleet wherever a result has room for one server. */
    private Member serving() {
        return workers.get(workers.size() - 1);
    }

    /** The model's name is the workers', because a router may not know it. */
    @Override
    public EndpointSpec endpoint() {
        EndpointSpec worker = serving().endpoint();
        EndpointSpec front = router.endpoint()
                .withModelSource(worker.modelSource())
                .withHidden(members.stream()
                        .flatMap(member -> member.endpoint().hidden().stream())
                        .distinct()
                        .toList())
                .withLaunch(fleet.planned());
        return worker.model() == null ? front : front.serving(worker.model());
    }

    @Override
    public Command command() {
        Map<String, Command> commands = new LinkedHashMap<>();
        workers.forEach(worker ->
                programsOf(List.of(worker)).forEach(program -> commands.put(worker.name(), program.command())));
        return routerProgram.command().inFrontOf(commands, placement.gpus());
    }

    @Override
    public Path log() {
        return members.stream()
                .filter(member -> !member.isAlive())
                .flatMap(member -> Stream.ofNullable(member.program()))
                .findFirst()
                .orElse(routerProgram)
                .log();
    }

    @Override
    public ProcessHandle handle() {
        return routerProgram.handle();
    }

    @Override
    public boolean isAlive() {
        return members.stream().allMatch(Member::isAlive);
    }

    @Override
    public List<Finding> findings() {
        Stream<Finding> ofNodes = placement.nodes() == 1
                ? Stream.empty()
                : Stream.of(Finding.note(
                        Finding.Kind.GPU,
                        "The fleet runs on " + placement.nodes() + " nodes, so its GPUs were not checked or sampled."));
        return Stream.concat(programsOf(members).flatMap(program -> program.findings().stream()), ofNodes)
                .distinct()
                .toList();
    }

    /** Has a test record the fleet, read its workers' metrics and sample its GPUs, and stop if a member dies. */
    public LoadTest watch(LoadTest test) {
        ServerGpus gpus = ServerGpus.joined(
                programsOf(workers).map(program -> program.deployment().gpus()).toList());
        BuiltInObserver description = run -> {
            metadata(gpus).forEach(run::metadata);
            findings().forEach(run::finding);
            return result -> {
                Waits.until(() -> !isAlive(), result.failed() > 0 ? EXIT_LAG : Duration.ZERO);
                members.forEach(member -> member.findDeath().ifPresent(run::finding));
            };
        };
        LoadTest watched = Monitors.sampling(gpus, test.observe(description)).stopOn(death);
        // Dynamo counts tokens in its frontend. Any other router's page is that of whichever worker it chose.
        List<Member> withPages = fleet.router().engine() == RouterEngine.DYNAMO ? members : workers;
        return Specs.wrap(
                Specs.of(watched)
                        .withLaunchedPages(
                                withPages.stream().map(Member::metricsPage).toList()),
                LoadTest.class);
    }

    private Map<String, String> metadata(ServerGpus gpus) {
        Map<String, String> metadata = new LinkedHashMap<>();
        programsOf(List.of(serving())).forEach(program -> metadata.putAll(program.metadata()));
        metadata.putAll(gpus.metadata());
        if (programsOf(workers).anyMatch(program -> program.metadata().containsKey(Deployment.GPUS_KEY))) {
            metadata.put(Deployment.GPUS_KEY, Integer.toString(placement.gpus()));
        }
        metadata.put("server.startSeconds", Text.decimals(startupNanos / 1e9, 1));
        metadata.put("fleet.shape", fleet.toString());
        metadata.put("fleet.nodes", Integer.toString(placement.nodes()));
        // This tells two fleets apart whose serving workers have the same command.
        metadata.put(
                "fleet.digest",
                Digests.of(fleet.planned()
                        .without(FleetSettings.of(serving().role()))
                        .toString()));
        for (Member member : members) {
            String prefix = member.role() == Role.ROUTER ? "router." : "worker." + member.number() + ".";
            metadata.put(prefix + "url", member.endpoint().address().origin());
            programsOf(List.of(member)).forEach(program -> {
                program.metadata().forEach((key, value) -> {
                    if (key.matches("server\\.(command|log|version|env\\..*_VISIBLE_DEVICES)")) {
                        metadata.put(prefix + key.substring("server.".length()), value);
                    }
                });
                metadata.put(prefix + "pid", Long.toString(program.handle().pid()));
            });
        }
        workers.forEach(worker -> metadata.put(
                "worker." + worker.number() + ".role", worker.role().toString()));
        return metadata;
    }

    @Override
    public void stop() {
        stop.run();
    }
}
