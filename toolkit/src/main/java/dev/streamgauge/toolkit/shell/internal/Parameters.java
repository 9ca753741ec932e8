package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.toolkit.shell.internal.Fields.Part;
import dev.streamgauge.toolkit.shell.internal.Fields.Quoting;
import dev.streamgauge.toolkit.shell.internal.syntax.Glob;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import dev.streamgauge.toolkit.shell.internal.syntax.WordScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Implements bash's parameter expansion, which is {@code $name} and the forms of {@code ${...}}, for {@link Expander}.
 */
final class Parameters {
    private static final Pattern BRACED = Pattern.compile(
            "(?s)([#!](?=[\\w@]))?([A-Za-z_]\\w*+|\\d{1,6}+|[@*#?$!])(?:\\[([^]]*+)])?(:?[-=+?]|##?|%%?|//?|,,|\\^\\^|:|)(.*)");
    private static final Pattern CHANGING = Pattern.compile("S?RANDOM|SECONDS|EPOCH(SECONDS|REALTIME)|BASHPID|!");
    private static final Pattern SET_BY_THE_SHELL = Pattern.compile(
            "_|PIPESTATUS|BASH.*|E?UID|PPID|GROUPS|OLDPWD|DIRSTACK|LINENO|FUNCNAME|REPLY|MAPFILE|SHLVL|SHELL(OPTS)?|TERM|HOST(NAME|TYPE)|(OS|MACH)TYPE");
    private static final Pattern SET_BY_THE_ENVIRONMENT = Pattern.compile("USER|SLURM_.*|VIRTUAL_ENV|CONDA_PREFIX");
    private static final int MAX_MATCHED_LENGTH = 1000;

    private final Shell shell;
    private final Words words;
    private final int line;

    /** Expands the words that stand inside an expansion. */
    interface Words {
        List<Part> parts(String word, boolean isQuoted);

        String arithmetic(String expression);
    }

    Parameters(Shell shell, Words words, int line) {
        this.shell = shell;
        this.words = words;
        this.line = line;
    }

    /** Expands one parameter. {@code inside} is a name, or the text between the braces. */
    List<Part> expand(String inside, boolean isQuoted) {
        Quoting quoting = isQuoted ? Quoting.QUOTED : Quoting.EXPANDED;
        Matcher form = BRACED.matcher(inside);
        if (shell.state().lostTrackMark != null
                || !form.matches()
                || (form.group(4).isEmpty() && !form.group(5).isEmpty())) {
            return List.of(
                    new Part(Objects.requireNonNullElseGet(shell.state().lostTrackMark, this::unsupported), quoting));
        }
        String prefix = Objects.toString(form.group(1), "");
        String name = form.group(2);
        String subscript = name.matches("[@*]") ? name : Objects.toString(form.group(3), "");
        String operator = form.group(4);
        String operand = form.group(5);
        boolean isList = subscript.matches("[@*]");
        List<String> values = isList
                ? list(name, prefix.equals("!"))
                : Stream.ofNullable(single(name, subscript, prefix.equals("!"))).toList();
        String all = shell.unknowns.withUnsetAsEmpty(String.join(" ", values));
        boolean isMissing = values.isEmpty() || (operator.startsWith(":") && all.isEmpty());
        if (operator.matches(":?\\+") && !Unknowns.isKnown(all)) {
            return List.of(new Part(shell.unknowns.derivedFrom(all), quoting));
        } else if (operator.matches(":?-") ? isMissing : operator.matches(":?\\+") && !isMissing) {
            return words.parts(operand, isQuoted).stream()
                    .map(part -> part.quoting() == Quoting.TYPED ? new Part(part.text(), Quoting.EXPANDED) : part)
                    .toList();
        } else if (operator.matches(":?\\+")) {
            return isList && isQuoted && subscript.equals("@") ? List.of(new Part("", Quoting.NO_ITEMS)) : List.of();
        } else if (operator.matches(":?=") && isMissing) {
            return List.of(
                    new Part(assigned(prefix + name + (subscript.isEmpty() ? "" : "[]"), operand, isQuoted), quoting));
        } else if (operator.matches(":?\\?") && isMissing) {
            throw unsetError(name);
        } else if (values.isEmpty() && !isList) {
            values = List.of(missing(name));
        }
        if (prefix.equals("#")) {
            return List.of(new Part(operator.isEmpty() ? length(values, isList) : unsupported(), quoting));
        }
        List<String> results = isList && operator.equals(":")
                ? slice(name, values, operand)
                : values.stream()
                        .map(value -> applyOperator(value, operator, operand))
                        .toList();
        return isList ? ofList(results, subscript.equals("*"), quoting) : List.of(new Part(results.get(0), quoting));
    }

