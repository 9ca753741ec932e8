package dev.streamgauge.server;

import dev.streamgauge.result.Finding;
import dev.streamgauge.server.internal.Launch;
import dev.streamgauge.server.internal.ShellScript;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a launcher would run, or did. Plans are equal if their commands, variables and files are. Immutable. */
public final class LaunchPlan {
    private final List<String> command;
    private final Map<String, String> environment;
    private final Map<String, String> files;
    private final Set<String> removed;
    private final List<List<String>> setup;
    private final List<Finding> findings;
    private final int gpus;
    private final OptionalInt contextLength;

    private LaunchPlan(
            List<String> command,
            Map<String, String> environment,
            Map<String, String> files,
            Set<String> removed,
            List<List<String>> setup,
            List<Finding> findings,
            int gpus,
            OptionalInt contextLength) {
        this.contextLength = contextLength;
        this.command = List.copyOf(command);
        this.environment = Collections.unmodifiableMap(new LinkedHashMap<>(environment));
        this.files = Collections.unmodifiableMap(new LinkedHashMap<>(files));
        this.removed = Collections.unmodifiableSet(new TreeSet<>(removed));
        this.setup = List.copyOf(setup);
        this.findings = List.copyOf(findings);
        this.gpus = gpus;
    }

    /** For your own launcher. {@code files} maps paths to their text. */
    public static LaunchPlan of(List<String> command, Map<String, String> environment, Map<String, String> files) {
        return new LaunchPlan(command, environment, files, Set.of(), List.of(), List.of(), 0, OptionalInt.empty());
    }

    static LaunchPlan of(Launch launch) {
        return new LaunchPlan(
                launch.command(),
                launch.environment,
                launch.files,
                launch.removed,
                launch.setup,
                launch.findings,
                launch.gpus,
                launch.settings.engine.contextLength(launch));
    }

    /** The program and its arguments, secrets included. */
    public List<String> command() {
        return command;
    }

    /** The variables that are set on top of this JVM's, secrets included. */
    public Map<String, String> env() {
        return environment;
    }

    /** Variables of this JVM that the server does not get. */
    public Set<String> removedVariables() {
        return removed;
    }

    /** The text of each file that is written first, by path. */
    public Map<String, String> files() {
        return files;
    }

    /** What was respelled or dropped to suit the engine's version. */
    public List<Finding> findings() {
        return findings;
    }

    /** How many GPUs it needs; empty if that is not known. */
    public OptionalInt gpus() {
        return gpus == 0 ? OptionalInt.empty() : OptionalInt.of(gpus);
    }

    /** The most tokens in a request and its reply together; empty if that is left to the model. */
    public OptionalInt contextLength() {
        return contextLength;
    }

    /** The same launch for a POSIX shell. A secret is left out, and read from a variable that you must set. */
    public String toShellScript() {
        return new ShellScript(this).write(setup);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LaunchPlan that
                && command.equals(that.command)
                && environment.equals(that.environment)
                && files.equals(that.files)
                && removed.equals(that.removed);
    }

    @Override
    public int hashCode() {
        return Objects.hash(command, environment, files, removed);
    }

    @Override
    public String toString() {
        return toShellScript();
    }
}
