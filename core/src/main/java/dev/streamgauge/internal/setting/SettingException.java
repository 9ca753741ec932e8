package dev.streamgauge.internal.setting;

import org.jspecify.annotations.Nullable;

/** A setting has a wrong value, or conflicts with another. It carries the setting's name, so that a recipe can give the line. */
public final class SettingException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String name;

    public SettingException(String name, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.name = name;
    }

    /** Makes an exception whose message is the setting's flag followed by these words. */
    public static SettingException about(Setting<?> setting, String words) {
        return new SettingException(setting.flag(), setting.flag() + " " + words, null);
    }

    /** The setting's name without a flag's dashes. */
    public String key() {
        return name.replaceFirst("^--", "");
    }
}
