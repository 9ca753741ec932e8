package dev.streamgauge.internal.setting;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Declares one setting. The setting's flag, its key in a recipe and in a stored plan, its help, its entry in the recipe schema and its part
 * in a point's identity all follow from this declaration. Settings are compared by identity, and are made by {@link SettingGroup#declare}.
 */
public final class Setting<T> {
    /** What changes when a setting does. Each effect includes those before it. */
    public enum Effect {
        /** The setting only says where a file is, or how a run is supervised or judged. */
        NONE,
        /** A run that was stored with another value cannot be reused. */
        POINT,
        /** Runs with different values are different workloads, so they get different prompts and cannot be compared. */
        WORKLOAD
    }

    private final SettingGroup group;
    private final String key;
    private final ValueType<T> type;
    private final List<String> aliases = new ArrayList<>();
    private @Nullable T defaultValue;
    private @Nullable String javaMethod;
    private Effect effect;
    private String help = "";
    private boolean isSecret;
    private boolean namesFiles;
    private boolean takesSeveralWords;
    private boolean isRecordedOnly;

    Setting(SettingGroup group, String key, ValueType<T> type, Effect effect) {
        this.group = group;
        this.key = key;
        this.type = type;
        this.effect = effect;
    }

    public SettingGroup group() {
        return group;
    }

    /** The setting's name in a recipe and in a stored plan, such as {@code max-concurrency}. */
    public String key() {
        return key;
    }

    public String flag() {
        return "--" + key;
    }

    /** The other flags that mean the same, without their dashes. */
    public List<String> aliases() {
        return Collections.unmodifiableList(aliases);
    }

    public ValueType<T> type() {
        return type;
    }

    public Optional<T> defaultValue() {
        return Optional.ofNullable(defaultValue);
    }

    /** The public method that sets it, such as {@code Workload.maxConcurrency}. */
    public Optional<String> javaMethod() {
        return Optional.ofNullable(javaMethod);
    }

    /** What an error calls the setting when its value came from Java. */
    public String javaName() {
        return javaMethod == null ? key : javaMethod.substring(javaMethod.indexOf('.') + 1);
    }

    public Effect effect() {
        return effect;
    }

    public String help() {
        return help;
    }

    public boolean takesSeveralWords() {
        return takesSeveralWords;
    }

    /** Whether only Streamgauge sets it, so that it has no flag and no recipe key. */
    public boolean isRecordedOnly() {
        return isRecordedOnly;
    }

    boolean namesFiles() {
        return namesFiles;
    }

    boolean isSecret() {
        return isSecret;
    }

    @Override
    public String toString() {
        return key;
    }

    /** A setting that is being declared. {@link #help} or {@link #recordedOnly} completes it. */
    public static final class Declaration<T> {
        private final Setting<T> setting;

        Declaration(Setting<T> setting) {
            this.setting = setting;
        }

        public Declaration<T> inJava(String classAndMethod) {
            setting.javaMethod = classAndMethod;
            return this;
        }

        public Declaration<T> byDefault(T value) {
            setting.defaultValue = value;
            return this;
        }

        public Declaration<T> alsoSpelled(String key) {
            setting.aliases.add(key);
            return this;
        }

        /** Overrides the default effect of the setting's group. */
        public Declaration<T> effect(Effect effect) {
            setting.effect = effect;
            return this;
        }

        /** Keeps its value, or each value of its pairs, out of stored plans. */
        public Declaration<T> secret() {
            setting.isSecret = true;
            return this;
        }

        /** Says that the values of its pairs are paths, which are no secrets even under a key such as {@code authorization}. */
        public Declaration<T> namesFiles() {
            setting.namesFiles = true;
            return this;
        }

        /** Lets one flag be followed by several values, as some of vLLM's flags are. */
        public Declaration<T> severalWords() {
            setting.takesSeveralWords = true;
            return this;
        }

        public Setting<T> help(String sentence) {
            setting.help = sentence;
            return setting;
        }

        public Setting<T> recordedOnly() {
            setting.isRecordedOnly = true;
            return setting;
        }
    }
}
