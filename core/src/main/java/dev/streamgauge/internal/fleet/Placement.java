package dev.streamgauge.internal.fleet;

import static dev.streamgauge.internal.plan.FleetSettings.GPUS_PER_NODE;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.ContainerLocation;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.spi.Devices;
import dev.streamgauge.spi.GpuPlatform;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives each worker of a fleet its node, and its own GPUs there. */
public record Placement(List<Slot> slots) {
    private static final String DEVICE_MASK = "CUDA_VISIBLE_DEVICES";

    /** One worker. {@code node} counts from 0, and {@code gpus} is 0 for a worker that uses none. */
    public record Slot(int number, Role role, Launcher launcher, int node, int gpus) {}

    /** Fills the nodes with the largest workers first, which wastes the fewest GPUs. */
    public static Placement of(FleetSpec fleet) {
        fleet.servingLauncher();
        int perNode = fleet.settings().find(GPUS_PER_NODE).orElse(Integer.MAX_VALUE);
        List<Slot> slots = new ArrayList<>();
        fleet.groups().forEach((role, group) -> {
            int gpus = gpusOf(group.launcher());
            requireOneNode(group.launcher(), gpus, perNode);
            IntStream.range(0, group.count())
                    .forEach(i -> slots.add(new Slot(slots.size() + 1, role, group.launcher(), 0, gpus)));
        });
        int[] used = new int[slots.size()];
        for (Slot slot : slots.stream()
                .sorted(Comparator.comparingInt(each -> -each.gpus))
                .toList()) {
            int node = IntStream.range(0, used.length)
                    .filter(each -> slot.gpus <= perNode - used[each])
                    .findFirst()
                    .orElseThrow();
            used[node] += slot.gpus;
            slots.set(slot.number - 1, new Slot(slot.number, slot.role, slot.launcher, node, slot.gpus));
        }
        return new Placement(List.copyOf(slots));
    }

    static int gpusOf(FleetSpec fleet) {
        return fleet.groups().values().stream()
                .mapToInt(group -> group.count() * gpusOf(group.launcher()))
                .sum();
    }

    /** The devices that a worker was given are those of its whole role, so they do not say how many it takes. */
    private static int gpusOf(Launcher worker) {
        LaunchSpec launch = Launchers.specOf(worker).orElse(null);
        if (launch == null) {
            return Launchers.planOf(worker).map(plan -> plan.gpus().orElse(0)).orElse(0);
        }
        int gpus = new CommandPlanner(launch.withPlatform(null).with(ServerSettings.LISTEN_PORT, 1))
                .command()
                .gpus();
        if (gpus == 0 && (launch.platform() != null || launch.engine().traits().needsGpu())) {
            throw new IllegalArgumentException(
                    "it is not known how many GPUs each worker of " + launch.engineName() + " takes; state its gpus");
        }
        return gpus;
    }

    private static void requireOneNode(Launcher worker, int gpus, int perNode) {
        Optional<String> nodes = Launchers.specOf(worker)
                .flatMap(launch -> launch.flags().value("--nnodes"))
                .filter(count -> !count.equals("1"));
        if (gpus > perNode || nodes.isPresent()) {
            throw new IllegalArgumentException(
                    nodes.map(count -> "a worker has --nnodes " + count)
                                    .orElse("a worker needs " + gpus + " GPUs, and " + GPUS_PER_NODE + " is " + perNode)
                            + ". A single worker cannot span nodes; lower its parallel sizes, or start the fleet yourself and give its URL");
        }
    }

    public int nodes() {
        return slots.stream().mapToInt(Slot::node).max().orElse(0) + 1;
    }

    public int gpus() {
        return slots.stream().mapToInt(Slot::gpus).sum();
    }

    /** Returns the most GPUs that any one node needs. */
    public int gpusOfFullestNode() {
        return Collections.max(slots.stream()
                .collect(Collectors.groupingBy(Slot::node, Collectors.summingInt(Slot::gpus)))
                .values());
    }

    /** Confines a worker to GPUs of its own. {@code taken} holds those of the workers before it, and gains this one's. */
    LaunchSpec confined(Slot slot, LaunchSpec launch, List<SlurmStep.Node> nodes, Set<Integer> taken) {
        GpuPlatform platform = launch.platform();
        if (nodes() > 1) {
            if (launch.location() instanceof ContainerLocation
                    || (platform != null && !platform.devices().isAll())) {
                throw new IllegalArgumentException(
                        "on several nodes each worker is a step of a Slurm job, which takes neither an image nor devices;"
                                + " install the engine in a folder that the nodes share, and let Slurm choose the GPUs");
            }
            int weightOfNode = slots.stream()
                    .filter(other -> other.node == slot.node)
                    .mapToInt(other -> Math.max(1, other.gpus))
                    .sum();
            return launch.withLocation(new SlurmStep(
                    launch.location(),
                    nodes.get(slot.node),
                    slot.gpus,
                    Math.max(1, slot.gpus) / (double) weightOfNode));
        }
        if (slot.gpus == 0) {
            return launch;
        }
        List<Integer> offered =
                platform == null ? List.of() : platform.devices().numbers();
        int[] own = (offered.isEmpty() ? Stream.iterate(0, number -> number + 1) : offered.stream())
                .filter(number -> !taken.contains(number))
                .limit(slot.gpus)
                .mapToInt(Integer::intValue)
                .toArray();
        if (own.length < slot.gpus) {
            throw new IllegalArgumentException(
                    "devices is " + offered + ", which leaves too few for " + slot.role.nameOf(slot.number)
                            + "; list the GPUs of all such workers together, or leave devices out");
        }
        IntStream.of(own).forEach(taken::add);
        try {
            if (platform == null) {
                return masked(launch, Devices.of(own));
            }
            LaunchSpec confined = launch.withPlatform(platform.withDevices(Devices.of(own)));
            // Planning the command throws if a device mask that is already set lacks these GPUs.
            new CommandPlanner(confined).command();
            return confined;
        } catch (NoSuchElementException | LaunchException tooFew) {
            throw LaunchException.missing(describeLackOfGpus(launch, offered));
        }
    }

    private String describeLackOfGpus(LaunchSpec worker, List<Integer> offered) {
        List<String> masks = new TreeMap<>(Copies.joined(System.getenv(), worker.environment()))
                .entrySet().stream()
                        .filter(variable -> ServerGpus.MASKS.contains(variable.getKey()))
                        .map(Object::toString)
                        .toList();
        return "the fleet needs " + (offered.isEmpty() ? Text.count(gpus(), "GPU") : "the devices " + offered)
                + ", which is more than " + String.join(" with ", masks)
                + " allows; widen or unset that mask, or use fewer workers";
    }

    /** With no platform the GPUs are not checked, but every worker would still take the first. ROCm obeys CUDA's variable too. */
    private static LaunchSpec masked(LaunchSpec launch, Devices own) {
        String inherited = launch.removedVariables().contains(DEVICE_MASK)
                ? ""
                : System.getenv().getOrDefault(DEVICE_MASK, "");
        String allocation = launch.environment().getOrDefault(DEVICE_MASK, inherited);
        return launch.plusVariables(
                Map.of(DEVICE_MASK, allocation.isEmpty() ? own.mask() : own.within(DEVICE_MASK, allocation)));
    }
}
