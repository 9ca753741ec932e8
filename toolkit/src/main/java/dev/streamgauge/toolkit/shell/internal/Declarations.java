package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.toolkit.shell.internal.Variable.Attribute;
import dev.streamgauge.toolkit.shell.internal.Variable.Shape;
import dev.streamgauge.toolkit.shell.internal.syntax.Braces;
import dev.streamgauge.toolkit.shell.internal.syntax.WordScanner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Interprets assignments and the built-in commands that set variables, such as {@code export}, {@code local},
 * {@code unset} and {@code read}.
 */
final class Declarations {
    static final Pattern COMMANDS = Pattern.compile("export|local|declare|typeset|readonly");
    private static final String NAME = "[A-Za-z_]\\w{0,255}+";
    private static final Pattern ASSIGNMENT = Pattern.compile("(?s)(" + NAME + ")(?:\\[([^]]*+)])?(\\+?)=(.*)");
    private static final Pattern KEYED_ITEM = Pattern.compile("(?s)\\[([^]]*+)]=(.*)");

    private final Shell shell;
    private final Expander expander;
    private final int line;

    /**
     * Holds a name and the action that assigns its expanded value. {@code store} does nothing for a name with no value.
     */
    private record Declared(String name, boolean hasValue, Runnable store) {}

    /**
     * Holds an array item. {@code subscript} is as it was typed, and is null for an item that follows the one before
     * it.
     */
    private record Item(@Nullable String subscript, String value) {}

    Declarations(Shell shell, Expander expander, int line) {
        this.shell = shell;
        this.expander = expander;
        this.line = line;
    }

    static boolean isAssignment(String word) {
        return ASSIGNMENT.matcher(word).matches();
    }

    static String nameIn(String word) {
        return word.split("[\\[+=]", 2)[0];
    }

    void assign(String word) {
        expanded(word).store.run();
    }

    /** Interprets an assignment in front of a command, which lasts as long as the scope does. */
    void assignFor(int scope, String word) {
        Declared declared = expanded(word);
        if (!word.matches("(?s)\\w+\\+?=(?!\\().*")
                || shell.variables().get(declared.name).isArray()) {
            shell.loseTrack(line, "an array is assigned in front of a command");
        }
        shell.variables().makeLocal(scope, declared.name);
        declared.store.run();
        setAttribute(declared.name, Attribute.EXPORTED, true);
    }

    private Declared expanded(String word) {
        Matcher parts = ASSIGNMENT.matcher(word);
        if (!parts.matches()) {
            throw new IllegalArgumentException("the word is not an assignment");
        }
        String name = parts.group(1);
        String subscript = parts.group(2);
        boolean appends = !parts.group(3).isEmpty();
        String typed = parts.group(4);
        if (subscript == null && typed.startsWith("(") && typed.endsWith(")")) {
            List<Item> items = itemsOf(typed.substring(1, typed.length() - 1));
            return new Declared(name, true, () -> storeItems(name, items, appends, false));
        }
        String value = expander.assignedValue(typed);
        return new Declared(
                name,
                true,
                subscript == null
                        ? () -> storeValue(name, value, appends)
                        : () -> storeItems(name, List.of(new Item(subscript, value)), true, appends));
    }

    private List<Item> itemsOf(String list) {
        List<Item> items = new ArrayList<>();
        for (String word : WordScanner.wordsOf(list, line)) {
            Matcher keyed = KEYED_ITEM.matcher(word);
            if (keyed.matches()) {
                items.add(new Item(keyed.group(1), expander.assignedValue(keyed.group(2))));
            } else {
                expander.fields(List.of(word)).forEach(value -> items.add(new Item(null, value)));
            }
        }
        return items;
    }

    private void storeValue(String name, String value, boolean appends) {
        Variable before = shell.variables().get(name);
        String start = before.has(Attribute.INTEGER) ? "+" : Objects.toString(before.value(), "");
        shell.assign(line, name, (appends ? start : "") + value);
    }

    private void storeItems(String name, List<Item> added, boolean keepsOthers, boolean appendsToItem) {
        Variable before = shell.variables().get(name);
        boolean isAssociative = before.shape() == Shape.ASSOCIATIVE;
        Map<String, String> items = new LinkedHashMap<>(keepsOthers ? before.items() : Map.of());
        long next = isAssociative
                ? 0
                : items.keySet().stream().mapToLong(Long::parseLong).max().orElse(-1) + 1;
        for (Item item : added) {
            String key = item.subscript == null ? Long.toString(next) : expander.key(before, item.subscript);
            boolean isUnplaced = item.subscript == null
                    ? isAssociative
                    : !Unknowns.isKnown(key) || shell.hasUnknownLength(before.withItems(items));
            if (isUnplaced || before.has(Attribute.INTEGER)) {
                storeUnknownArray(name, shell.unknowns.of(line, "the places of the array's items cannot be followed"));
                return;
            }
            items.put(key, (appendsToItem ? items.getOrDefault(key, "") : "") + item.value);
            next = isAssociative ? 0 : Long.parseLong(key) + 1;
        }
        shell.store(line, name, before.withItems(items));
    }