    /** Returns an array's key: the subscript's text if the array is associative, and otherwise an index from 0. */
    String key(Variable array, String subscript) {
        if (array.shape() == Variable.Shape.ASSOCIATIVE) {
            return Fields.joined(words.parts(subscript, false));
        }
        String index = words.arithmetic(subscript);
        if (!index.startsWith("-")) {
            return index;
        }
        long fromStart = Long.parseLong(index)
                + array.items().keySet().stream()
                        .mapToLong(Long::parseLong)
                        .max()
                        .orElse(-1)
                + 1;
        return fromStart < 0 || !array.isArray() || shell.hasUnknownLength(array)
                ? unsupported()
                : Long.toString(fromStart);
    }

    private List<String> list(String name, boolean wantsKeys) {
        Variable array = shell.variables().get(name.equals("*") ? Variables.ARGUMENTS : name);
        shell.limits.spend(line, array.items().size());
        if (SET_BY_THE_SHELL.matcher(name).matches() || (wantsKeys && shell.hasUnknownLength(array))) {
            return List.of(shell.unknowns.split(unknown("the items of " + name + " are known only while it runs")));
        }
        return wantsKeys ? array.keys() : array.values();
    }

    private @Nullable String single(String name, String subscript, boolean isIndirect) {
        String value = subscript.isEmpty() || name.equals("BASH_SOURCE") ? plain(name) : item(name, subscript);
        if (name.equals("BASH_SOURCE") && !subscript.matches("0?")) {
            return unsupported();
        } else if (!isIndirect) {
            return value;
        } else if (value != null && !Unknowns.isKnown(value)) {
            return shell.unknowns.derivedFrom(value);
        }
        return value != null && value.matches("[A-Za-z_]\\w*|[1-9]") ? plain(value) : unsupported();
    }

    private @Nullable String plain(String name) {
        Variable variable = shell.variables().get(name);
        if (name.matches("0*[1-9]\\d*")) {
            return itemAt(shell.variables().get(Variables.ARGUMENTS), Integer.toString(Integer.parseInt(name) - 1));
        } else if (CHANGING.matcher(name).matches()) {
            return shell.unknowns.of(line, "$" + name + " differs from run to run", Unknowns.Source.CHANGING);
        }
        return switch (name) {
            case "0" -> shell.file.toString();
            case "BASH_SOURCE" -> shell.currentFile;
            case "PWD" -> shell.absoluteFolder();
            case "?" -> shell.state().status.code();
            case "#" -> length(list(Variables.ARGUMENTS, false), true);
            case "$" -> shell.unknowns.of(line, "$$ differs from run to run", Unknowns.Source.CHANGING);
            default -> {
                boolean isSetElsewhere = variable.shape() == Variable.Shape.NEVER_SET
                        && (SET_BY_THE_SHELL.matcher(name).matches()
                                || SET_BY_THE_ENVIRONMENT.matcher(name).matches());
                yield isSetElsewhere
                        ? shell.unknowns.heldBy(
                                name,
                                shell.unknowns.of(
                                        line, "$" + name + " is set only while it runs", Unknowns.Source.MACHINE))
                        : variable.value();
            }
        };
    }

    private @Nullable String item(String name, String subscript) {
        String key = key(shell.variables().get(name), subscript);
        if (!Unknowns.isKnown(key)) {
            return shell.unknowns.derivedFrom(key);
        }
        return SET_BY_THE_SHELL.matcher(name).matches()
                ? shell.unknowns.of(line, "$" + name + " is set only while it runs", Unknowns.Source.MACHINE)
                : itemAt(shell.variables().get(name), key);
    }

