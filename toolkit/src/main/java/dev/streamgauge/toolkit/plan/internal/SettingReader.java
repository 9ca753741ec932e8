package dev.streamgauge.toolkit.plan.internal;

import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the settings that a user gave and tracks which of them were read, so that {@link LoadOptions} can report the
 * settings that had no effect.
 */
final class SettingReader {
    private final Settings given;
    private final Set<Setting<?>> used = new HashSet<>();

    SettingReader(Settings given) {
        this.given = given;
    }

    <T> T get(Setting<T> setting) {
        used.add(setting);
        return given.get(setting);
    }

    <T> Optional<T> find(Setting<T> setting) {
        used.add(setting);
        return given.find(setting);
    }

    /** Returns whether the setting was given, without marking it as used. */
    boolean has(Setting<?> setting) {
        return given.has(setting);
    }

    Settings take(Setting<?>... settings) {
        used.addAll(List.of(settings));
        return given.only(List.of(settings)::contains);
    }

    Settings take(SettingGroup group) {
        used.addAll(group.all());
        return given.only(group);
    }

    /** Marks settings as unused again, when they were read but turned out to have no effect. */
    void markUnused(Setting<?>... settings) {
        List.of(settings).forEach(used::remove);
    }

    /** Returns the settings that have a value other than their default and were never read. */
    Set<Setting<?>> unused() {
        return given.withoutDefaults().only(setting -> !used.contains(setting)).given();
    }
}
