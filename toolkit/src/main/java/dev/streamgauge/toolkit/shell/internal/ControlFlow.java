package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the interpreter's branches, loops and jumps, and adds each server or client to the plan or refuses it. It
 * follows one path through a script, and keeps each path that an unknown condition opens until the two paths merge. A
 * server or a client is planned only if every path reaches it. A plan describes a successful run, so two kinds of path
 * are exempt: one on which the script checks the machine and exits with an error, and one on which a server never
 * becomes ready or a setup step fails.
 */
final class ControlFlow {
    private final Script script;
    private final Script.Recognizer recognizer;
    private final InterpreterLimits limits;
    private final Unknowns unknowns;
    private final Map<String, String> given;

    /** These are the ends of the loops, functions and shells around the current line, starting with the outermost. */
    private final List<Destination> destinations = new ArrayList<>();

    private Map<Jump, PendingPath> pendingPaths = Map.of();
    private @Nullable Jump jump;
    private int jumpLine;

    State state;

    enum Target {
        CONTINUE,
        BREAK,
        RETURN,
        EXIT
    }

    private record Destination(Target target, int scopes) {}

    /** Describes a jump to one of the destinations. {@code isErrorExit} is true for an exit with a failing status. */
    private record Jump(int destination, boolean isErrorExit) {}

    /**
     * Holds a path that has jumped ahead and not yet merged. {@code onlyOnFailure} says that it is taken only if the
     * run fails.
     */
    private record PendingPath(State state, int line, String condition, boolean onlyOnFailure) {}

    private record Branch(
            State state,
            @Nullable Jump jump,
            int jumpLine,
            Map<Jump, PendingPath> pendingPaths,
            List<Invocation> invocations) {
        /** Ranks branches by how soon they resume. A branch with no jump ranks highest. */
        int reach() {
            if (jump == null) {
                return Integer.MAX_VALUE;
            }
            return jump.destination * 2 + (jump.isErrorExit ? 0 : 1);
        }
    }

    ControlFlow(
            State state,
            Script script,
            Script.Recognizer recognizer,
            InterpreterLimits limits,
            Map<String, String> given) {
        this.state = state;
        this.script = script;
        this.recognizer = recognizer;
        this.limits = limits;
        this.unknowns = script.unknowns();
        this.given = given;
    }

    /** Returns whether the next statement runs, which it does not while a jump is under way. */
    boolean isReachable() {
        return jump == null;
    }

    int jumpLine() {
        return jumpLine;
    }

    State copyOfState(int line) {
        limits.spend(line, state.variables.size());
        return state.copy();
    }

    /**
     * Returns the value to store in a variable. If the value is unknown, the one that the user gave with {@code --env}
     * replaces it.
     */
    String resolved(String name, String value) {
        return Unknowns.isKnown(value) ? value : given.getOrDefault(name, unknowns.heldBy(name, value));
    }

    /** Runs a loop's body, a loop, a function or a shell, and then merges the paths that have jumped to its end. */
    void within(Target target, Runnable body) {
        int here = destinations.size();
        destinations.add(new Destination(target, state.variables.scopes()));
        body.run();
        if (jump == null || jump.destination == here) {
            state.variables.closeScopesAbove(destinations.get(here).scopes);
            jump = null;
        }
        for (Jump arriving : List.of(new Jump(here, false), new Jump(here, true))) {
            PendingPath other = pendingPaths.get(arriving);
            if (other != null) {
                pendingPaths = new HashMap<>(pendingPaths);
                pendingPaths.remove(arriving);
                rejoin(other);
            }
        }
        destinations.remove(here);
    }

    private void rejoin(PendingPath other) {
        if (jump == null) {
            merge(state, other.state, other.line, other.condition);
        } else {
            pendingPaths = plus(
                    pendingPaths,
                    jump,
                    new PendingPath(
                            state,
                            other.line,
                            other.condition,
                            other.onlyOnFailure || failsMachineCheck(jump, other.condition)));
            state = other.state.copy();
            jump = null;
        }
    }

    /** Returns whether such a target encloses the current line, even outside the current function or subshell. */
    boolean isWithin(Target target) {
        return destinations.stream().anyMatch(destination -> destination.target == target);
    }

