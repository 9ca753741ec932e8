package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingException;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.toolkit.internal.ShellLine;
import dev.streamgauge.toolkit.internal.UnsupportedVllmFlags;
import dev.streamgauge.toolkit.yaml.internal.Value;
import dev.streamgauge.workload.WorkloadException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Reads the keys of a map in a recipe as the settings that are declared under those names. It refuses unknown keys, and
 * gives an error about a setting the line of that setting.
 */
final class SettingKeys {
    private SettingKeys() {}

    /** Refuses any key that is neither one of these settings nor among {@code otherKeys}, which the caller reads itself. */
    static Settings read(Value map, List<Setting<?>> settings, String... otherKeys) {
        Map<String, Setting<?>> byKey = new LinkedHashMap<>();
        for (Setting<?> setting : settings) {
            byKey.put(setting.key(), setting);
            setting.aliases().forEach(alias -> byKey.put(alias, setting));
        }
        Optional<Value> endpoint = Optional.ofNullable(map.map().get("endpoint"));
        if (endpoint.isPresent() && settings.contains(CustomApiSettings.OWN_ROUTE)) {
            throw endpoint.get().error("is a server's key; in a workload, write route");
        }
        Settings read = Settings.NONE;
        map.withKeys(Copies.joined(byKey.keySet(), List.of(otherKeys)).stream()
                .distinct()
                .toList());
        for (Map.Entry<String, Value> field : map.map().entrySet()) {
            Setting<?> setting = byKey.get(field.getKey());
            Value value = field.getValue();
            if (setting != null && !value.isNull() && !List.of(otherKeys).contains(field.getKey())) {
                Settings before = read;
                read = value.locatingNamed(() -> {
                    Object written = written(value, setting);
                    UnsupportedVllmFlags.requireSupported(setting.flag(), written.toString());
                    return before.withWritten(setting, setting.key(), written);
                });
            }
        }
        return read;
    }

    private static Object written(Value value, Setting<?> setting) {
        if (setting.type().equals(ServerSettings.WORDS)) {
            return words(value);
        }
        return switch (setting.type().shape()) {
            case SWITCH -> value.flag();
            case LIST -> value.texts();
            case PAIRS -> {
                if (!value.isMap()) {
                    yield value.texts();
                }
                // An objective on a custom metric is itself a map, so keep the nesting.
                yield setting.equals(SLO) ? requireNonNull(value.plain()) : value.variables();
            }
            case JSON -> value.isMap() ? requireNonNull(value.plain()) : value.text();
            case SINGLE -> {
                if (value.isList()) {
                    throw value.error("is a list; put the values in the matrix, and write ${name} here");
                }
                yield value.isMap() ? Json.toText(value.plain()) : value.text();
            }
        };
    }

    /**
     * Returns the words of a command. Each item of a list is one word, and a single text is split as a shell would
     * split it.
     */
    static List<String> words(Value value) {
        if (!value.isList()) {
            return value.locating(() -> ShellLine.split(value.text()));
        }
        return value.list().stream()
                .map(item -> item.isMap() ? Json.toText(item.plain()) : item.text())
                .toList();
    }

    /** Runs a step that checks a map's settings against each other. An error gets the line of the setting that it is about. */
    static <T> T locating(Value map, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException | WorkloadException e) {
            Value place = e instanceof SettingException about ? placeOf(map, about.key()) : map;
            return place.locating(() -> {
                throw e;
            });
        }
    }

    /**
     * Finds the value that an error is about. A setting in a part of a mix has a path like {@code mix/chat/seed}, and
     * the part may inherit it from the workload's own keys.
     */
    private static Value placeOf(Value map, String path) {
        Value place = map;
        for (String key : path.split("/", -1)) {
            Value inner = place.isMap() ? place.map().get(key) : null;
            if (inner == null) {
                return map.map().getOrDefault(key, place);
            }
            place = inner;
        }
        return place;
    }
}
