package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows one path through a script, and keeps the others that an unknown condition has opened until they meet it again. A
 * server or a client is planned only if every path reaches it. There are two exceptions, because a plan is of a run that goes
 * well: a path on which the script checks the machine and gives up with an error, and one on which a server never comes up
 * or a setup step fails.
 */
final class ControlFlow {
    private final Script script;
    private final Script.Sought sought;
    private final InterpreterLimits budget;
    private final Unknowns unknowns;
    private final Map<String, String> given;

    /** The ends of all that encloses the current line, from the outermost. */
    private final List<Destination> destinations = new ArrayList<>();

    private Map<Jump, OtherPath> others = Map.of();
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

    /** {@code givesUp} is for an exit with an error. */
    private record Jump(int destination, boolean givesUp) {}

    /** A path that has jumped ahead. {@code mayBeDismissed} says whether it is taken only if the run goes badly. */
    private record OtherPath(State state, int line, String condition, boolean mayBeDismissed) {}

    private record Branch(
            State state, @Nullable Jump jump, int jumpLine, Map<Jump, OtherPath> others, List<Invocation> invocations) {
        int reach() {
            return jump == null ? Integer.MAX_VALUE : jump.destination * 2 + (jump.givesUp ? 0 : 1);
        }
    }

    ControlFlow(State state, Script script, Script.Sought sought, InterpreterLimits budget, Map<String, String> given) {
        this.state = state;
        this.script = script;
        this.sought = sought;
        this.budget = budget;
        this.unknowns = script.unknowns();
        this.given = given;
    }

    /** False while a jump is under way. */
    boolean goesOn() {
        return jump == null;
    }

    int jumpLine() {
        return jumpLine;
    }

    State copyOfState(int line) {
        budget.spend(line, state.variables.size());
        return state.copy();
    }

    /** What the user gives stands in for a value that cannot be known. */
    String settled(String name, String value) {
        return Unknowns.isKnown(value) ? value : given.getOrDefault(name, unknowns.heldBy(name, value));
    }

    /** Runs a loop's body, a loop, a function or a shell, at whose end the paths that jump there meet. */
    void within(Target target, Runnable body) {
        int here = destinations.size();
        destinations.add(new Destination(target, state.variables.scopes()));
        body.run();
        if (jump == null || jump.destination == here) {
            state.variables.closeScopesAbove(destinations.get(here).scopes);
            jump = null;
        }
        for (Jump arriving : List.of(new Jump(here, false), new Jump(here, true))) {
            OtherPath other = others.get(arriving);
            if (other != null) {
                others = new HashMap<>(others);
                others.remove(arriving);
                meet(other);
            }
        }
        destinations.remove(here);
    }

    private void meet(OtherPath other) {
        if (jump == null) {
            merge(state, other.state, other.line, other.condition);
        } else {
            others = plus(
                    others,
                    jump,
                    new OtherPath(
                            state,
                            other.line,
                            other.condition,
                            other.mayBeDismissed || givesUpOnMachine(jump, other.condition)));
            state = other.state.copy();
            jump = null;
        }
    }

    /** Whether there is such a destination at all, even beyond a function or a subshell. */
    boolean isWithin(Target target) {
        return destinations.stream().anyMatch(destination -> destination.target == target);
    }

    /** Leaves for the end of the so-manyth enclosing target. Returns false if the function or the subshell has too few. */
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

    /** Opens a path that leaves the innermost loop here, where its own test cannot be known. */
    void mayLeaveLoop(int line, String condition) {
        others = plus(
                others,
                new Jump(destinationOf(Target.BREAK, 1), false),
                new OtherPath(copyOfState(line), line, condition, false));
    }

    /** Opens a path on which the last command has failed under {@code set -e}. It needs no keeping if it surely ends the plan. */
    void mayGiveUp(int line) {
        int shell = destinationOf(Target.EXIT, 1);
        boolean isOfMachine = unknowns.isOfMachine(state.status.code());
        if (shell > 0 || !isOfMachine) {
            State failed = copyOfState(line);
            failed.variables.closeScopesAbove(destinations.get(shell).scopes);
            others = plus(others, new Jump(shell, true), new OtherPath(failed, line, state.status.code(), isOfMachine));
        }
        state.status = Status.SUCCESS;
    }

    private boolean givesUpOnMachine(@Nullable Jump to, String condition) {
        return to != null && to.givesUp && unknowns.isOfMachine(condition);
    }

    /** Follows both branches if the status that the state holds is not decided. */
    void choose(int line, Runnable then, Runnable otherwise) {
        Status test = state.status;
        if (test.isDecided()) {
            (test.failed() ? otherwise : then).run();
            return;
        }
        Branch first = tried(line, Status.SUCCESS, then);
        Branch second = tried(line, new Status(test.code(), true), otherwise);
        boolean isFirst = first.invocations.isEmpty() == second.invocations.isEmpty()
                ? first.reach() >= second.reach()
                : second.invocations.isEmpty();
        Branch taken = isFirst ? first : second;
        Branch other = isFirst ? second : first;
        state = taken.state;
        jump = taken.jump;
        jumpLine = taken.jumpLine;
        others = taken.others;
        if (taken.invocations.isEmpty()) {
            join(other, line, test.code());
            return;
        }
        Invocation next = taken.invocations.get(0);
        boolean givesUp = givesUpOnMachine(other.jump, test.code());
        if (!other.invocations.isEmpty()
                || !(givesUp || (goesBadly(test.code()) && mayFollow(test.code(), next.words())))) {
            throw notAlwaysReached(line, next.line(), test.code());
        }
        assume(line, next.line());
        script.invocations().addAll(taken.invocations);
    }