    /**
     * Returns an array's item. The item is unknown if it comes after an unknown value that may be any number of items.
     */
    private @Nullable String itemAt(Variable array, String key) {
        shell.limits.spend(line, array.items().size());
        return array.items().entrySet().stream()
                .filter(item -> shell.unknowns.isSplit(item.getValue())
                        && (array.shape() == Variable.Shape.ASSOCIATIVE
                                || Long.parseLong(item.getKey()) <= Long.parseLong(key)))
                .map(item -> shell.unknowns.derivedFrom(item.getValue()))
                .findFirst()
                .orElse(array.items().get(key));
    }

    private String missing(String name) {
        if (shell.has(State.Option.NOUNSET)) {
            throw unsetError(name);
        }
        boolean isDeliberate = name.matches("\\d+")
                ? shell.functionScope > 0
                : shell.assigns(name) || shell.variables().get(name).shape() != Variable.Shape.NEVER_SET;
        return isDeliberate ? "" : shell.unknowns.unset(line, name);
    }

    private ScriptException unsetError(String name) {
        return new ScriptException(
                line,
                "the script would stop here, because $" + name + " is not set. Give it with --env " + name + "=VALUE",
                true);
    }

    private String assigned(String name, String operand, boolean isQuoted) {
        if (!name.matches("[A-Za-z_]\\w*")) {
            return shell.loseTrack(line, "that form of ${...} is not read").code();
        }
        shell.assign(line, name, Fields.joined(words.parts(operand, isQuoted)));
        return Objects.toString(shell.variables().get(name).value(), "");
    }

    private String length(List<String> values, boolean isList) {
        String all = String.join("", values);
        if (isList ? shell.unknowns.isSplit(all) : !Unknowns.isKnown(all)) {
            return shell.unknowns.derivedFrom(all);
        }
        if (isList) {
            return Integer.toString(values.size());
        }
        return isAscii(all) ? Integer.toString(all.length()) : unsupported();
    }

    private List<Part> ofList(List<String> items, boolean isStar, Quoting quoting) {
        String separators = shell.separators();
        if (!Unknowns.isKnown(separators)
                || (quoting == Quoting.EXPANDED
                        && !separators.isBlank()
                        && items.stream().anyMatch(item -> !item.matches("[\\w.]+")))) {
            return List.of(new Part(unsupported(), quoting));
        }
        String delimiter = isStar ? separators.substring(0, Math.min(1, separators.length())) : " ";
        if (isStar && quoting == Quoting.QUOTED) {
            return List.of(new Part(String.join(delimiter, items), quoting));
        }
        List<Part> parts = new ArrayList<>();
        items.forEach(
                item -> parts.addAll(List.of(new Part(delimiter, Quoting.BETWEEN_ITEMS), new Part(item, quoting))));
        return parts.isEmpty() ? List.of(new Part("", Quoting.NO_ITEMS)) : parts.subList(1, parts.size());
    }

    private List<String> slice(String name, List<String> values, String operand) {
        boolean isArguments = name.matches("[@*]");
        String range = Fields.joined(words.parts(operand, false));
        if (!isRange(range)
                || shell.unknowns.isSplit(String.join("", values))
                || (isArguments
                        ? range.startsWith("0")
                        : !isDense(shell.variables().get(name)))) {
            return List.of(shell.unknowns.split(unsupported()));
        }
        String[] numbers = range.split(":", 2);
        return values.stream()
                .skip(Long.parseLong(numbers[0]) - (isArguments ? 1 : 0))
                .limit(numbers.length > 1 ? Long.parseLong(numbers[1]) : values.size())
                .toList();
    }

    private static boolean isDense(Variable array) {
        return array.shape() == Variable.Shape.INDEXED
                && IntStream.range(0, array.items().size())
                        .allMatch(i -> array.items().containsKey("" + i));
    }

    private static boolean isRange(String text) {
        return text.matches("(0|[1-9]\\d{0,5})(:(0|[1-9]\\d{0,5}))?");
    }

    /** Returns whether the text is ASCII. How a shell treats other characters depends on its locale. */
    private static boolean isAscii(String text) {
        return text.chars().allMatch(letter -> letter < 0x80);
    }

