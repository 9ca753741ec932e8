package dev.streamgauge.internal.setting;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Declares related settings and lists them in the order of declaration. Commands and plans use groups to select their settings. */
public final class SettingGroup {
    private final String title;
    private final Setting.Effect defaultEffect;
    private final List<Setting<?>> settings = new ArrayList<>();

    public SettingGroup(String title, Setting.Effect defaultEffect) {
        this.title = title;
        this.defaultEffect = defaultEffect;
    }

    /** The heading under which the help and the reference list these settings. Several groups may share one. */
    public String title() {
        return title;
    }

    /** Call it only to initialise a constant of the class that holds this group. */
    public <T> Setting.Declaration<T> declare(String key, ValueType<T> type) {
        Setting<T> setting = new Setting<>(this, key, type, defaultEffect);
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
