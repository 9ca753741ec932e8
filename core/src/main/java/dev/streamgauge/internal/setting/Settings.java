package dev.streamgauge.internal.setting;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An immutable map from settings to the values that they were given, in the order given. Each section of a plan is one
 * of these. It also checks each value as it is added, converts to and from JSON, writes flags, redacts secrets, and
 * gives the canonical form that ids and seeds are made from.
 */
public final class Settings {
    public static final Settings NONE = new Settings(Map.of());

    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = values;
    }

    public static <T> Settings of(Setting<T> setting, T value) {
        return NONE.with(setting, value);
    }

    /** Reads what {@link #toJson} wrote. {@code unknownKey} is told each key that none of these settings has. */
    public static Settings fromJson(List<Setting<?>> known, Map<?, ?> json, Consumer<String> unknownKey) {
        Settings read = NONE;
        for (Map.Entry<?, ?> field : json.entrySet()) {
            String key = String.valueOf(field.getKey());
            Optional<Setting<?>> setting =
                    known.stream().filter(each -> each.key().equals(key)).findFirst();
            if (setting.isEmpty()) {
                unknownKey.accept(key);
            } else if (field.getValue() != null) {
                read = read.withWritten(setting.get(), key, field.getValue());
            }
        }
        return read;
    }

    /** The value that was given, or else the default, which the setting must then have. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow(() -> new IllegalStateException(setting + " has no value and no default"));
    }

    /** The value that was given, or else the default; empty if there is neither. */
    public <T> Optional<T> find(Setting<T> setting) {
        @SuppressWarnings("unchecked") // A value is only ever put under a setting of its own type.
        T value = (T) values.get(setting);
        return value == null ? setting.defaultValue() : Optional.of(value);
    }

    /** Whether the setting was given, even if only with its default value. */
    public boolean has(Setting<?> setting) {
        return values.containsKey(setting);
    }

    public Set<Setting<?>> given() {
        return Collections.unmodifiableSet(values.keySet());
    }

    /** Checks a value from Java by the same rules as one from a flag. An error names the setting's Java method. */
    public <T> Settings with(Setting<T> setting, T value) {
        Object written = setting.type().write(Checks.notNull(setting.javaName(), value));
        return withWritten(setting, setting.javaName(), written);
    }

    /** Leaves the setting as it is if the value is null. */
    public <T> Settings withIfGiven(Setting<T> setting, @Nullable T value) {
        return value == null ? this : with(setting, value);
    }

    /** Takes a value as a flag, a recipe or a stored plan writes it. An error calls the setting by {@code name}. */
    public Settings withWritten(Setting<?> setting, String name, Object written) {
        Map<Setting<?>, Object> changed = new LinkedHashMap<>(values);
        changed.put(setting, setting.type().read(name, written));
        return new Settings(changed);
    }

    /** Returns the values of both. Where both have a setting, the other's value wins. */
    public Settings plus(Settings other) {
        return new Settings(Copies.joined(values, other.values));
    }

    /** Works as {@link #plus} does, except that where both values of a setting are maps, the maps are joined. */
    public Settings mergedWith(Settings other) {
        Map<Setting<?>, Object> merged = new LinkedHashMap<>(values);
        other.values.forEach((setting, value) -> merged.merge(setting, value, Settings::merged));
        return new Settings(merged);
    }

    private static Object merged(Object earlier, Object later) {
        if (earlier instanceof Map<?, ?> first && later instanceof Map<?, ?> second) {
            Map<Object, @Nullable Object> both = new LinkedHashMap<>(first);
            both.putAll(second);
            return Collections.unmodifiableMap(both);
        }
        return later;
    }

    public Settings only(Predicate<Setting<?>> isKept) {
        Map<Setting<?>, Object> kept = new LinkedHashMap<>(values);
        kept.keySet().removeIf(isKept.negate());
        return new Settings(kept);
    }

    public Settings only(SettingGroup... groups) {
        return only(setting -> List.of(groups).contains(setting.group()));
    }

    public Settings without(Setting<?>... settings) {
        return only(setting -> !List.of(settings).contains(setting));
    }

    public Settings withoutDefaults() {
        return only(setting -> !find(setting).equals(setting.defaultValue()));
    }

    public Json.Fields toJson() {
        Json.Fields json = Json.object();
        values.keySet().forEach(setting -> json.put(setting.key(), written(setting)));
        return json;
    }

    /** Returns the command-line words that give these values. Settings whose values are maps are not supported. */
    public List<String> toFlags() {
        List<String> words = new ArrayList<>();
        for (Setting<?> setting : values.keySet()) {
            Object written = written(setting);
            if (written instanceof Boolean isOn) {
                if (isOn) {
                    words.add(setting.flag());
                }
                continue;
            }
            for (Object value : written instanceof List<?> items ? items : List.of(written)) {
                words.add(setting.flag());
                words.add(value instanceof Double number ? Text.plain(number) : value.toString());
            }
        }
        return words;
    }

    /** The setting's value as plain JSON. */
    public <T> Object written(Setting<T> setting) {
        return setting.type().write(get(setting));
    }

    /**
     * Returns the form that ids and seeds are made from: the settings that have at least this effect and are not at their defaults, sorted
     * by key, with anything that looks like a secret redacted.
     */
    public SortedMap<String, @Nullable Object> canonical(Setting.Effect minEffect) {
        SortedMap<String, @Nullable Object> json = new TreeMap<>();
        for (Setting<?> setting : withoutDefaults().given()) {
            if (setting.effect().compareTo(minEffect) >= 0) {
                Object shown = Secrets.redactThroughout(written(setting));
                json.put(setting.key(), shown instanceof Map ? new TreeMap<>(Json.copyOf(shown)) : shown);
            }
        }
        return json;
    }

    /** Returns a copy that is safe to store, because each secret is redacted. */
    public Settings redacted() {
        Settings safe = this;
        for (Setting<?> setting : values.keySet()) {
            Object written = written(setting);
            Object shown = setting.isSecret() ? redactValues(written) : Secrets.redactThroughout(written);
            if (!written.equals(shown) && !setting.namesFiles()) {
                safe = safe.withWritten(setting, setting.key(), requireNonNull(shown));
            }
        }
        return safe;
    }

    private static Object redactValues(Object written) {
        if (!(written instanceof Map)) {
            return Secrets.REDACTED;
        }
        Json.Fields redacted = Json.copyOf(written);
        redacted.replaceAll((key, value) -> Secrets.REDACTED);
        return redacted;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return Json.toText(redacted().toJson());
    }
}
