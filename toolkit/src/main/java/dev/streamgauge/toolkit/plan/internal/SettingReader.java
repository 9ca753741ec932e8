package dev.streamgauge.toolkit.plan.internal;

import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Hands out the settings that a user gave, and remembers which were asked for, so that none can be ignored in silence. */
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

    /** Asking does not count as using it. */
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

    /** For settings that were looked at, and then turned out to have no effect. */
    void forget(Setting<?>... settings) {
        List.of(settings).forEach(used::remove);
    }

    /** Those that were given a value other than their default, and that nothing has asked for. */
    Set<Setting<?>> unused() {
        return given.withoutDefaults().only(setting -> !used.contains(setting)).given();
    }
}
