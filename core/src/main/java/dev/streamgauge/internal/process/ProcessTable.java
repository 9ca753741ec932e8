package dev.streamgauge.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.streamgauge.internal.InputFiles;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads information about other processes from Linux's {@code /proc}, mainly for {@link ProcessTree}. On other systems
 * every query comes back empty, so only live descendants can be found.
 */
public final class ProcessTable {
    /** The tick rate of times in {@code /proc} (USER_HZ), which does not depend on the kernel's own timer frequency. */
    public static final double TICKS_PER_SECOND = 100;

    private static final File PROC = new File("/proc");
    private static final boolean AVAILABLE = new File(PROC, "self/stat").exists();

    private ProcessTable() {}

    /** Describes one process. {@code startTicks} distinguishes it from a later process with the same pid. */
    public record Entry(long pid, long parent, long session, long startTicks, long cpuTicks, boolean zombie) {}

    static boolean isAvailable() {
        return AVAILABLE;
    }

    static Set<Long> pids() {
        String[] names = Objects.requireNonNullElse(PROC.list(), new String[0]);
        return Arrays.stream(names)
                .filter(name -> Character.isDigit(name.charAt(0)))
                .map(Long::valueOf)
                .collect(Collectors.toSet());
    }

    public static Optional<Entry> entry(long pid) {
        String stat = read(pid + "/stat");
        // Parse from the last bracket, because the command name before it may hold spaces and brackets.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        if (fields.length < 20) {
            return Optional.empty();
        }
        // A main thread shows as a zombie while other threads still run, and still hold the GPU.
        boolean zombie = fields[0].matches("[ZX]") && Long.parseLong(fields[17]) <= 1;
        return Optional.of(new Entry(
                pid,
                Long.parseLong(fields[1]),
                Long.parseLong(fields[3]),
                Long.parseLong(fields[19]),
                Arrays.stream(fields, 11, 15).mapToLong(Long::parseLong).sum(),
                zombie));
    }

    /** Returns a memory field of a process's status, such as VmRSS, or 0 if the process has exited. */
    public static long memoryKib(long pid, String name) {
        Matcher line = Pattern.compile("(?m)^" + name + ":\\s+(\\d+) kB").matcher(read(pid + "/status"));
        return line.find() ? Long.parseLong(line.group(1)) : 0;
    }

    /** Returns a process's arguments separated by NUL, or an empty string if the process has exited. */
    static String commandLine(long pid) {
        return read(pid + "/cmdline");
    }

    static boolean hasVariable(long pid, String assignment) {
        return ("\0" + read(pid + "/environ")).contains("\0" + assignment + "\0");
    }

    /** Reads a file under {@code /proc}. The text is empty if the process has exited or belongs to another user. */
    private static String read(String file) {
        try {
            return InputFiles.text(PROC.toPath().resolve(file), ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }
}
