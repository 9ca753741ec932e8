package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.toolkit.shell.internal.Invocation;
import dev.streamgauge.toolkit.shell.internal.Unknowns;
import dev.streamgauge.toolkit.shell.internal.syntax.ScriptException;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Resolves the arguments of a server or client in a script, so that they mean the same without the script, which is
 * never run. It adjusts relative paths, refuses unknown values, and finds the files that the script would write.
 */
final class ScriptArguments {
    private static final Pattern TAKES_A_PATH =
            Pattern.compile("--.*(path|file|dir|config|template|options|model|tokenizer|dataset)");
    private static final Pattern FILE_NAME =
            Pattern.compile("(?s)[^{\\[]*\\.(jsonl?|ya?ml|txt|csv|jinja2?|parquet|gguf|gz)");

    private final Invocation call;
    private final Unknowns unknowns;

    ScriptArguments(Invocation call, Unknowns unknowns) {
        this.call = call;
        this.unknowns = unknowns;
    }

    /**
     * Returns the arguments without the incidental flags whose values are unknown. Any other unknown value is an error.
     */
    List<String> known(Arguments typed, List<String> incidental) {
        Arguments arguments = new Arguments(typed.words());
        incidental.stream()
                .filter(flag -> !Unknowns.isKnown(arguments.value(flag).orElse("")))
                .forEach(arguments::remove);
        List<String> words = arguments.words();
        for (int i = 0; i < words.size(); i++) {
            String flag = flagOf(words, i);
            if (!incidental.contains(flag) && Unknowns.isKnown(words.get(i))) {
                String value = valueOf(words.get(i));
                words.set(
                        i,
                        words.get(i).substring(0, words.get(i).length() - value.length())
                                + located(flag, value, i == 0));
            }
            if (!Unknowns.isKnown(words.get(i))) {
                throw unknowns.error(
                        call.line(),
                        flag.isEmpty() || !Unknowns.isKnown(flag) ? "a word of this command" : "the word after " + flag,
                        words.get(i));
            }
        }
        return words;
    }

    /**
     * Resolves a value that looks like a relative path against the folder that the script has entered with {@code cd}.
     */
    private String located(String flag, String value, boolean isFirst) {
        if (call.folder().isEmpty() || value.isEmpty() || value.startsWith("/")) {
            return value;
        }
        boolean takesPath = TAKES_A_PATH.matcher(flag).matches();
        boolean mayBePath = takesPath
                || (flag.isEmpty() && (isFirst ? value.contains("/") : !value.matches("serve|[\\w.]*\\.\\w*server")));
        String path = call.located(value);
        boolean isPath = value.matches("(?s)\\.\\.?/.*")
                || (takesPath && FILE_NAME.matcher(value).matches())
                || (mayBePath && Unknowns.isKnown(path) && new File(path).exists());
        return isPath ? path : value;
    }

    /**
     * Returns the text of each file that these arguments name and that the script writes or changes, by the flag that
     * names the file.
     */
    Map<String, String> writtenFiles(Arguments typed, List<String> incidental) {
        Map<String, String> files = new LinkedHashMap<>();
        List<String> words = typed.words();
        for (int i = 0; i < words.size(); i++) {
            String flag = flagOf(words, i);
            String value = valueOf(words.get(i));
            if (!flag.isEmpty()
                    && !incidental.contains(flag)
                    && (TAKES_A_PATH.matcher(flag).matches()
                            || FILE_NAME.matcher(value).matches())
                    && !value.isEmpty()) {
                Optional<String> text = call.textOf(value);
                if (text.isEmpty()
                        && (call.container() != null || flag.matches(".*(config|options)"))
                        && call.writesFileNamed(value)) {
                    throw writtenByScript(flag);
                }
                text.ifPresent(held -> files.put(flag, held));
            }
        }
        return files;
    }

    ScriptException writtenByScript(String namedBy) {
        return new ScriptException(
                call.line(),
                "the script writes or changes the file that " + namedBy
                        + " names, and a script is never run. Make that file beforehand, and remove the lines that write it");
    }

    /** Returns the flag that this word is or follows, or an empty string if there is none. */
    private static String flagOf(List<String> words, int index) {
        String own = Arguments.flagOf(words.get(index));
        return !own.isEmpty() || index == 0 || words.get(index - 1).contains("=")
                ? own
                : Arguments.flagOf(words.get(index - 1));
    }

    /** Returns the value in this word, which is empty for a flag whose value is the next word. */
    private static String valueOf(String word) {
        return Arguments.flagOf(word).isEmpty() ? word : word.replaceFirst("^[^=]*=?", "");
    }
}