    void storeUnknownArray(String name, String mark) {
        shell.store(line, name, shell.variables().get(name).withList(List.of(shell.unknowns.split(mark))));
    }

    /**
     * Interprets {@code export}, {@code local} and similar commands. All the values are expanded before any is
     * assigned.
     */
    Status declare(String command, List<String> typed) {
        StringBuilder options = new StringBuilder();
        List<Declared> all = new ArrayList<>();
        for (String word : typed.stream()
                .flatMap(each -> withBracesExpanded(each).stream())
                .toList()) {
            if (isAssignment(word)) {
                all.add(expanded(word));
                continue;
            }
            // In `export $PAIRS` the assignments appear only once it is expanded.
            for (String field : expander.fields(List.of(word), true)) {
                String name = nameIn(field);
                if (field.matches("-\\w+") && all.isEmpty()) {
                    options.append(field.substring(1));
                } else if (field.matches("(?s)" + NAME + "(=(?!\\().*)?") && !shell.unknowns.isSplit(field)) {
                    boolean hasValue = field.contains("=");
                    all.add(new Declared(
                            name,
                            hasValue,
                            hasValue ? () -> storeValue(name, field.substring(name.length() + 1), false) : () -> {}));
                } else if (!Unknowns.isKnown(field) || field.matches("(?s)[-+].*|" + NAME + "[\\[+=].*")) {
                    return shell.loseTrack(line, "which variables " + command + " sets is not known");
                }
            }
        }
        return declare(command, options.toString(), all);
    }

    private List<String> withBracesExpanded(String word) {
        return isAssignment(word) && !word.endsWith(")")
                ? Braces.expand(word, line).orElse(List.of(word))
                : List.of(word);
    }

    private Status declare(String command, String options, List<Declared> all) {
        boolean isExport = command.equals("export");
        if (options.matches("\\w*[fFp]\\w*")) {
            // A child shell could call an exported function under any name.
            all.stream()
                    .map(declared -> shell.state().functions.get(declared.name))
                    .filter(Objects::nonNull)
                    .forEach(function -> shell.ignore(line, line, command + " " + (isExport ? function.text() : "")));
            return Status.unknown(shell.unknowns.of(line, "it asks about the shell", Unknowns.Source.MACHINE));
        } else if (!options.matches(isExport ? "n?" : "[aAgirx]*")) {
            return shell.loseTrack(line, command + " -" + options + " is not followed");
        } else if (command.equals("local") && shell.functionScope == 0) {
            return Status.FAILURE;
        }
        boolean isLocal = shell.functionScope > 0 && command.matches("local|declare|typeset") && !options.contains("g");
        for (Declared declared : all) {
            String name = declared.name;
            if (shell.assignedInFront.contains(name)) {
                return shell.loseTrack(
                        line,
                        command + " of a variable that is assigned in front of the function's call is not followed");
            } else if (options.contains("g") && shell.variables().isLocalElsewhere(0, name)) {
                return shell.loseTrack(line, "declare -g of a local variable is not followed");
            } else if (isLocal && shell.variables().makeLocal(shell.functionScope, name)) {
                // A local variable is exported if the one that it hides is. While it has no value, programs get the
                // hidden one.
                boolean isExported = shell.variables().get(name).has(Attribute.EXPORTED);
                Variable fresh = isExported && !declared.hasValue
                        ? Variable.UNSET.withValue(
                                shell.unknowns.of(line, "a local variable with no value hides an exported one"))
                        : Variable.UNSET;
                shell.store(line, name, fresh.with(Attribute.EXPORTED, isExported));
            }
            declareShape(name, options);
            declared.store.run();
            if (isExport || options.contains("x")) {
                setAttribute(name, Attribute.EXPORTED, !options.contains("n"));
            }
            if (command.equals("readonly") || options.contains("r")) {
                setAttribute(name, Attribute.READ_ONLY, true);
            }
        }
        return Status.SUCCESS;
    }