    private Branch tried(int line, Status test, Runnable commands) {
        State before = state;
        Map<Jump, OtherPath> othersBefore = others;
        int known = script.invocations().size();
        state = copyOfState(line);
        state.status = test;
        commands.run();
        List<Invocation> added =
                script.invocations().subList(known, script.invocations().size());
        Branch branch = new Branch(state, jump, jumpLine, others, List.copyOf(added));
        added.clear();
        state = before;
        others = othersBefore;
        jump = null;
        return branch;
    }

    private void join(Branch other, int line, String condition) {
        other.others.forEach((to, path) -> others = plus(others, to, path));
        if (other.jump == null || other.jump.equals(jump)) {
            merge(state, other.state, line, condition);
        } else {
            others = plus(
                    others,
                    other.jump,
                    new OtherPath(
                            other.state,
                            line,
                            condition,
                            goesBadly(condition) || givesUpOnMachine(other.jump, condition)));
        }
    }

    private Map<Jump, OtherPath> plus(Map<Jump, OtherPath> paths, Jump to, OtherPath path) {
        OtherPath earlier = paths.get(to);
        if (earlier == null) {
            return Copies.plus(paths, to, path);
        } else if (earlier.equals(path) || to.equals(new Jump(0, true))) {
            // Nothing follows the end of the whole script, so its states need no merging.
            return earlier.mayBeDismissed && !path.mayBeDismissed ? Copies.plus(paths, to, path) : paths;
        }
        // A loop that waits for a server often has a timeout too, and what it leaves behind says whether the server
        // came up.
        OtherPath telling = goesBadly(earlier.condition) || !goesBadly(path.condition) ? earlier : path;
        State merged = earlier.state.copy();
        merge(merged, path.state, telling.line, telling.condition);
        return Copies.plus(
                paths,
                to,
                new OtherPath(merged, telling.line, telling.condition, earlier.mayBeDismissed && path.mayBeDismissed));
    }

    private void merge(State kept, State other, int line, String condition) {
        budget.spend(line, kept.variables.size() + kept.files.size());
        String mark = unknowns.restingOn(line, condition);
        kept.merge(other, mark, (name, isArray) -> isArray ? unknowns.split(mark) : settled(name, mark));
        kept.status = kept.status.or(other.status, unknowns.derivedFrom(condition));
    }

    /**
     * Runs one round of a loop. If the loop may have ended in it, whatever the round has changed becomes unknown, so that a loop
     * that waits is followed only until nothing more changes.
     */
    void round(int line, boolean isOverdue, Runnable commands) {
        State before = copyOfState(line);
        Map<Jump, OtherPath> othersBefore = others;
        int known = script.invocations().size();
        commands.run();
        if (jump != null || script.invocations().size() > known) {
            return;
        }
        List<String> conditions = others.entrySet().stream()
                .filter(other -> !other.getKey().givesUp && !other.getValue().equals(othersBefore.get(other.getKey())))
                .map(other -> other.getValue().condition)
                .toList();
        if (isOverdue || !conditions.isEmpty()) {
            merge(
                    state,
                    before,
                    line,
                    isOverdue ? unknowns.of(line, "the loop goes round too often") : String.join("", conditions));
        }
        if (state.isSameAs(before)) {
            // This path goes round for ever, so only those that have left the loop get any further.
            state.status = Status.FAILURE;
            jump(line, Target.EXIT, 1);
        }
    }

    /** Adds a server or a client to the plan, or refuses it if only some of the paths get here. */
    void add(Invocation invocation) {
        if (state.obstacle != null) {
            throw unknowns.fault(invocation.line(), "this command and its variables", state.obstacle);
        }
        others.forEach((to, other) -> {
            if (!other.mayBeDismissed || !(to.givesUp || mayFollow(other.condition, invocation.words()))) {
                throw notAlwaysReached(other.line, invocation.line(), other.condition);
            }
            assume(other.line, invocation.line());
        });
        others = Map.of();
        script.invocations().add(invocation);
        budget.requireFewInvocations(invocation.line(), script.invocations().size());
    }

    private boolean goesBadly(String condition) {
        return unknowns.isFrom(condition, Unknowns.Source.READINESS)
                || unknowns.isFrom(condition, Unknowns.Source.SETUP_STEP);
    }

    /** A check that comes before the first server asks whether one is already running, and either answer is a good one. */
    private boolean mayFollow(String condition, List<String> words) {
        return !unknowns.isFrom(condition, Unknowns.Source.READINESS)
                || !script.invocations().isEmpty()
                || sought.isClient(words);
    }

    private void assume(int line, int reached) {
        if (line != reached) {
            script.assumptions()
                    .putIfAbsent(line, "its check is taken to pass, so that line " + reached + " is reached");
        }
    }

    private ScriptFault notAlwaysReached(int line, int reached, String condition) {
        return unknowns.fault(
                line,
                "whether or how often " + (line == reached ? "this command" : "the command at line " + reached)
                        + " runs",
                condition,
                "Remove the condition, or write out the values of the loop. A run with --out skips its finished points by itself");
    }
}
