package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Computes the output of a few small commands that scripts use to derive their settings, such as {@code echo},
 * {@code seq} and {@code basename}. Each method returns empty for a call that it does not support.
 */
final class PrintingCommands {
    private static final int MAX_LIST_LENGTH = 100_000;
    private static final Pattern CONVERSION = Pattern.compile("%.?");
    private static final Pattern CUT = Pattern.compile("-d ?(.) -f ?([1-9])");
    private static final Pattern AWK = Pattern.compile("(?:-F ?([^\\w\\s\\\\]) )?\\{ ?print \\$([1-9]) ?}");

    private PrintingCommands() {}

    /** Replaces backslash escapes. Only those for a newline, a tab and a backslash are supported. */
    static Optional<String> unescaped(String text) {
        boolean hasOtherEscapes = text.replaceAll("\\\\[nt\\\\]", "").contains("\\");
        return hasOtherEscapes ? Optional.empty() : Optional.of(text.translateEscapes());
    }

    static Optional<String> echo(List<String> arguments) {
        List<String> options =
                arguments.stream().takeWhile(word -> word.matches("-[neE]+")).toList();
        String letters = String.join("", options);
        String text = String.join(" ", arguments.subList(options.size(), arguments.size()));
        return (letters.lastIndexOf('e') > letters.lastIndexOf('E') ? unescaped(text) : Optional.of(text))
                .map(shown -> shown + (letters.contains("n") ? "" : "\n"));
    }

    /**
     * Returns the output of {@code printf}, with {@code %s} and {@code %d} only. The format is used again while
     * arguments are left.
     */
    static Optional<String> printf(List<String> arguments) {
        String format = arguments.isEmpty() ? "-" : unescaped(arguments.get(0)).orElse("-");
        if (format.startsWith("-")
                || format.replaceAll("%[sd%]", "").contains("%")
                || (long) format.length() * arguments.size() > MAX_LIST_LENGTH * 10L) {
            return Optional.empty();
        }
        Deque<String> left = new ArrayDeque<>(arguments.subList(1, arguments.size()));
        StringBuilder text = new StringBuilder();
        for (int before = -1; before < 0 || (!left.isEmpty() && left.size() < before); ) {
            before = left.size();
            Matcher conversion = CONVERSION.matcher(format);
            while (conversion.find()) {
                String value = conversion.group().equals("%%") ? "%" : Objects.toString(left.poll(), "");
                if (conversion.group().equals("%d") && !value.matches("0|-?[1-9]\\d{0,17}")) {
                    return Optional.empty();
                }
                conversion.appendReplacement(text, Matcher.quoteReplacement(value));
            }
            conversion.appendTail(text);
        }
        return Optional.of(text.toString());
    }

