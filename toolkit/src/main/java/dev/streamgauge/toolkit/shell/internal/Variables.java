package dev.streamgauge.toolkit.shell.internal;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Holds the variables of the interpreted shell, with the scopes of its local variables. It is part of a {@link State}.
 * It works out the environment that a started program gets, and merges the variables of two paths through a script.
 */
final class Variables {
    /** The positional arguments are kept as an array under this name. */
    static final String ARGUMENTS = "@";

    /** This gives the variables that the shell was started with. */
    private final Function<String, Variable> initial;

    private final Map<String, Variable> own;

    /**
     * This holds the values that local variables hide. A function call opens a scope, and so do the assignments in
     * front of a command.
     */
    private final Map<Local, Variable> hidden;

    private int scopes;

    private record Local(int scope, String name) {}

    Variables(Function<String, Variable> initial) {
        this(initial, Map.of(), Map.of(), 0);
        set("IFS", Variable.UNSET.withValue(" \t\n"));
        set("OPTIND", Variable.UNSET.withValue("1"));
    }

    private Variables(
            Function<String, Variable> initial, Map<String, Variable> own, Map<Local, Variable> hidden, int scopes) {
        this.initial = initial;
        this.own = new LinkedHashMap<>(own);
        this.hidden = new HashMap<>(hidden);
        this.scopes = scopes;
    }

    Variables copy() {
        return new Variables(initial, own, hidden, scopes);
    }

    int size() {
        return own.size() + hidden.size();
    }

    Variable get(String name) {
        Variable variable = own.get(name);
        return variable != null ? variable : initial.apply(name);
    }

    void set(String name, Variable variable) {
        own.put(name, variable);
    }

    int scopes() {
        return scopes;
    }

    int openScope() {
        return ++scopes;
    }

    /** Makes a variable local to a scope. Returns false if it already was. */
    boolean makeLocal(int scope, String name) {
        return hidden.putIfAbsent(new Local(scope, name), get(name)) == null;
    }

    /** Returns whether the variable is local to some other scope and not to this one. */
    boolean isLocalElsewhere(int scope, String name) {
        return !hidden.containsKey(new Local(scope, name))
                && hidden.keySet().stream().anyMatch(local -> local.name.equals(name));
    }

    void closeScopesAbove(int kept) {
        for (; scopes > kept; scopes--) {
            for (Local local : hidden.keySet().stream()
                    .filter(each -> each.scope == scopes)
                    .toList()) {
                own.put(local.name, requireNonNull(hidden.remove(local)));
            }
        }
    }

    /** Returns the variables that a program would get if it were started now. */
    Variables ofChild() {
        Variables child = new Variables(initial);
        own.forEach((name, variable) -> {
            if (variable.isInEnvironment() && !name.equals("IFS")) {
                child.set(name, Variable.exported(requireNonNull(variable.value())));
            } else if (initial.apply(name).isInEnvironment() && !name.equals("IFS")) {
                child.set(name, Variable.UNSET);
            }
        });
        return child;
    }

    /** Returns the exported variables whose values differ from those that the shell was started with. */
    Map<String, String> exportedChanges() {
        Map<String, String> changes = new LinkedHashMap<>();
        own.forEach((name, variable) -> {
            if (variable.isInEnvironment()
                    && !Objects.equals(variable.value(), initial.apply(name).value())) {
                changes.put(name, requireNonNull(variable.value()));
            }
        });
        return changes;
    }

    /** Returns the variables that the shell was started with and that a program no longer gets. */
    List<String> removed() {
        return own.keySet().stream()
                .filter(name ->
                        !get(name).isInEnvironment() && initial.apply(name).isInEnvironment())
                .toList();
    }

    /**
     * Merges another path's variables into these, when either path may have run. {@code unknown} gives the value of a
     * variable that differs between them.
     */
    void merge(Variables other, BiFunction<String, Boolean, String> unknown) {
        for (String name : Copies.differingKeys(own, other.own)) {
            if (!get(name).equals(other.get(name))) {
                own.put(name, merged(name, get(name), other.get(name), unknown));
            }
        }
        for (Local local : Copies.differingKeys(hidden, other.hidden)) {
            hidden.put(
                    local,
                    merged(
                            local.name,
                            hidden.getOrDefault(local, get(local.name)),
                            other.hidden.getOrDefault(local, other.get(local.name)),
                            unknown));
        }
    }

    private static Variable merged(
            String name, Variable first, Variable second, BiFunction<String, Boolean, String> unknown) {
        boolean isArray =
                (first.isArray() || second.isArray()) && !first.isInEnvironment() && !second.isInEnvironment();
        Variable.Shape shape = Variable.Shape.PLAIN;
        if (isArray) {
            shape = first.isArray() ? first.shape() : second.shape();
        }
        return new Variable(
                shape,
                Map.of("0", unknown.apply(name, isArray)),
                Set.copyOf(Copies.joined(first.attributes(), second.attributes())));
    }

    boolean isSameAs(Variables other) {
        return own.equals(other.own) && hidden.equals(other.hidden);
    }
}
