package dev.streamgauge.toolkit.shell.internal;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Describes one start of a server or a client by a script; a command in a loop has one for each iteration. Its text may
 * hold the marks of {@link Unknowns}.
 *
 * @param environment what the script exports to it, and what is assigned in front of it
 * @param removed the inherited variables that the script keeps from it
 * @param loops the value of each variable that a loop around it goes through
 * @param container null unless it is inside {@code docker run}
 * @param wrapper the program that starts it and may change how it runs, such as numactl; empty if there is none
 * @param folder where it runs; empty if the script has not left the folder that it started in
 * @param files the text of each file that the script has written
 * @param machineChanges by line, the latest command there that installed or chose software or tuned the machine
 * @param backgroundClient the line of a client that is still running in the background; 0 if there is none
 */
public record Invocation(
        int line,
        List<String> words,
        Map<String, String> environment,
        List<String> removed,
        Map<String, String> loops,
        @Nullable DockerRun container,
        String wrapper,
        String folder,
        Map<String, String> files,
        Map<Integer, String> machineChanges,
        int backgroundClient) {

    /**
     * Returns what the script has written to a file that this command names, or empty if the script does not write the
     * file.
     */
    public Optional<String> textOf(String typedPath) {
        return Optional.ofNullable(files.get(State.fileOf(folder, typedPath)));
    }

    /**
     * Returns whether the script writes a file of this name in any folder. A container or a link may make that the same
     * file.
     */
    public boolean writesFileNamed(String typedPath) {
        String ending = "/" + typedPath.replaceFirst("(?s).*/", "");
        return files.keySet().stream().anyMatch(path -> ("/" + path).endsWith(ending));
    }

    /** Returns a path of this command as it must be typed in the folder that the script started in. */
    public String located(String typedPath) {
        return State.pathOf(folder, typedPath);
    }
}
