package dev.streamgauge.toolkit.cluster.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.ShellWords;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.toolkit.internal.OwnCommands;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Builds the script and the options for one call of Slurm's sbatch, and decides which nodes, GPUs, CPUs and memory to
 * ask for. The {@code submit} command makes one to run shards: a job array for a recipe, or one job on several nodes
 * for a load. The script can also be shown with its secrets redacted.
 *
 * @param directives our options, which the user's on the command line override
 * @param launcher what goes in front of the command, such as srun
 * @param shard the value of {@code --shard}, for the shell to expand
 */
public record BatchScript(
        List<String> directives, List<String> options, List<String> launcher, List<String> command, String shard) {
    /**
     * This allows two CPUs for each of a server's two processes and two for the load generator. Each GPU's worker gets
     * two more.
     */
    private static final int CPUS_BESIDES_WORKERS = 6;

    private static final int LOAD_GENERATOR_CPUS = 4;

    /**
     * Holds what all the jobs of one submission share. {@code maxCpus} limits the CPUs that a task asks for on a shared
     * node.
     */
    public record Request(List<String> command, Path out, boolean exclusive, int maxCpus, List<String> sbatchOptions) {
        /**
         * Returns the option that asks for CPUs, if it is needed. On a shared node, a task that does not ask gets one
         * CPU.
         */
        private List<String> cpus(int wanted) {
            boolean isChosen =
                    exclusive || sbatchOptions.stream().anyMatch(option -> option.matches("--cpus-per-.*|-c.*"));
            return isChosen ? List.of() : List.of("--cpus-per-task=" + Math.min(wanted, maxCpus));
        }

        private BatchScript script(List<String> own, String logName, List<String> launcher, String shard) {
            List<String> directives = new ArrayList<>(List.of("--job-name=streamgauge"));
            directives.addAll(own);
            if (exclusive) {
                directives.add("--exclusive");
                // An exclusive job gets all of a node's CPUs, but only the memory that it asks for. Zero asks for all.
                if (sbatchOptions.stream().noneMatch(option -> option.matches("--mem(-per-[cg]pu)?(=.*)?"))) {
                    directives.add("--mem=0");
                }
            }
            // The log's path goes on the command line, where it needs no quoting. Slurm would read a % in it as a
            // pattern.
            String log = "--output="
                    + out.toAbsolutePath().resolve("logs").toString().replace("%", "%%") + "/" + logName;
            return new BatchScript(directives, Copies.joined(List.of(log), sbatchOptions), launcher, command, shard);
        }

        /** Returns a job array whose task ids are these shards, each of which needs this many nodes, with this many GPUs on each. */
        public BatchScript array(List<Integer> shards, int count, int nodes, int gpus) {
            List<String> own = new ArrayList<>(List.of(
                    "--array=" + Text.join(",", shards, String::valueOf), "--nodes=" + nodes, "--ntasks=" + nodes));
            Arguments options = new Arguments(sbatchOptions);
            Optional<String> userResources = options.value("--gres");
            if (gpus > 0
                    && sbatchOptions.stream().noneMatch(option -> option.matches("--gpus.*|-G.*"))
                    && !userResources.orElse("").contains("gpu")) {
                own.add("--gres=gpu:" + gpus);
                // The user's --gres on the command line would replace our directive, so add the GPUs to it.
                userResources.ifPresent(resources -> options.set("--gres", resources + ",gpu:" + gpus));
            }
            own.addAll(cpus(CPUS_BESIDES_WORKERS + 2 * gpus));
            return new Request(command, out, exclusive, maxCpus, options.words())
                    .script(own, "slurm-%A-shard-%a.out", List.of(), "\"$SLURM_ARRAY_TASK_ID/" + count + "\"");
        }

        /**
         * Returns one job whose tasks start together. It is never requeued, and the end of one task does not stop the
         * others from saving their results.
         */
        public BatchScript load(int nodes) {
            return script(
                    Copies.joined(
                            List.of("--nodes=" + nodes, "--ntasks-per-node=1", "--no-requeue"),
                            cpus(LOAD_GENERATOR_CPUS)),
                    "slurm-%j.out",
                    // In some releases srun does not take the count of CPUs from its job.
                    Copies.joined(
                            List.of("srun", "--label", "--kill-on-bad-exit=0", "--cpu-bind=none"),
                            cpus(LOAD_GENERATOR_CPUS)),
                    "auto/" + nodes);
        }
    }

    public String text() {
        return textOf(command, "");
    }

    /** Returns the script for display, with secrets redacted and with sbatch's options in a comment. */
    public String shown() {
        return textOf(
                OwnCommands.redacted(command),
                "# Submitted by: sbatch " + Text.oneLine(ShellWords.line(Secrets.redacted(options)), 4000) + "\n");
    }

    private String textOf(List<String> words, String comment) {
        return "#!/bin/sh\n"
                + Text.join("", directives, directive -> "#SBATCH " + directive + "\n") + comment + "exec "
                + ShellWords.line(Copies.joined(launcher, words)) + " --shard " + shard + "\n";
    }
}
