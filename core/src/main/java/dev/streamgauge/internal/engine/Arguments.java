package dev.streamgauge.internal.engine;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Reads and edits an engine's command-line arguments by flag. Flags are parsed as Python's argparse parses them:
 * {@code --a b} equals {@code --a=b}, and the last use of a flag wins.
 */
public final class Arguments {
    private final List<String> words;

    public Arguments(List<String> words) {
        this.words = new ArrayList<>(words);
    }

    /** Returns the mutable list of arguments. Changes to the list change this object. */
    public List<String> words() {
        return words;
    }

    /**
     * Returns the flag in an argument, or an empty string if the argument is a value. Underscores before the first dot
     * become dashes.
     */
    public static String flagOf(String word) {
        if (!word.matches("(?s)--?[a-zA-Z].*")) {
            return "";
        }
        String[] nameAndKey = word.split("=", 2)[0].split("\\.", 2);
        return nameAndKey[0].replace('_', '-') + (nameAndKey.length > 1 ? "." + nameAndKey[1] : "");
    }

    /** Rejects an argument that holds a flag, a space and a value, because no engine would read it as that flag. */
    public void requireSeparateValues() {
        for (int i = 0; i < words.size(); i++) {
            // A flag that passes arguments on to another program does take them as one word.
            boolean passedOn = i > 0 && words.get(i - 1).matches("--[\\w-]*(args|flags|options)");
            if (!passedOn && words.get(i).matches("(?s)--?[a-zA-Z][\\w.-]*\\s+\\S.*")) {
                String flag = words.get(i).split("\\s", 2)[0];
                String shown = Secrets.isSecretName(flag) ? flag + " " + Secrets.REDACTED : words.get(i);
                throw new IllegalArgumentException("the argument \"" + Text.oneLine(shown, 100)
                        + "\" is one word, so the engine would not see " + flag
                        + "; give the flag and its value as two arguments, or join them with =");
            }
        }
    }

    public boolean has(String... spellings) {
        return words.stream().map(Arguments::flagOf).anyMatch(List.of(spellings)::contains);
    }

    public Optional<String> value(String... spellings) {
        for (int i = words.size() - 1; i >= 0; i--) {
            if (List.of(spellings).contains(flagOf(words.get(i)))) {
                return valueAt(i);
            }
        }
        return Optional.empty();
    }

    public Optional<String> valueAt(int flagIndex) {
        if (words.get(flagIndex).contains("=")) {
            return Optional.of(words.get(flagIndex).split("=", 2)[1]);
        }
        return lengthAt(flagIndex) == 2 ? Optional.of(words.get(flagIndex + 1)) : Optional.empty();
    }

    /** Returns how many arguments the flag takes up: 2 if its value is the next argument, and otherwise 1. */
    public int lengthAt(int flagIndex) {
        boolean valueFollows =
                flagIndex + 1 < words.size() && flagOf(words.get(flagIndex + 1)).isEmpty();
        return valueFollows && !words.get(flagIndex).contains("=") ? 2 : 1;
    }

    /** Returns a flag's value as a size, such as a parallel degree. The default is 1. */
    public int size(String... spellings) {
        String value = value(spellings).orElse("1");
        return Integer.parseInt(Checks.matching(spellings[0], value, "[1-9]\\d{0,3}", "a whole number from 1"));
    }

    /**
     * Returns a flag's value as a positive token count. As in vLLM, the suffix k means 1000 and K means 1024. The
     * result is empty for other values, such as "auto".
     */
    public OptionalInt tokens(String... spellings) {
        String value = value(spellings).orElse("");
        if (value.matches("[1-9]\\d{0,5}[kK]")) {
            int unit = value.endsWith("k") ? 1000 : 1024;
            return OptionalInt.of(unit * Integer.parseInt(value.substring(0, value.length() - 1)));
        }
        return value.matches("[1-9]\\d{0,8}") ? OptionalInt.of(Integer.parseInt(value)) : OptionalInt.empty();
    }

    /** Removes a flag wherever it stands, with all of its values. */
    public void remove(String flag) {
        for (int i = words.size() - 1; i >= 0; i--) {
            if (flagOf(words.get(i)).equals(flagOf(flag))) {
                words.subList(i, endOfValues(i)).clear();
            }
        }
    }

    /** Returns the index after a flag's last value. Some flags, such as --served-model-name, take several values. */
    public int endOfValues(int flagIndex) {
        int end = flagIndex + 1;
        while (!words.get(flagIndex).contains("=")
                && end < words.size()
                && flagOf(words.get(end)).isEmpty()) {
            end++;
        }
        return end;
    }

    public void set(String flag, Object... values) {
        remove(flag);
        words.add(flag);
        Arrays.stream(values)
                .map(value -> value instanceof Double number ? Text.plain(number) : value.toString())
                .forEach(words::add);
    }

    /** Puts arguments before all others, which is where an engine expects its model. */
    public void prepend(String... first) {
        words.addAll(0, List.of(first));
    }

    public void setIf(boolean wanted, String flag, Object... values) {
        if (wanted) {
            set(flag, values);
        }
    }

    public void setIfGiven(String flag, @Nullable Object value) {
        if (value != null) {
            set(flag, value);
        }
    }
}
