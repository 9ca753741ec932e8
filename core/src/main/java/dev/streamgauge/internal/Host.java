package dev.streamgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.stream.Stream;

/** This machine's name, found without asking DNS. */
public final class Host {
    private Host() {}

    /** Under Slurm, the name that the cluster knows it by. */
    public static Optional<String> name() {
        return Stream.of(System.getenv("SLURMD_NODENAME"), kernelName(), System.getenv("HOSTNAME"))
                .filter(name -> name != null && !name.isBlank())
                .findFirst();
    }

    private static String kernelName() {
        try (InputStream in = new FileInputStream("/proc/sys/kernel/hostname")) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException notLinux) {
            return "";
        }
    }
}
