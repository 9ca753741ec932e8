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

/**
 * Holds the state of the interpreted shell on one path through a script, such as its variables, functions, options,
 * files and current folder. It is copied at a branch and merged where paths meet. It also resolves paths against the
 * current folder.
 */
final class State {
    Variables variables;
    Status status = Status.SUCCESS;
    Map<String, Statement.FunctionDefinition> functions = Map.of();
    Set<Option> options = Set.of();

    /**
     * This holds the text of each file that the script has written, by {@link #fileOf}, and of each output that is
     * being captured.
     */
    Map<String, String> files = Map.of();

    /** The current folder is relative to where the script started, unless it is absolute. */
    String folder = "";

    /** This is the stack of folders that {@code pushd} has left, with the latest last. */
    List<String> folderStack = List.of();

    /**
     * This is the mark of the first line that may have changed the shell in a way that is not modelled, or null if
     * there is none.
     */
    @Nullable
    String lostTrackMark;

    enum Option {
        ALLEXPORT,
        ERREXIT,
        NOGLOB,
        NOUNSET,
        PIPEFAIL,
        /** This is not an option of {@code set}. It says that a trap runs when a command fails. */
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
        copy.folderStack = folderStack;
        copy.lostTrackMark = lostTrackMark;
        return copy;
    }

    void set(Option option, boolean isOn) {
        options = Set.copyOf(
                isOn
                        ? Copies.joined(options, Set.of(option))
                        : options.stream().filter(other -> other != option).toList());
    }

    /** Returns a file's normalized absolute path, so that each file has one key. */
    String fileOf(String typed) {
        return fileOf(folder, typed);
    }

    static String fileOf(String folder, String typed) {
        return pathOf(new File("").getAbsolutePath(), pathOf(folder, typed));
    }

    /** Resolves a path against the current folder. A relative result starts from where the script started. */
    String pathOf(String typed) {
        return pathOf(folder, typed);
    }

    static String pathOf(String folder, String typed) {
        String path = typed.startsWith("/") || folder.isEmpty() || Unknowns.isWhollyUnknown(typed)
                ? typed
                : folder + "/" + typed;
        // Normalizing gives null for a path that leads above its start, so keep such a path as it is.
        return Unknowns.isKnown(path) && path.indexOf(0) < 0
                ? Objects.requireNonNullElse(FilenameUtils.normalizeNoEndSeparator(path, true), path)
                : path;
    }

    /**
     * Merges another path's state into this one, when either path may have run.
     *
     * @param mark stands for whatever they differ in
     * @param variable gives the value of a name that they differ in, and is told whether it is an array
     */
    void merge(State other, String mark, BiFunction<String, Boolean, String> variable) {
        variables.merge(other.variables, variable);
        Map<String, String> merged = new LinkedHashMap<>(files);
        Copies.differingKeys(files, other.files).forEach(path -> merged.put(path, mark));
        files = merged;
        if (!folder.equals(other.folder)) {
            folder = mark;
        }
        if (!folderStack.equals(other.folderStack)) {
            folderStack = List.of();
        }
        if (lostTrackMark == null) {
            lostTrackMark =
                    functions.equals(other.functions) && options.equals(other.options) ? other.lostTrackMark : mark;
        }
    }

    /** Returns whether two states are the same, apart from their last exit status. */
    boolean isSameAs(State other) {
        return variables.isSameAs(other.variables)
                && files.equals(other.files)
                && folder.equals(other.folder)
                && (lostTrackMark == null) == (other.lostTrackMark == null);
    }
}
