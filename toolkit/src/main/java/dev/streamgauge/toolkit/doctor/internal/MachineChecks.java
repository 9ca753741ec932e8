package dev.streamgauge.toolkit.doctor.internal;

import dev.streamgauge.internal.Text;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Checks the resources that every run needs, whatever its engine: disk space, shared memory, open files and CPUs.
 * {@link Doctor} reports the results.
 */
final class MachineChecks {
    private static final long GIB = 1L << 30;
    private static final int SPARE_FILES = 128;
    private static final int RECOMMENDED_OPEN_FILES = 4096;
    private static final int CLIENT_CPUS = 2;

    /** An engine needs these CPUs for its API server and scheduler, besides one for each GPU's worker. */
    private static final int ENGINE_CPUS = 2;

    private MachineChecks() {}

    static Check disk(String use, Path folder) {
        Path existing = nearestExisting(folder);
        long free = freeBytes(folder);
        String found = size(free) + " free for " + use + " in " + folder;
        if (!Files.isWritable(existing)) {
            return Check.warning(
                    "disk", folder + " cannot be written", "make it writable, or keep " + use + " elsewhere");
        }
        if (free < GIB / 10) {
            return Check.error("disk", found, "free some space there");
        }
        return free < 5 * GIB ? Check.warning("disk", found, "free some space there") : Check.ok("disk", found);
    }

    static long freeBytes(Path folder) {
        return nearestExisting(folder).toFile().getUsableSpace();
    }

    private static Path nearestExisting(Path folder) {
        Path parent = folder.toAbsolutePath().getParent();
        return Files.exists(folder) || parent == null ? folder : nearestExisting(parent);
    }

    static String size(long bytes) {
        return bytes < GIB ? (bytes >> 20) + " MiB" : Text.decimals((double) bytes / GIB, 1) + " GiB";
    }

    static Check sharedMemory(long freeBytes) {
        String found = size(freeBytes) + " free in /dev/shm";
        return freeBytes >= GIB
                ? Check.ok("shared memory", found)
                : Check.warning(
                        "shared memory",
                        found + ", through which an engine's workers talk",
                        "give it 1 GiB or more: --shm-size or --ipc=host if this is a container, or else remount it");
    }

    static Check openFiles(long limit, int connections) {
        String found = "the limit is " + limit;
        if (connections + SPARE_FILES > limit) {
            String fix = "ulimit -n " + (connections + SPARE_FILES) + ", or lower the concurrency";
            return Check.error(
                    "open files", found + ", and a point holds " + Text.count(connections, "connection"), fix);
        }
        return limit < RECOMMENDED_OPEN_FILES
                ? Check.warning("open files", found + ", and each request in flight takes one", "ulimit -n 65536")
                : Check.ok("open files", found);
    }

    /** {@code gpus} is 0 if no server runs on GPUs here. */
    static Check cpus(int available, double load, int gpus) {
        int wanted = CLIENT_CPUS + (gpus > 0 ? ENGINE_CPUS + gpus : 0);
        String found = Text.count(available, "CPU") + (load < 0 ? "" : ", at a load of " + Text.decimals(load, 1));
        if (available < wanted) {
            String users =
                    gpus > 0 ? "the client and a server on " + Text.count(gpus, "GPU") + " want " : "the client wants ";
            return Check.warning(
                    "cpus",
                    found + "; " + users + wanted,
                    "allow more (taskset, or Slurm's --cpus-per-task), or the wait for one counts as latency");
        }
        // The load is the whole machine's, so it says little about a job that has CPUs of its own.
        return available - load < wanted - 1
                ? Check.warning("cpus", found, "stop other work, or the wait for a CPU counts as latency")
                : Check.ok("cpus", found);
    }
}
