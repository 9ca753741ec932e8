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

/** vLLM's compilation settings in an argument list, whether given as JSON or as dotted keys. */
public final class CompilationConfig {
    private static final String LONG_FLAG = "--compilation-config";
    private static final Pattern FLAG = Pattern.compile("(--compilation-config|-cc|-O)(?:\\.(.+))?");

    private final Arguments arguments;

    /** {@code key} is empty for the JSON form. */
    private record Setting(int index, int length, String flag, String key, String value) {}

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

    /** Last first, so that rewriting one leaves the positions of the rest alone. A bare level, as in "-O 3", is not one. */
    private List<Setting> settings() {
        List<Setting> settings = new ArrayList<>();
        for (int i = arguments.words().size() - 1; i >= 0; i--) {
            Matcher flag = FLAG.matcher(Arguments.flagOf(arguments.words().get(i)));
            String value = flag.matches() ? arguments.valueAt(i).orElse("") : "";
            if (flag.matches() && (flag.group(2) != null || value.strip().startsWith("{"))) {
                settings.add(new Setting(
                        i, arguments.lengthAt(i), flag.group(1), Objects.toString(flag.group(2), ""), value));
            }
        }
        return settings;
    }

    /** Returns what the other short flag became, if it was used. */
    Optional<String> respellShortFlag(String wanted) {
        List<Setting> all = settings();
        if (all.stream().map(Setting::flag).allMatch(List.of(wanted, LONG_FLAG)::contains)) {
            return Optional.empty();
        }
        if (wanted.equals("-cc")) {
            all.stream()
                    .filter(setting -> setting.flag().equals("-O"))
                    .forEach(setting -> replace(setting, List.of(word(wanted, setting.key(), setting.value()))));
            return Optional.of(wanted);
        }
        // The oldest releases have no dotted form at all, and every one takes a single object.
        fold(all);
        return Optional.of(LONG_FLAG);
    }

    /** vLLM lets dotted keys replace a whole object given beside them. Returns whether both forms were there. */
    boolean foldMixedForms() {
        List<Setting> all = settings();
        boolean mixed =
                all.stream().map(setting -> setting.key().isEmpty()).distinct().count() > 1;
        if (mixed) {
            fold(all);
        }
        return mixed;
    }

    private void fold(List<Setting> all) {
        Map<String, @Nullable Object> merged = new LinkedHashMap<>();
        for (int i = all.size() - 1; i >= 0; i--) {
            Setting setting = all.get(i);
            if (setting.key().isEmpty()) {
                merged.putAll(parse(setting.value()));
            } else {
                merged = Json.withNested(merged, setting.key(), valueOf(setting.value()));
            }
        }
        all.forEach(setting -> replace(setting, List.of()));
        arguments.words().add(word(LONG_FLAG, "", Json.toText(merged)));
    }

    /** Gives a key of {@code pass_config} other names, or none. Returns whether it was there. */
    boolean renameKey(String key, List<String> names) {
        boolean found = false;
        for (Setting setting : settings()) {
            if (setting.key().equals(key)) {
                replace(
                        setting,
                        names.stream()
                                .map(name -> word(setting.flag(), name, setting.value()))
                                .toList());
                found = true;
            } else if (setting.key().isEmpty() || (setting.key() + ".").equals(VllmChanges.PASS)) {
                found |= renameInJson(setting, key, names);
            }
        }
        return found;
    }

    private boolean renameInJson(Setting setting, String key, List<String> names) {
        Map<String, @Nullable Object> json = parse(setting.value());
        Object passes = setting.key().isEmpty() ? json.get("pass_config") : json;
        if (!(passes instanceof Map<?, ?> given) || !given.containsKey(leaf(key))) {
            return false;
        }
        Map<String, @Nullable Object> renamed = Json.copyOf(given);
        Object value = renamed.remove(leaf(key));
        // A key that the user also gave under its new name keeps that value.
        names.forEach(name -> renamed.putIfAbsent(leaf(name), value));
        json.put("pass_config", renamed);
        String text = Json.toText(setting.key().isEmpty() ? json : renamed);
        replace(setting, List.of(word(setting.flag(), setting.key(), text)));
        return true;
    }

    private static String leaf(String key) {
        return key.substring(VllmChanges.PASS.length());
    }

    private void replace(Setting setting, List<String> words) {
        List<String> old = arguments.words().subList(setting.index(), setting.index() + setting.length());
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
