package dev.streamgauge.internal.engine;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads and rewrites vLLM's compilation settings in an argument list, whether they are given as JSON or as dotted keys.
 * {@link VllmTranslation} uses this class to adapt them to a release.
 */
public final class CompilationConfig {
    private static final String LONG_FLAG = "--compilation-config";
    private static final Pattern FLAG = Pattern.compile("(--compilation-config|-cc|-O)(?:\\.(.+))?");

    private final Arguments arguments;

    /** Describes one use of the compilation flag in the argument list. {@code key} is empty for the JSON form. */
    private record FlagUse(int index, int length, String flag, String key, String value) {}

    CompilationConfig(Arguments arguments) {
        this.arguments = arguments;
    }

    public static Map<String, @Nullable Object> parse(String json) {
        try {
            return Json.copyOf(new JsonFields("it", Json.parse(json)).asMap());
        } catch (IOException e) {
            String fault = "the config " + Text.oneLine(json, 100) + " is not a JSON object (" + Json.problem(e) + ")";
            throw new IllegalArgumentException(fault + "; write it like {\"a\": true}", e);
        }
    }

    /**
     * Returns the uses of the flag from last to first, so that rewriting one does not move those that remain. A bare
     * optimization level, as in "-O 3", is not included.
     */
    private List<FlagUse> uses() {
        List<FlagUse> uses = new ArrayList<>();
        for (int i = arguments.words().size() - 1; i >= 0; i--) {
            Matcher flag = FLAG.matcher(Arguments.flagOf(arguments.words().get(i)));
            String value = flag.matches() ? arguments.valueAt(i).orElse("") : "";
            if (flag.matches() && (flag.group(2) != null || value.strip().startsWith("{"))) {
                uses.add(new FlagUse(
                        i, arguments.lengthAt(i), flag.group(1), Objects.toString(flag.group(2), ""), value));
            }
        }
        return uses;
    }

    /**
     * Replaces the short flag that this release lacks. Returns the replacement, or nothing if that flag was not used.
     */
    Optional<String> translateShortFlag(String wanted) {
        List<FlagUse> all = uses();
        if (all.stream().map(FlagUse::flag).allMatch(List.of(wanted, LONG_FLAG)::contains)) {
            return Optional.empty();
        }
        if (wanted.equals("-cc")) {
            all.stream()
                    .filter(use -> use.flag().equals("-O"))
                    .forEach(use -> replace(use, List.of(word(wanted, use.key(), use.value()))));
            return Optional.of(wanted);
        }
        // The oldest releases have no dotted form at all, but every release takes a single JSON object.
        mergeIntoJson(all);
        return Optional.of(LONG_FLAG);
    }

    /**
     * Merges dotted keys and JSON into one object, because vLLM lets dotted keys replace a whole object that is given
     * beside them. Returns whether both forms were present.
     */
    boolean mergeMixedForms() {
        List<FlagUse> all = uses();
        boolean mixed = all.stream().map(use -> use.key().isEmpty()).distinct().count() > 1;
        if (mixed) {
            mergeIntoJson(all);
        }
        return mixed;
    }

    private void mergeIntoJson(List<FlagUse> all) {
        Map<String, @Nullable Object> merged = new LinkedHashMap<>();
        for (int i = all.size() - 1; i >= 0; i--) {
            FlagUse use = all.get(i);
            if (use.key().isEmpty()) {
                merged.putAll(parse(use.value()));
            } else {
                merged = Json.withNested(merged, use.key(), valueOf(use.value()));
            }
        }
        all.forEach(use -> replace(use, List.of()));
        arguments.words().add(word(LONG_FLAG, "", Json.toText(merged)));
    }

    /**
     * Renames a key of {@code pass_config}, or removes it if there are no names. Returns whether the key was present.
     */
    boolean renameKey(String key, List<String> names) {
        boolean found = false;
        for (FlagUse use : uses()) {
            if (use.key().equals(key)) {
                replace(
                        use,
                        names.stream()
                                .map(name -> word(use.flag(), name, use.value()))
                                .toList());
                found = true;
            } else if (use.key().isEmpty() || (use.key() + ".").equals(VllmChanges.PASS)) {
                found |= renameInJson(use, key, names);
            }
        }
        return found;
    }

    private boolean renameInJson(FlagUse use, String key, List<String> names) {
        Map<String, @Nullable Object> json = parse(use.value());
        Object passes = use.key().isEmpty() ? json.get("pass_config") : json;
        if (!(passes instanceof Map<?, ?> given) || !given.containsKey(leaf(key))) {
            return false;
        }
        Map<String, @Nullable Object> renamed = Json.copyOf(given);
        Object value = renamed.remove(leaf(key));
        // A key that the user also gave under its new name keeps that value.
        names.forEach(name -> renamed.putIfAbsent(leaf(name), value));
        json.put("pass_config", renamed);
        String text = Json.toText(use.key().isEmpty() ? json : renamed);
        replace(use, List.of(word(use.flag(), use.key(), text)));
        return true;
    }

    private static String leaf(String key) {
        return key.substring(VllmChanges.PASS.length());
    }

    private void replace(FlagUse use, List<String> words) {
        List<String> old = arguments.words().subList(use.index(), use.index() + use.length());
        old.clear();
        old.addAll(words);
    }

    private static String word(String flag, String key, String value) {
        return (key.isEmpty() ? LONG_FLAG : flag + "." + key) + "=" + value;
    }

    private static @Nullable Object valueOf(String text) {
        try {
            return Json.parse(text.matches("True|False") ? text.toLowerCase(Locale.ROOT) : text);
        } catch (IOException plainWord) {
            return text;
        }
    }
}