    /**
     * Jumps to the end of an enclosing target, where a count of 1 means the innermost. Returns false if the function or
     * the subshell has too few.
     */
    boolean jump(int line, Target target, int count) {
        int found = destinationOf(target, count);
        if (found >= 0) {
            state.variables.closeScopesAbove(destinations.get(found).scopes);
            jump = new Jump(found, target == Target.EXIT && !state.status.succeeded());
            jumpLine = line;
        }
        return found >= 0;
    }

    private int destinationOf(Target target, int count) {
        for (int i = destinations.size() - 1, left = count; i >= 0; i--) {
            Target passed = destinations.get(i).target;
            // A return in a subshell ends the subshell.
            if ((passed == target || (passed == Target.EXIT && target == Target.RETURN)) && --left == 0) {
                return i;
            } else if (passed.compareTo(Target.RETURN) >= 0 && target.compareTo(Target.BREAK) <= 0) {
                break;
            }
        }
        return -1;
    }

    /** Opens a path that leaves the innermost loop here, because the result of the loop's test is unknown. */
    void mayLeaveLoop(int line, String condition) {
        pendingPaths = plus(
                pendingPaths,
                new Jump(destinationOf(Target.BREAK, 1), false),
                new PendingPath(copyOfState(line), line, condition, false));
    }

    /**
     * Opens a path on which the last command has failed under {@code set -e}. The path is not kept if it ends the whole
     * script for a reason that depends on the machine.
     */
    void mayExitOnError(int line) {
        int shell = destinationOf(Target.EXIT, 1);
        boolean dependsOnMachine = unknowns.dependsOnMachine(state.status.code());
        if (shell > 0 || !dependsOnMachine) {
            State failed = copyOfState(line);
            failed.variables.closeScopesAbove(destinations.get(shell).scopes);
            pendingPaths = plus(
                    pendingPaths,
                    new Jump(shell, true),
                    new PendingPath(failed, line, state.status.code(), dependsOnMachine));
        }
        state.status = Status.SUCCESS;
    }

    private boolean failsMachineCheck(@Nullable Jump to, String condition) {
        return to != null && to.isErrorExit && unknowns.dependsOnMachine(condition);
    }

    /** Follows the branch that the current status selects, or both branches if the status is unknown. */
    void choose(int line, Runnable then, Runnable otherwise) {
        Status test = state.status;
        if (test.isDecided()) {
            (test.failed() ? otherwise : then).run();
            return;
        }
        Branch first = followBranch(line, Status.SUCCESS, then);
        Branch second = followBranch(line, new Status(test.code(), true), otherwise);
        boolean isFirst = first.invocations.isEmpty() == second.invocations.isEmpty()
                ? first.reach() >= second.reach()
                : second.invocations.isEmpty();
        Branch taken = isFirst ? first : second;
        Branch other = isFirst ? second : first;
        state = taken.state;
        jump = taken.jump;
        jumpLine = taken.jumpLine;
        pendingPaths = taken.pendingPaths;
        if (taken.invocations.isEmpty()) {
            join(other, line, test.code());
            return;
        }
        Invocation next = taken.invocations.get(0);
        boolean isErrorExit = failsMachineCheck(other.jump, test.code());
        if (!other.invocations.isEmpty()
                || !(isErrorExit || (isReadinessOrSetup(test.code()) && mayFollow(test.code(), next.words())))) {
            throw notAlwaysReached(line, next.line(), test.code());
        }
        assume(line, next.line());
        script.invocations().addAll(taken.invocations);
    }

    private Branch followBranch(int line, Status test, Runnable commands) {
        State before = state;
        Map<Jump, PendingPath> pendingBefore = pendingPaths;
        int invocationsBefore = script.invocations().size();
        state = copyOfState(line);
        state.status = test;
        commands.run();
        List<Invocation> added = script.invocations()
                .subList(invocationsBefore, script.invocations().size());
        Branch branch = new Branch(state, jump, jumpLine, pendingPaths, List.copyOf(added));
        added.clear();
        state = before;
        pendingPaths = pendingBefore;
        jump = null;
        return branch;
    }

    private void join(Branch other, int line, String condition) {
        other.pendingPaths.forEach((to, path) -> pendingPaths = plus(pendingPaths, to, path));
        if (other.jump == null || other.jump.equals(jump)) {
            merge(state, other.state, line, condition);
        } else {
            pendingPaths = plus(
                    pendingPaths,
                    other.jump,
                    new PendingPath(
                            other.state,
                            line,
                            condition,
                            isReadinessOrSetup(condition) || failsMachineCheck(other.jump, condition)));
        }
    }