    private void declareShape(String name, String options) {
        Variable variable = shell.variables().get(name);
        Shape wanted = variable.shape();
        if (options.contains("A")) {
            wanted = Shape.ASSOCIATIVE;
        } else if (options.contains("a")) {
            wanted = Shape.INDEXED;
        }
        if (variable.isArray() && wanted != variable.shape()) {
            shell.loseTrack(line, "an array is declared as another kind");
        } else {
            shell.variables()
                    .set(
                            name,
                            new Variable(wanted, variable.items(), variable.attributes())
                                    .with(Attribute.INTEGER, variable.has(Attribute.INTEGER) || options.contains("i")));
        }
    }

    private void setAttribute(String name, Attribute attribute, boolean isOn) {
        shell.variables().set(name, shell.variables().get(name).with(attribute, isOn));
    }

    Status unset(List<String> arguments) {
        boolean isOfFunctions = arguments.contains("-f");
        for (String name :
                arguments.stream().filter(word -> !word.matches("-[fv]")).toList()) {
            if (isOfFunctions
                    || (shell.state().functions.containsKey(name)
                            && shell.variables().get(name).items().isEmpty()
                            && !arguments.contains("-v"))) {
                shell.state().functions = new HashMap<>(shell.state().functions);
                shell.state().functions.remove(name);
            } else if (!name.matches(NAME) || shell.variables().isLocalElsewhere(shell.functionScope, name)) {
                return shell.loseTrack(line, "that use of unset is not followed");
            } else {
                boolean isLocal = shell.variables().isLocalElsewhere(0, name);
                boolean hidesExported = isLocal && shell.variables().get(name).has(Attribute.EXPORTED);
                shell.store(
                        line,
                        name,
                        hidesExported
                                ? Variable.exported(
                                        shell.unknowns.of(line, "a local variable with no value hides an exported one"))
                                : Variable.UNSET);
            }
        }
        return Status.SUCCESS;
    }

    /**
     * Interprets {@code read}. Only {@code -r} and {@code -a} are supported; with any other option the values are
     * unknown.
     */
    Status read(List<String> arguments, String input) {
        List<String> names = new ArrayList<>();
        StringBuilder options = new StringBuilder();
        for (int i = 0; i < arguments.size(); i++) {
            String word = arguments.get(i);
            if (word.startsWith("-")) {
                options.append(word.substring(1));
            } else {
                names.add(word);
            }
            if (word.matches("-\\w*[ptdnNui]")) {
                // This option takes the next word as its value.
                i++;
            }
        }
        if (!names.stream().allMatch(name -> name.matches(NAME))) {
            return Unknowns.isKnown(String.join("", names))
                            && !String.join("", names).contains("[")
                    ? Status.FAILURE
                    : shell.loseTrack(line, "which variables read sets is not known");
        }
        String text = input.split("\n", 2)[0];
        String separators = shell.separators();
        boolean isArray = options.indexOf("a") >= 0;
        if (!options.toString().matches("r?a?")
                || !Unknowns.isKnown(text + separators)
                || (text.contains("\\") && options.indexOf("r") < 0)) {
            String mark = Unknowns.isKnown(text)
                    ? shell.unknowns.of(line, "that use of read is not followed")
                    : shell.unknowns.derivedFrom(text);
            names.forEach(isArray ? name -> storeUnknownArray(name, mark) : name -> shell.assign(line, name, mark));
            return Status.unknown(mark);
        }
        List<String> values = Fields.split(List.of(new Fields.Part(text, Fields.Quoting.EXPANDED)), separators, null);
        if (!isArray) {
            for (int i = 0; i < names.size(); i++) {
                String value = i < values.size() ? values.get(i) : "";
                if (i == names.size() - 1 && values.size() > names.size()) {
                    value = restOf(text, values.subList(0, i), separators);
                }
                shell.assign(line, names.get(i), value);
            }
        } else if (!names.isEmpty()) {
            shell.store(line, names.get(0), shell.variables().get(names.get(0)).withList(values));
        }
        return Status.of(input.contains("\n"));
    }

    /** Returns what follows the first fields of a line and their separators, without trailing spaces. */
    private static String restOf(String text, List<String> fields, String separators) {
        String spaces = separators.replaceAll("[^ \t]", "");
        String rest = withoutLeading(text, spaces);
        for (String field : fields) {
            rest = withoutLeading(rest.substring(field.length()), spaces);
            if (separators.indexOf(rest.charAt(0)) >= 0) {
                rest = rest.substring(1);
            }
            rest = withoutLeading(rest, spaces);
        }
        int end = rest.length();
        while (end > 0 && spaces.indexOf(rest.charAt(end - 1)) >= 0) {
            end--;
        }
        return rest.substring(0, end);
    }

    private static String withoutLeading(String text, String letters) {
        return text.substring((int)
                text.chars().takeWhile(letter -> letters.indexOf(letter) >= 0).count());
    }
}
