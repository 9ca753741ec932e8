package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds this machine's name and processor model, for a result's metadata, without a DNS query. It also knows whether this JVM is Streamgauge's own. */
public final class Host {
    private static volatile boolean isOwnJvm;

    private Host() {}

    /** The command line calls this, since nothing else runs in its JVM. */
    public static void markJvmAsOwn() {
        isOwnJvm = true;
    }

    /** In a user's JVM a full collection would pause whatever else runs there, which may be the service under test. */
    public static void collectGarbageIfOwnJvm() {
        if (isOwnJvm) {
            System.gc();
        }
    }

    /** Returns the host name. Under Slurm, that is the name by which the cluster knows the node. */
    public static Optional<String> name() {
        return Stream.of(System.getenv("SLURMD_NODENAME"), kernelName(), System.getenv("HOSTNAME"))
                .filter(name -> name != null && !name.isBlank())
                .findFirst();
    }

    /** Returns the processor's model name, which is known only on Linux. */
    public static Optional<String> processor() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.filter(line -> line.startsWith("model name"))
                    .map(line -> line.replaceFirst("[^:]*:", "").strip())
                    .findFirst();
        } catch (IOException notLinux) {
            return Optional.empty();
        }
    }

    private static String kernelName() {
        try {
            return InputFiles.text(Path.of("/proc/sys/kernel/hostname"), UTF_8).strip();
        } catch (IOException notLinux) {
            return "";
        }
    }
}