    private Map<Jump, PendingPath> plus(Map<Jump, PendingPath> paths, Jump to, PendingPath path) {
        PendingPath earlier = paths.get(to);
        if (earlier == null) {
            return Copies.plus(paths, to, path);
        } else if (earlier.equals(path) || to.equals(new Jump(0, true))) {
            // Nothing follows the end of the whole script, so its states need no merging.
            return earlier.onlyOnFailure && !path.onlyOnFailure ? Copies.plus(paths, to, path) : paths;
        }
        // A loop that waits for a server often has a timeout too. Keep the condition about the server, since the state
        // after the loop says whether the server became ready.
        PendingPath decisive =
                isReadinessOrSetup(earlier.condition) || !isReadinessOrSetup(path.condition) ? earlier : path;
        State merged = earlier.state.copy();
        merge(merged, path.state, decisive.line, decisive.condition);
        return Copies.plus(
                paths,
                to,
                new PendingPath(
                        merged, decisive.line, decisive.condition, earlier.onlyOnFailure && path.onlyOnFailure));
    }

    private void merge(State kept, State other, int line, String condition) {
        limits.spend(line, kept.variables.size() + kept.files.size());
        String mark = unknowns.dependingOn(line, condition);
        kept.merge(other, mark, (name, isArray) -> isArray ? unknowns.split(mark) : resolved(name, mark));
        kept.status = kept.status.or(other.status, unknowns.derivedFrom(condition));
    }

    /**
     * Runs one iteration of a loop. If the loop may have ended in it, whatever the iteration changed becomes unknown,
     * so that a polling loop is followed only until nothing more changes.
     */
    void runIteration(int line, boolean isOverLimit, Runnable commands) {
        State before = copyOfState(line);
        Map<Jump, PendingPath> pendingBefore = pendingPaths;
        int invocationsBefore = script.invocations().size();
        commands.run();
        if (jump != null || script.invocations().size() > invocationsBefore) {
            return;
        }
        List<String> conditions = pendingPaths.entrySet().stream()
                .filter(other ->
                        !other.getKey().isErrorExit && !other.getValue().equals(pendingBefore.get(other.getKey())))
                .map(other -> other.getValue().condition)
                .toList();
        if (isOverLimit || !conditions.isEmpty()) {
            merge(
                    state,
                    before,
                    line,
                    isOverLimit ? unknowns.of(line, "the loop goes round too often") : String.join("", conditions));
        }
        if (state.isSameAs(before)) {
            // This path loops for ever, so only the paths that have left the loop get any further.
            state.status = Status.FAILURE;
            jump(line, Target.EXIT, 1);
        }
    }

    /** Adds a server or a client to the plan, or refuses it if only some of the paths get here. */
    void add(Invocation invocation) {
        if (state.lostTrackMark != null) {
            throw unknowns.error(invocation.line(), "this command and its variables", state.lostTrackMark);
        }
        pendingPaths.forEach((to, other) -> {
            if (!other.onlyOnFailure || !(to.isErrorExit || mayFollow(other.condition, invocation.words()))) {
                throw notAlwaysReached(other.line, invocation.line(), other.condition);
            }
            assume(other.line, invocation.line());
        });
        pendingPaths = Map.of();
        script.invocations().add(invocation);
        limits.requireFewInvocations(invocation.line(), script.invocations().size());
    }

    private boolean isReadinessOrSetup(String condition) {
        return unknowns.isFrom(condition, Unknowns.Source.READINESS)
                || unknowns.isFrom(condition, Unknowns.Source.SETUP_STEP);
    }

    /**
     * Returns whether this command can be assumed to follow the condition. A readiness check before the first server
     * asks whether one is already running, so neither answer is a failure.
     */
    private boolean mayFollow(String condition, List<String> words) {
        return !unknowns.isFrom(condition, Unknowns.Source.READINESS)
                || !script.invocations().isEmpty()
                || recognizer.isClient(words);
    }

    private void assume(int line, int reached) {
        if (line != reached) {
            script.assumptions()
                    .putIfAbsent(line, "its check is taken to pass, so that line " + reached + " is reached");
        }
    }

    private ScriptException notAlwaysReached(int line, int reached, String condition) {
        return unknowns.error(
                line,
                "whether or how often " + (line == reached ? "this command" : "the command at line " + reached)
                        + " runs",
                condition,
                "Remove the condition, or write out the values of the loop. A run with --out skips its finished points by itself");
    }
}
