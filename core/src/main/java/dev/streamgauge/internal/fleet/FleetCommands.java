package dev.streamgauge.internal.fleet;

import static dev.streamgauge.internal.plan.FleetSettings.POLICY;
import static dev.streamgauge.internal.plan.ServerSettings.LISTEN_HOST;
import static dev.streamgauge.internal.plan.ServerSettings.LISTEN_PORT;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.Ports;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.server.Launcher;
import io.netty.util.NetUtil;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out the launch of each member of a fleet, with its GPUs, its ports and its part in handing over the KV cache. Dry runs and real starts both use it. */
public final class FleetCommands {
    private static final String FREE_PORT = "{free-port}";
    private static final Pattern ROUTER_PLACEHOLDER = Pattern.compile("\\{(policy|workers|prefill|decode)}");
    private static final int FIRST_SHOWN_PORT = 8001;

    private final FleetSpec fleet;
    private final Placement placement;
    private final Optional<RouterEngine> routerEngine;
    private final List<SlurmStep.Node> nodes;
    private final IntSupplier freePorts;
    private final Path discoveryFolder;

    /** A worker's URL is known in advance only if it is a program. */
    record Worker(int number, Role role, Launcher launcher, String url) {
        String name() {
            return role.nameOf(number);
        }
    }

    /** {@code nodes} is empty on a single machine. Only Dynamo uses the folder. */
    FleetCommands(
            FleetSpec fleet,
            Placement placement,
            List<SlurmStep.Node> nodes,
            IntSupplier freePorts,
            Path discoveryFolder) {
        this.fleet = fleet;
        this.placement = placement;
        this.routerEngine = RouterEngine.of(fleet.router());
        this.nodes = nodes;
        this.freePorts = freePorts;
        this.discoveryFolder = discoveryFolder;
    }

    /** Returns the commands with stand-ins for the ports, nodes and folder that only a real start chooses. */
    public static FleetCommands preview(FleetSpec fleet) {
        Placement placement = Placement.of(fleet);
        List<SlurmStep.Node> nodes = placement.nodes() == 1
                ? List.of()
                : IntStream.rangeClosed(1, placement.nodes())
                        .mapToObj(node -> new SlurmStep.Node("node-" + node, "node-" + node, 0))
                        .toList();
        return new FleetCommands(
                fleet,
                placement,
                nodes,
                new AtomicInteger(FIRST_SHOWN_PORT)::getAndIncrement,
                Path.of("/tmp/dynamo-discovery"));
    }

    /** Returns the router's command, which holds those of the workers. */
    public Command command() {
        List<Worker> workers = workers();
        Map<String, Command> commands = new LinkedHashMap<>();
        workers.forEach(worker -> commands.put(worker.name(), Specs.of(worker.launcher.plan())));
        return new CommandPlanner(router(workers)).command().inFrontOf(commands, placement.gpus());
    }

    /** Returns the router's launch, and that of the last worker of each role, whose devices are the role's highest. */
    public List<LaunchSpec> launches() {
        List<Worker> workers = workers();
        Map<Role, LaunchSpec> launches = new EnumMap<>(Role.class);
        workers.forEach(
                worker -> Launchers.specOf(worker.launcher).ifPresent(launch -> launches.put(worker.role, launch)));
        return Copies.plus(List.copyOf(launches.values()), router(workers));
    }

    List<Worker> workers() {
        Set<Integer> takenGpus = new HashSet<>();
        List<Worker> workers = new ArrayList<>();
        for (Placement.Slot slot : placement.slots()) {
            Optional<LaunchSpec> given = Launchers.specOf(slot.launcher());
            requireRoutable(slot, given);
            String host = nodes.isEmpty()
                    ? given.map(launch -> new CommandPlanner(launch).host()).orElse("127.0.0.1")
                    : nodes.get(slot.node()).address();
            int port = portOf(slot, given);
            Launcher launcher = given.<Launcher>map(launch -> Launchers.of(
                            placement.confined(slot, configured(launch, slot, host, port), nodes, takenGpus)))
                    .orElse(slot.launcher());
            workers.add(new Worker(
                    slot.number(),
                    slot.role(),
                    launcher,
                    "http://" + NetUtil.toSocketAddressString(Ports.reachable(host), port)));
        }
        return workers;
    }

    private void requireRoutable(Placement.Slot slot, Optional<LaunchSpec> launch) {
        boolean isDynamo = routerEngine.equals(Optional.of(RouterEngine.DYNAMO));
        String engine = launch.map(known -> known.engine().traits().key()).orElse("");
        if (!engine.isEmpty()
                && (isDynamo || slot.role() != Role.WORKER)
                && routerEngine.filter(router -> !router.splits(engine)).isPresent()) {
            throw new IllegalArgumentException(
                    fleet.router().engineName() + " cannot have " + engine + " as "
                            + slot.role().nameOf(slot.number())
                            + ". For prefill apart from decode, put vllm behind vllm-router or sglang behind sglang-router. Dynamo takes vllm, sglang and trtllm");
        }
    }

