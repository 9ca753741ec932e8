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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a few small programs print, since scripts work their settings out with them. Each result is empty for a call that is not understood. */
final class PrintingCommands {
    private static final int MAX_LIST_LENGTH = 100_000;
    private static final Pattern CONVERSION = Pattern.compile("%.?");
    private static final Pattern CUT = Pattern.compile("-d ?(.) -f ?([1-9])");
    private static final Pattern AWK = Pattern.compile("(?:-F ?([^\\w\\s\\\\]) )?\\{ ?print \\$([1-9]) ?}");

    private PrintingCommands() {}

    /** Only the escapes for a newline, a tab and a backslash are read. */
    static Optional<String> unescaped(String text) {
        return Optional.of(text)
                .filter(all -> !all.replaceAll("\\\\[nt\\\\]", "").contains("\\"))
                .map(String::translateEscapes);
    }

    static Optional<String> echo(List<String> arguments) {
        List<String> options =
                arguments.stream().takeWhile(word -> word.matches("-[neE]+")).toList();
        String letters = String.join("", options);
        String text = String.join(" ", arguments.subList(options.size(), arguments.size()));
        return (letters.lastIndexOf('e') > letters.lastIndexOf('E') ? unescaped(text) : Optional.of(text))
                .map(shown -> shown + (letters.contains("n") ? "" : "\n"));
    }

    /** With {@code %s} and {@code %d}. The format is used again while arguments are left. */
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

    /** Whether a known argument that is no number goes to a conversion that needs one. */
    static boolean printfMayFail(List<String> arguments) {
        List<String> conversions = arguments.isEmpty()
                ? List.of()
                : Text.found(
                        Pattern.compile("%[-+ #'\\d.]*+([a-zA-Z])"),
                        arguments.get(0).replace("%%", ""));
        return !conversions.isEmpty()
                && IntStream.range(1, arguments.size())
                        .anyMatch(i ->
                                !conversions.get((i - 1) % conversions.size()).matches("[sqbc]")
                                        && Unknowns.isKnown(arguments.get(i))
                                        && !arguments
                                                .get(i)
                                                .matches(
                                                        conversions
                                                                        .get((i - 1) % conversions.size())
                                                                        .matches("[efg]")
                                                                ? "-?\\d*(\\.\\d+)?"
                                                                : "(-?([1-9]\\d*|0[0-7]*))?"));
    }

    /** For a program with known arguments. {@code folder} is the current one, as an absolute path. */
    static Optional<String> outputOf(List<String> words, String input, String folder) {
        List<String> arguments = words.subList(1, words.size());
        String joined = String.join(" ", arguments);
        Optional<String> path = Optional.of(joined.replaceFirst("^-- ", ""))
                .filter(typed -> arguments.size() == (joined.startsWith("-- ") ? 2 : 1)
                        && typed.matches("[^-].*(?<!/)|\\w")
                        && !typed.contains("//"));
        Optional<String> line = Optional.of(input)
                .filter(text -> Unknowns.isKnown(text) && text.matches("[^\n]*\n"))
                .map(text -> text.substring(0, text.length() - 1));
        Optional<String> result = switch (words.get(0)) {
            case "seq" ->
                sequence(arguments).filter(numbers -> !numbers.isEmpty()).map(numbers -> String.join("\n", numbers));
            case "expr" ->
                Optional.of(joined)
                        .filter(text ->
                                arguments.size() > 1 && arguments.stream().noneMatch(word -> word.contains(" ")))
                        .flatMap(text -> calculated(text, " [-+*/%] "));
            case "bc" ->
                line.filter(text -> arguments.isEmpty()).flatMap(text -> calculated(text.strip(), " ?[-+*/%^] ?"));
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
            case "tr" ->
                line.filter(text -> arguments.size() == 2
                                && joined.matches("[ -~&&[^\\\\]] [ -~&&[^\\\\]]")
                                && !arguments.contains(""))
                        .map(text -> text.replace(joined.charAt(0), joined.charAt(2)));
            default -> Optional.empty();
        };
        return result.map(text -> text + "\n");
    }

    private static Optional<String> realPath(String folder, String typed) {
        try {
            return Optional.of(Path.of(folder).resolve(typed).toRealPath().toString());
        } catch (IOException | InvalidPathException absent) {
            return Optional.empty();
        }
    }

    /** Small positive numbers and the usual operators mean the same to expr, to bc and to a shell. */
    private static Optional<String> calculated(String expression, String operator) {
        String number = "(0|[1-9]\\d{0,5})";
        boolean isSmall = !expression.contains("^") || expression.matches("\\d ?\\^ ?1?\\d");
        return isSmall && expression.matches(number + "(" + operator + number + "){0,2}")
                ? Arithmetic.of(expression.replace("^", "**"), name -> "", (name, value) -> {}, marks -> marks)
                : Optional.empty();
    }

    private static Optional<String> cut(Matcher call, String line) {
        return call.matches()
                ? Optional.of(
                        line.contains(call.group(1))
                                ? field(line.split(Pattern.quote(call.group(1)), -1), call.group(2))
                                : line)
                : Optional.empty();
    }

    private static Optional<String> awk(Matcher call, String line) {
        return call.matches()
                ? Optional.of(field(
                        call.group(1) == null
                                ? line.strip().split("[ \t]+", -1)
                                : line.split(Pattern.quote(call.group(1)), -1),
                        call.group(2)))
                : Optional.empty();
    }

    private static String field(String[] fields, String number) {
        return Stream.of(fields).skip(Long.parseLong(number) - 1).findFirst().orElse("");
    }

    /** For {@code seq}'s arguments: the last; the first and the last; or the first, the step and the last. */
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
        return Optional.of(all).filter(list -> list.size() <= MAX_LIST_LENGTH);
    }
}
