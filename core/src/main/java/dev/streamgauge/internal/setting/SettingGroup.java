package dev.streamgauge.internal.setting;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Settings that belong together, in the order in which they were declared. */
public final class SettingGroup {
    private final Setting.Effect usualEffect;
    private final List<Setting<?>> settings = new ArrayList<>();

    public SettingGroup(Setting.Effect usualEffect) {
        this.usualEffect = usualEffect;
    }

    /** Call it only to initialise a constant of the class that holds this group. */
    public <T> Setting.Declaration<T> declare(String key, ValueType<T> type) {
        Setting<T> setting = new Setting<>(this, key, type, usualEffect);
        settings.add(setting);
        return new Setting.Declaration<>(setting);
    }

    /** Declares a setting that is off unless its flag is given. */
    public Setting.Declaration<Boolean> declareSwitch(String key) {
        return declare(key, ValueTypes.SWITCH).byDefault(false);
    }

    public List<Setting<?>> all() {
        return Collections.unmodifiableList(settings);
    }

    public static List<Setting<?>> allOf(SettingGroup... groups) {
        return Stream.of(groups).flatMap(group -> group.settings.stream()).toList();
    }

    /** The settings of these groups that a user can give. */
    public static List<Setting<?>> offeredBy(SettingGroup... groups) {
        return allOf(groups).stream()
                .filter(setting -> !setting.isRecordedOnly())
                .toList();
    }
}
