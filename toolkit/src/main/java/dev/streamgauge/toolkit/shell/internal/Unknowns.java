package dev.streamgauge.toolkit.shell.internal;

import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps track of the values that only running a script would give. Each is represented in strings by a mark, which is a
 * numbered placeholder, so that it can be joined, copied and passed on like other text. An unknown value is an error
 * only where a server or a client needs it. This class records each value's cause, such as the machine or a server's
 * readiness, and writes the error that says how to supply the value.
 */
public final class Unknowns {
    /** Unicode reserves these two characters for a program's internal use. They enclose the number of a mark. */
    private static final char OPEN = '\ufdd0';

    private static final char CLOSE = '\ufdd1';
    static final Pattern MARK = Pattern.compile(OPEN + "(\\d+)" + CLOSE);

    private final List<Unknown> all = new ArrayList<>();
    private final Map<Unknown, Integer> numbers = new HashMap<>();

    enum Source {
        /**
         * The value is of a variable that nothing sets. A test takes it as empty, as a shell does, but a command most
         * likely needs it.
         */
        UNSET,
        /** The value is one word that differs from run to run, such as the time or a random number. */
        CHANGING,
        /** The value depends on whether a server is ready or is still alive. */
        READINESS,
        /** The value depends on whether a step such as an install or a {@code cd} has worked. */
        SETUP_STEP,
        /**
         * The value depends on the machine in another way: on a program's output or status, a file, or an inherited
         * variable.
         */
        MACHINE,
        /** Bash would compute the value in a way that is not modelled. */
        OTHER
    }

    /**
     * Describes one unknown value.
     *
     * @param line 0 if it belongs to no line
     * @param variable the name by which the user can supply it; empty if it has none
     * @param isSplit whether it was split into fields, and so stands for any number of words
     * @param serial tells apart the values of one line, as in a loop
     */
    private record Unknown(int line, String cause, String variable, Source source, boolean isSplit, int serial) {
        Unknown from(Source other) {
            return new Unknown(line, cause, variable, other, false, serial);
        }
    }

    static String withoutMarks(String text) {
        return text.replace(OPEN, '\ufffd').replace(CLOSE, '\ufffd');
    }

    public static boolean isKnown(String text) {
        return text.indexOf(OPEN) < 0;
    }

    public static boolean isWhollyUnknown(String text) {
        return !isKnown(text) && knownPartOf(text).isEmpty();
    }

    public static String knownPartOf(String text) {
        return isKnown(text) ? text : MARK.matcher(text).replaceAll("");
    }

    /**
     * Returns the mark of a new unknown value. {@code cause} is a clause for error messages, such as "it is a command's
     * output".
     */
    String of(int line, String cause) {
        return of(line, cause, Source.OTHER);
    }

    String of(int line, String cause, Source source) {
        return mark(new Unknown(line, cause, "", source, false, all.size() + 1));
    }

    String unset(int line, String name) {
        String cause = "$" + name
                + (name.matches("\\d+") ? " is an argument of the script" : " is not set earlier in this file");
        return mark(new Unknown(line, cause, name, Source.UNSET, false, 0));
    }

    /**
     * Returns the mark for an inherited variable. Its value is hidden, because a script could otherwise put any secret
     * of this process into a command.
     */
    String inherited(String name) {
        return mark(new Unknown(
                0,
                name + " is set in your environment, and a script is given only the variables of --env",
                name,
                Source.MACHINE,
                false,
                0));
    }

    /**
     * Returns the mark for a value that differs between two paths through a script, of which {@code condition} picks
     * one.
     */
    String dependingOn(int line, String condition) {
        return mark(new Unknown(
                line, "it rests on a condition that cannot be known", "", sourceOfResult(condition), false, 0));
    }

    /** Returns the mark for a value that is computed from a text with an unknown part. */
    String derivedFrom(String text) {
        return mark(first(text).from(sourceOfResult(text)));
    }