    /** Returns whether a known argument that is not a number goes to a conversion that needs a number. */
    static boolean printfMayFail(List<String> arguments) {
        if (arguments.isEmpty()) {
            return false;
        }
        List<String> conversions = Text.found(
                Pattern.compile("%[-+ #'\\d.]*+([a-zA-Z])"), arguments.get(0).replace("%%", ""));
        if (conversions.isEmpty()) {
            return false;
        }
        for (int i = 1; i < arguments.size(); i++) {
            String conversion = conversions.get((i - 1) % conversions.size());
            String argument = arguments.get(i);
            String number = conversion.matches("[efg]") ? "-?\\d*(\\.\\d+)?" : "(-?([1-9]\\d*|0[0-7]*))?";
            if (!conversion.matches("[sqbc]") && Unknowns.isKnown(argument) && !argument.matches(number)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Returns the output of a program whose arguments are known. {@code folder} is the absolute path of the current
     * folder.
     */
    static Optional<String> outputOf(List<String> words, String input, String folder) {
        List<String> arguments = words.subList(1, words.size());
        String joined = String.join(" ", arguments);
        Optional<String> path = onlyPath(arguments);
        boolean isOneLine = Unknowns.isKnown(input) && input.matches("[^\n]*\n");
        Optional<String> line = isOneLine ? Optional.of(input.substring(0, input.length() - 1)) : Optional.empty();
        Optional<String> result = switch (words.get(0)) {
            case "seq" ->
                sequence(arguments).filter(numbers -> !numbers.isEmpty()).map(numbers -> String.join("\n", numbers));
            case "expr" ->
                arguments.size() > 1 && arguments.stream().noneMatch(word -> word.contains(" "))
                        ? calculated(joined, " [-+*/%] ")
                        : Optional.empty();
            case "bc" ->
                arguments.isEmpty() ? line.flatMap(text -> calculated(text.strip(), " ?[-+*/%^] ?")) : Optional.empty();
            case "basename" -> path.map(typed -> typed.replaceFirst(".*/", ""));
            case "dirname" ->
                path.map(typed -> typed.contains("/") ? typed.replaceFirst("(?<=.)/[^/]*$|(?<=^/)[^/]*$", "") : ".");
            case "realpath" -> path.flatMap(typed -> realPath(folder, typed));
            case "readlink" ->
                arguments.size() == 2 && arguments.get(0).equals("-f")
                        ? realPath(folder, arguments.get(1))
                        : Optional.empty();
            case "cut" -> line.flatMap(text -> cut(CUT.matcher(joined), text));
            case "awk" -> line.flatMap(text -> awk(AWK.matcher(joined), text));
            case "tr" -> line.flatMap(text -> tr(arguments, text));
            default -> Optional.empty();
        };
        return result.map(text -> text + "\n");
    }

    /** Returns the path that is a command's only argument, unless it has a doubled or trailing slash. */
    private static Optional<String> onlyPath(List<String> arguments) {
        String joined = String.join(" ", arguments);
        String path = joined.replaceFirst("^-- ", "");
        boolean isOnlyArgument = arguments.size() == (joined.startsWith("-- ") ? 2 : 1);
        boolean isPlain = path.matches("[^-].*(?<!/)|\\w") && !path.contains("//");
        return isOnlyArgument && isPlain ? Optional.of(path) : Optional.empty();
    }

    private static Optional<String> realPath(String folder, String typed) {
        try {
            return Optional.of(Path.of(folder).resolve(typed).toRealPath().toString());
        } catch (IOException | InvalidPathException absent) {
            return Optional.empty();
        }
    }

    /**
     * Evaluates an expression of small positive numbers and common operators, which means the same to expr, bc and a
     * shell.
     */
    private static Optional<String> calculated(String expression, String operator) {
        String number = "(0|[1-9]\\d{0,5})";
        boolean isSmall = !expression.contains("^") || expression.matches("\\d ?\\^ ?1?\\d");
        return isSmall && expression.matches(number + "(" + operator + number + "){0,2}")
                ? Arithmetic.of(expression.replace("^", "**"), name -> "", (name, value) -> {}, marks -> marks)
                : Optional.empty();
    }

    private static Optional<String> cut(Matcher call, String line) {
        if (!call.matches()) {
            return Optional.empty();
        }
        String delimiter = call.group(1);
        return Optional.of(
                line.contains(delimiter) ? field(line.split(Pattern.quote(delimiter), -1), call.group(2)) : line);
    }

    private static Optional<String> awk(Matcher call, String line) {
        if (!call.matches()) {
            return Optional.empty();
        }
        String[] fields =
                call.group(1) == null ? line.strip().split("[ \t]+", -1) : line.split(Pattern.quote(call.group(1)), -1);
        return Optional.of(field(fields, call.group(2)));
    }

    private static Optional<String> tr(List<String> arguments, String line) {
        String joined = String.join(" ", arguments);
        if (arguments.size() != 2 || arguments.contains("") || !joined.matches("[ -~&&[^\\\\]] [ -~&&[^\\\\]]")) {
            return Optional.empty();
        }
        return Optional.of(line.replace(joined.charAt(0), joined.charAt(2)));
    }

    private static String field(String[] fields, String number) {
        int index = Integer.parseInt(number) - 1;
        return index < fields.length ? fields[index] : "";
    }

    /** Returns the numbers of {@code seq}, whose arguments are LAST, FIRST LAST, or FIRST STEP LAST. */
    private static Optional<List<String>> sequence(List<String> arguments) {
        if (arguments.isEmpty()
                || arguments.size() > 3
                || !arguments.stream().allMatch(word -> word.matches("-?\\d{1,18}(\\.\\d{1,9})?"))) {
            return Optional.empty();
        }
        List<BigDecimal> numbers = arguments.stream().map(BigDecimal::new).toList();
        BigDecimal step = numbers.size() == 3 ? numbers.get(1) : BigDecimal.ONE;
        BigDecimal first =
                (numbers.size() == 1 ? BigDecimal.ONE : numbers.get(0)).add(BigDecimal.valueOf(0, step.scale()));
        BigDecimal last = numbers.get(numbers.size() - 1);
        List<String> all = Stream.iterate(first, number -> number.compareTo(last) * step.signum() <= 0, step::add)
                .limit(MAX_LIST_LENGTH + 1)
                .map(BigDecimal::toPlainString)
                .toList();
        return all.size() <= MAX_LIST_LENGTH ? Optional.of(all) : Optional.empty();
    }
}