    private String applyOperator(String value, String operator, String operand) {
        if (operator.matches("|:?[-=?]")) {
            return value;
        } else if (!Unknowns.isKnown(value)) {
            return shell.unknowns.derivedFrom(value);
        } else if (value.length() > MAX_MATCHED_LENGTH || !isAscii(value)) {
            return unsupported();
        }
        return switch (operator) {
            case ",," -> operand.isEmpty() ? value.toLowerCase(Locale.ROOT) : unsupported();
            case "^^" -> operand.isEmpty() ? value.toUpperCase(Locale.ROOT) : unsupported();
            case ":" -> substring(value, Fields.joined(words.parts(operand, false)));
            case "/", "//" -> replaced(value, operand, operator.length() == 2);
            default -> matching(operand, value, pattern -> trimmed(value, pattern, operator));
        };
    }

    private String substring(String value, String range) {
        if (!isRange(range)) {
            return Unknowns.isKnown(range) ? unsupported() : shell.unknowns.derivedFrom(range);
        }
        String[] numbers = range.split(":", 2);
        int from = Math.min(value.length(), Integer.parseInt(numbers[0]));
        return value.substring(
                from,
                numbers.length == 1 ? value.length() : Math.min(value.length(), from + Integer.parseInt(numbers[1])));
    }

    private String matching(String typed, String value, Function<Glob, String> result) {
        String pattern = Fields.pattern(words.parts(typed, false));
        if (!Unknowns.isKnown(pattern)) {
            return shell.unknowns.derivedFrom(pattern);
        }
        shell.limits.spend(line, (long) value.length() * value.length() * pattern.length() / 100);
        return Glob.of(pattern).map(result).orElseGet(this::unsupported);
    }

    private static String trimmed(String value, Glob pattern, String operator) {
        boolean fromStart = operator.startsWith("#");
        for (int i = 0; i <= value.length(); i++) {
            int removed = operator.length() == 2 ? value.length() - i : i;
            int cut = fromStart ? removed : value.length() - removed;
            if (pattern.matches(fromStart ? value.substring(0, cut) : value.substring(cut))) {
                return fromStart ? value.substring(cut) : value.substring(0, cut);
            }
        }
        return value;
    }

    private String replaced(String value, String operand, boolean isEverywhere) {
        WordScanner scanner = new WordScanner(operand, position -> line);
        int slash = 0;
        while (slash < operand.length() && operand.charAt(slash) != '/') {
            slash = scanner.endOfPiece(slash, 0);
        }
        String replacement =
                Fields.joined(words.parts(operand.substring(Math.min(operand.length(), slash + 1)), false));
        String searched = Fields.pattern(words.parts(operand.substring(0, slash), false));
        // What & and a backslash mean in the replacement depends on the version of bash.
        if (searched.matches("(?s)|[#%].*|.*\\*.*") || !replacement.matches("[^&\\\\]{0," + MAX_MATCHED_LENGTH + "}")) {
            return unsupported();
        }
        return matching(
                operand.substring(0, slash),
                value,
                pattern -> replaced(value, pattern, searched.length(), replacement, isEverywhere));
    }

    /**
     * Replaces the matches of a pattern that has no star. All its matches have one length, which is at most
     * {@code maxLength}.
     */
    private static String replaced(
            String value, Glob pattern, int maxLength, String replacement, boolean isEverywhere) {
        StringBuilder result = new StringBuilder();
        for (int at = 0; at < value.length(); ) {
            int from = at;
            OptionalInt end = IntStream.rangeClosed(at + 1, Math.min(value.length(), at + maxLength))
                    .filter(to -> pattern.matches(value.substring(from, to)))
                    .findFirst();
            result.append(end.isPresent() ? replacement : value.substring(at, at + 1));
            at = end.orElse(at + 1);
            if (end.isPresent() && !isEverywhere) {
                return result + value.substring(at);
            }
        }
        return result.toString();
    }

    private String unsupported() {
        return unknown("that form of ${...} is not read");
    }

    private String unknown(String cause) {
        return shell.unknowns.of(line, cause);
    }
}
