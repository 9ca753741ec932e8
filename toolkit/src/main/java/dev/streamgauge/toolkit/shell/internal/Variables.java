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

/** A shell's variables at one moment. */
final class Variables {
    /** The name under which the positional arguments are kept. */
    static final String ARGUMENTS = "@";

    /** What the shell was started with. */
    private final Function<String, Variable> outside;

    private final Map<String, Variable> own;

    /** What the local variables hide. A function's call and the assignments in front of a command each open a scope. */
    private final Map<Local, Variable> hidden;

    private int scopes;

    private record Local(int scope, String name) {}

    Variables(Function<String, Variable> outside) {
        this(outside, Map.of(), Map.of(), 0);
        set("IFS", Variable.UNSET.withValue(" \t\n"));
        set("OPTIND", Variable.UNSET.withValue("1"));
    }

    private Variables(
            Function<String, Variable> outside, Map<String, Variable> own, Map<Local, Variable> hidden, int scopes) {
        this.outside = outside;
        this.own = new LinkedHashMap<>(own);
        this.hidden = new HashMap<>(hidden);
        this.scopes = scopes;
    }

    Variables copy() {
        return new Variables(outside, own, hidden, scopes);
    }

    int size() {
        return own.size() + hidden.size();
    }

    Variable get(String name) {
        Variable variable = own.get(name);
        return variable != null ? variable : outside.apply(name);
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

    /** Returns false if it already was local to that scope. */
    boolean makeLocal(int scope, String name) {
        return hidden.putIfAbsent(new Local(scope, name), get(name)) == null;
    }

    /** Whether a scope other than this one has it as a local variable. */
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

    /** What a program that is started now would find. */
    Variables ofChild() {
        Variables child = new Variables(outside);
        own.forEach((name, variable) -> {
            if (variable.reachesPrograms() && !name.equals("IFS")) {
                child.set(name, Variable.exported(requireNonNull(variable.value())));
            } else if (outside.apply(name).reachesPrograms() && !name.equals("IFS")) {
                child.set(name, Variable.UNSET);
            }
        });
        return child;
    }

    /** The variables that a program gets with another value than the shell was started with. */
    Map<String, String> exportedChanges() {
        Map<String, String> changes = new LinkedHashMap<>();
        own.forEach((name, variable) -> {
            if (variable.reachesPrograms()
                    && !Objects.equals(variable.value(), outside.apply(name).value())) {
                changes.put(name, requireNonNull(variable.value()));
            }
        });
        return changes;
    }

    /** The variables that the shell was started with, and that a program no longer gets. */
    List<String> removed() {
        return own.keySet().stream()
                .filter(name ->
                        !get(name).reachesPrograms() && outside.apply(name).reachesPrograms())
                .toList();
    }

    /** For two paths of which either may have run. {@code unknown} gives the value of a name that they differ in. */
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
                (first.isArray() || second.isArray()) && !first.reachesPrograms() && !second.reachesPrograms();
        return new Variable(
                !isArray ? Variable.Shape.PLAIN : first.isArray() ? first.shape() : second.shape(),
                Map.of("0", unknown.apply(name, isArray)),
                Set.copyOf(Copies.joined(first.attributes(), second.attributes())));
    }

    boolean isSameAs(Variables other) {
        return own.equals(other.own) && hidden.equals(other.hidden);
    }
}
