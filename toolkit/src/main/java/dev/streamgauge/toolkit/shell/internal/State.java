package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.toolkit.shell.internal.syntax.Statement;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** All that a script's later lines can see of its earlier ones, on one path through it. */
final class State {
    Variables variables;
    Status status = Status.SUCCESS;
    Map<String, Statement.Definition> functions = Map.of();
    Set<Option> options = Set.of();

    /** The text of each file that the script has written, by {@link #fileOf}, and of each output that is being captured. */
    Map<String, String> files = Map.of();

    /** Relative to where the script started, unless it is absolute. */
    String folder = "";

    /** Those that {@code pushd} has left, with the latest last. */
    List<String> earlierFolders = List.of();

    /** The mark of the first line that may have changed the shell in a way that is not modelled; null if there is none. */
    @Nullable
    String obstacle;

    enum Option {
        ALLEXPORT,
        ERREXIT,
        NOGLOB,
        NOUNSET,
        PIPEFAIL,
        /** It is no option of {@code set}, but says that a trap runs when a command fails. */
        ERROR_TRAP
    }

    State(Variables variables) {
        this.variables = variables;
    }

    State copy() {
        State copy = new State(variables.copy());
        copy.status = status;
        copy.functions = functions;
        copy.options = options;
        copy.files = files;
        copy.folder = folder;
        copy.earlierFolders = earlierFolders;
        copy.obstacle = obstacle;
        return copy;
    }

    void set(Option option, boolean isOn) {
        options = Set.copyOf(
                isOn
                        ? Copies.joined(options, Set.of(option))
                        : options.stream().filter(other -> other != option).toList());
    }

    /** One spelling for each file. */
    String fileOf(String typed) {
        return fileOf(folder, typed);
    }

    static String fileOf(String folder, String typed) {
        return pathOf(new File("").getAbsolutePath(), pathOf(folder, typed));
    }

    /** Relative to where the script started, unless it is absolute. */
    String pathOf(String typed) {
        return pathOf(folder, typed);
    }

    static String pathOf(String folder, String typed) {
        String path = typed.startsWith("/") || folder.isEmpty() || Unknowns.isWhollyUnknown(typed)
                ? typed
                : folder + "/" + typed;
        // A path that leads above its start has no shorter spelling.
        return Unknowns.isKnown(path) && path.indexOf(0) < 0
                ? Objects.requireNonNullElse(FilenameUtils.normalizeNoEndSeparator(path, true), path)
                : path;
    }

    /**
     * For two paths of which either may have run.
     *
     * @param mark stands for whatever they differ in
     * @param variable gives the value of a name that they differ in, and is told whether it is an array
     */
    void merge(State other, String mark, BiFunction<String, Boolean, String> variable) {
        variables.merge(other.variables, variable);
        Map<String, String> merged = new LinkedHashMap<>(files);
        Copies.differingKeys(files, other.files).forEach(path -> merged.put(path, mark));
        files = merged;
        folder = folder.equals(other.folder) ? folder : mark;
        earlierFolders = earlierFolders.equals(other.earlierFolders) ? earlierFolders : List.of();
        if (obstacle == null) {
            obstacle = functions.equals(other.functions) && options.equals(other.options) ? other.obstacle : mark;
        }
    }

    /** Apart from the last status. */
    boolean isSameAs(State other) {
        return variables.isSameAs(other.variables)
                && files.equals(other.files)
                && folder.equals(other.folder)
                && (obstacle == null) == (other.obstacle == null);
    }
}