    /** Does the same as {@link #derivedFrom} for arithmetic, whose result is one word. */
    String numberFrom(String text) {
        return changesEveryRun(text) ? mark(first(text)) : derivedFrom(text);
    }

    private Source sourceOfResult(String text) {
        if (isFrom(text, Source.READINESS)) {
            return Source.READINESS;
        }
        if (isFrom(text, Source.SETUP_STEP)) {
            return Source.SETUP_STEP;
        }
        boolean isMachine =
                in(text).allMatch(unknown -> unknown.source == Source.MACHINE || unknown.source == Source.CHANGING);
        return isMachine ? Source.MACHINE : Source.OTHER;
    }

    /** Returns whether a text is unknown because of the machine, and not because of something that is not modelled. */
    boolean dependsOnMachine(String text) {
        return sourceOfResult(text) != Source.OTHER;
    }

    boolean isFrom(String text, Source source) {
        return in(text).anyMatch(unknown -> unknown.source == source);
    }

    /** Returns whether a text has unknown parts, and all of them are times, random numbers or the like. */
    public boolean changesEveryRun(String text) {
        return !isKnown(text) && in(text).allMatch(unknown -> unknown.source == Source.CHANGING);
    }

    /** Returns the text after field splitting, which may turn an unknown part into any number of words. */
    String split(String text) {
        return replaceMarks(
                text,
                unknown -> new Unknown(
                        unknown.line,
                        unknown.cause,
                        unknown.variable,
                        unknown.source,
                        unknown.source != Source.CHANGING,
                        unknown.serial));
    }

    boolean isSplit(String text) {
        return in(text).anyMatch(Unknown::isSplit);
    }

    /** Returns the value with its unknown parts attributed to the variable that now holds it, for error messages. */
    String heldBy(String name, String value) {
        return replaceMarks(
                value,
                unknown -> new Unknown(
                        unknown.line,
                        unknown.cause,
                        unknown.variable.isEmpty() ? name : unknown.variable,
                        unknown.source,
                        unknown.isSplit,
                        unknown.serial));
    }

    /** Returns the text as a test sees it, with the variables that nothing sets as empty. */
    public String withUnsetAsEmpty(String text) {
        return isKnown(text)
                ? text
                : MARK.matcher(text).replaceAll(match -> at(match).source == Source.UNSET ? "" : match.group());
    }

    /**
     * Returns an error that says why {@code what}, at this line, cannot be known. {@code text} holds the mark that
     * gives the cause.
     */
    public ScriptException error(int line, String what, String text) {
        return error(line, what, text, "Write it out, or remove what it rests on");
    }

    /** Returns the same error, with {@code defaultFix} as the advice if no variable can supply the value. */
    ScriptException error(int line, String what, String text, String defaultFix) {
        Unknown unknown = first(text);
        String fix = unknown.variable.isEmpty()
                ? defaultFix
                : "Give it with --env " + unknown.variable + "=VALUE, or write it out";
        String place = unknown.line == line || unknown.line == 0 ? "" : " (line " + unknown.line + ")";
        return new ScriptException(
                line,
                what + " cannot be known without running the script, because " + unknown.cause + place + ". " + fix,
                !unknown.variable.isEmpty());
    }

    private String replaceMarks(String text, UnaryOperator<Unknown> change) {
        return isKnown(text) ? text : MARK.matcher(text).replaceAll(match -> mark(change.apply(at(match))));
    }

    private Unknown first(String text) {
        return in(text).findFirst().orElse(new Unknown(0, "it needs a shell", "", Source.OTHER, false, 0));
    }

    private Stream<Unknown> in(String text) {
        return isKnown(text) ? Stream.of() : MARK.matcher(text).results().map(this::at);
    }

    private Unknown at(MatchResult mark) {
        return all.get(Integer.parseInt(mark.group(1)));
    }

    private String mark(Unknown unknown) {
        if (numbers.putIfAbsent(unknown, all.size()) == null) {
            all.add(unknown);
        }
        return OPEN + String.valueOf(numbers.get(unknown)) + CLOSE;
    }
}