    private int portOf(Placement.Slot slot, Optional<LaunchSpec> launch) {
        OptionalInt stated =
                launch.map(known -> new CommandPlanner(known).givenPort()).orElse(OptionalInt.empty());
        if (stated.isPresent()
                && placement.slots().stream()
                                .filter(other -> other.role() == slot.role())
                                .count()
                        > 1) {
            throw new IllegalArgumentException(
                    "port is " + stated.getAsInt() + " for several workers; leave it out, and each gets a free one");
        }
        return stated.orElseGet(freePorts);
    }

    private LaunchSpec configured(LaunchSpec given, Placement.Slot slot, String host, int port) {
        LaunchSpec launch = withFreePorts(given).with(LISTEN_HOST, host).with(LISTEN_PORT, port);
        if (slot.role() != Role.WORKER) {
            launch = KvTransfer.enabled(launch, slot.role(), Ports.reachable(host), freePorts);
        }
        return routerEngine.equals(Optional.of(RouterEngine.DYNAMO))
                ? DynamoWorker.joining(
                        DynamoWorker.of(launch, slot.role(), host, port), discoveryFolder, Ports.reachable(host))
                : launch;
    }

    private LaunchSpec withFreePorts(LaunchSpec launch) {
        UnaryOperator<String> fill = text -> Pattern.compile(FREE_PORT, Pattern.LITERAL)
                .matcher(text)
                .replaceAll(found -> Integer.toString(freePorts.getAsInt()));
        Map<String, String> variables = new LinkedHashMap<>(launch.environment());
        variables.replaceAll((name, value) -> fill.apply(value));
        return launch.withArguments(launch.arguments().stream().map(fill).toList())
                .withEnvironment(variables);
    }

    LaunchSpec router(List<Worker> workers) {
        LaunchSpec router = withFreePorts(fleet.router());
        if (routerEngine.isEmpty()) {
            return ofOwnCommand(router, workers);
        }
        LaunchSpec routing =
                router.editingFlags(flags -> routerEngine.get().route(flags, router.find(POLICY), workers, freePorts));
        if (routerEngine.get() != RouterEngine.DYNAMO) {
            return routing;
        }
        // Dynamo's frontend comes in the same package as its workers.
        InstallLocation location = router.location().equals(InstallLocation.Installed.ON_PATH)
                ? Launchers.specOf(fleet.servingLauncher())
                        .map(worker -> DynamoWorker.pythonIn(worker.location()))
                        .orElse(router.location())
                : router.location();
        return DynamoWorker.joining(
                routing.withLocation(location),
                discoveryFolder,
                nodes.isEmpty() ? "127.0.0.1" : nodes.get(0).address());
    }

    /** A placeholder that is a whole argument becomes one argument for each URL. Anywhere else the URLs are joined by commas. */
    private static LaunchSpec ofOwnCommand(LaunchSpec router, List<Worker> workers) {
        Map<String, List<String>> values = workers.stream()
                .collect(Collectors.groupingBy(
                        worker -> "{" + FleetSettings.of(worker.role) + "}",
                        TreeMap::new,
                        Collectors.mapping(Worker::url, Collectors.toList())));
        router.find(POLICY).ifPresent(policy -> values.put("{policy}", List.of(policy)));
        List<String> arguments = router.arguments();
        Map<String, String> variables = new LinkedHashMap<>(router.environment());
        for (Map.Entry<String, List<String>> value : values.entrySet()) {
            String placeholder = value.getKey();
            if (Stream.concat(arguments.stream(), variables.values().stream())
                    .noneMatch(text -> text.contains(placeholder))) {
                throw new IllegalArgumentException("the router's command has no " + placeholder
                        + ", so it would not be told of that; put it in an argument or a variable");
            }
            String joined = String.join(",", value.getValue());
            arguments = arguments.stream()
                    .flatMap(word -> word.equals(placeholder)
                            ? value.getValue().stream()
                            : Stream.of(word.replace(placeholder, joined)))
                    .toList();
            variables.replaceAll((name, text) -> text.replace(placeholder, joined));
        }
        Stream.concat(arguments.stream(), variables.values().stream())
                .flatMap(text -> Text.found(ROUTER_PLACEHOLDER, text).stream())
                .findFirst()
                .ifPresent(name -> {
                    throw new IllegalArgumentException("the router's command has {" + name + "}, and the fleet has no "
                            + name + "; give it that, or leave the placeholder out");
                });
        return router.withArguments(arguments).withEnvironment(variables);
    }
}
