package dev.streamgauge.server;

import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.ShellScript;
import dev.streamgauge.result.Finding;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Describes the command that a launcher would run, or has run. Two plans are equal if their commands, variables and
 * files are equal. Immutable.
 */
public final class LaunchPlan extends SpecHolder<Command> {
    LaunchPlan(Command command) {
        super(command);
    }

    /** Creates a plan for your own launcher. {@code files} maps paths to their text. */
    public static LaunchPlan of(List<String> command, Map<String, String> environment, Map<String, String> files) {
        return new LaunchPlan(new Command(command, environment, files));
    }

    /** The program and its arguments, secrets included. */
    public List<String> command() {
        return spec().words();
    }

    /** The variables that are set on top of this JVM's, secrets included. */
    public Map<String, String> env() {
        return spec().environment();
    }

    /** Variables of this JVM that the server does not get. */
    public Set<String> removedVariables() {
        return spec().removed();
    }

    /** The text of each file that is written first, by path. */
    public Map<String, String> files() {
        return spec().files();
    }

    /** The plan of each worker of a fleet, by a name such as "worker 1 (prefill)". It is empty for a single server. */
    public Map<String, LaunchPlan> workers() {
        Map<String, LaunchPlan> plans = new LinkedHashMap<>();
        spec().workers().forEach((name, command) -> plans.put(name, new LaunchPlan(command)));
        return Collections.unmodifiableMap(plans);
    }

    /** What was respelled or dropped to suit the engine's version. */
    public List<Finding> findings() {
        return spec().findings();
    }

    /** How many GPUs it needs; empty if that is not known. */
    public OptionalInt gpus() {
        return spec().gpus() == 0 ? OptionalInt.empty() : OptionalInt.of(spec().gpus());
    }

    /** The most tokens in a request and its reply together; empty if that is left to the model. */
    public OptionalInt contextLength() {
        return spec().contextLength();
    }

    /** The same launch for a POSIX shell. A secret is left out, and read from a variable that you must set. */
    public String toShellScript() {
        return new ShellScript(spec()).write();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LaunchPlan that && whatRuns().equals(that.whatRuns());
    }

    @Override
    public int hashCode() {
        return whatRuns().hashCode();
    }

    private List<?> whatRuns() {
        return List.of(command(), env(), files(), removedVariables(), workers());
    }

    @Override
    public String toString() {
        return toShellScript();
    }
}
