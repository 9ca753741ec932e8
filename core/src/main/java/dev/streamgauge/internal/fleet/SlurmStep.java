package dev.streamgauge.internal.fleet;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.ServerGpus;
import dev.streamgauge.internal.engine.LaunchBuilder;
import dev.streamgauge.internal.process.Programs;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.spi.GpuPlatform;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs a worker as a step of the Slurm job that this JVM is in. Slurm gives the step its own GPUs, and ends it with the job.
 *
 * @param shareOfCpus the step's share of its node's CPUs
 */
record SlurmStep(InstallLocation installed, Node node, int gpus, double shareOfCpus) implements InstallLocation {
    /** One node of the job. {@code cpus} is how many the job has there, or 0 in a dry run. */
    record Node(String name, String address, int cpus) {}

    /** Returns the nodes of this JVM's job, in the job's order. */
    static List<Node> nodesOfJob(int needed) {
        String nodes = System.getenv().getOrDefault("SLURM_JOB_NODELIST", "");
        String advice = "; run its recipe with `streamgauge submit -- run FILE --out DIR`, which asks Slurm for them";
        try {
            List<String> names = nodes.isEmpty()
                    ? List.of()
                    : Programs.output(System.getenv(), "scontrol", "show", "hostnames", nodes)
                            .lines()
                            .toList();
            if (names.size() < needed) {
                throw LaunchException.missing("The fleet needs " + needed + " nodes, and "
                        + (names.isEmpty() ? "this is not a Slurm job" : "this job has " + names.size()) + advice);
            }
            // The variable is a list such as "72(x2),36", of which the smallest count is safe on every node.
            int cpus = Text.found(
                            Pattern.compile("(?:^|,)(\\d{1,6})"),
                            System.getenv().getOrDefault("SLURM_JOB_CPUS_PER_NODE", ""))
                    .stream()
                    .mapToInt(Integer::parseInt)
                    .min()
                    .orElse(1);
            List<Node> found = new ArrayList<>();
            for (String name : names) {
                String described = Programs.output(System.getenv(), "scontrol", "show", "node", name);
                found.add(new Node(
                        name,
                        Text.found(Pattern.compile("NodeAddr=(\\S+)"), described).stream()
                                .findFirst()
                                .orElse(name),
                        cpus));
            }
            return found;
        } catch (IOException e) {
            throw new LaunchException("Cannot list the nodes of this Slurm job: " + Text.reason(e), e);
        }
    }

    @Override
    public void wrap(LaunchBuilder launch, @Nullable GpuPlatform platform, String uniqueName) {
        installed.wrap(launch, platform, uniqueName);
        // Without --exact a step takes all of its node's CPUs, and the next step waits for it for ever. The steps share
        // the node's memory.
        List<String> step = new ArrayList<>(List.of(
                "srun", "--nodelist=" + node.name, "--nodes=1", "--ntasks=1", "--exact", "--mem=0", "--mpi=none"));
        int cpus = (int) (shareOfCpus * node.cpus);
        if (node.cpus == 0) {
            step.add("--cpus-per-task=N");
        } else {
            step.add(cpus == 0 ? "--overcommit" : "--cpus-per-task=" + cpus);
        }
        step.add(gpus > 0 ? "--gres=gpu:" + gpus : "--gres=none");
        // Variables are removed inside the step, because srun needs the job's own, and sets the device masks anew.
        launch.environment.keySet().removeAll(ServerGpus.MASKS);
        step.add("env");
        launch.removed.forEach(name -> step.addAll(List.of("-u", name)));
        launch.removed.clear();
        launch.wrapper.addAll(0, step);
    }

    @Override
    public Map<String, String> prepare(LaunchBuilder launch, CommandRunner runner) throws IOException {
        return installed.prepare(launch, runner);
    }

    @Override
    public Settings planned() {
        return installed.planned();
    }

    @Override
    public Optional<String> pinnedVersion(String packageName) {
        return installed.pinnedVersion(packageName);
    }

    @Override
    public boolean isOnThisMachine() {
        return false;
    }
}
