package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.setting.ValueType;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Makes a command's flags and their help from the declarations of settings, and reads back the values that they were
 * given. It also parses a list of such flags by itself, and refuses a dataset or a backend that only vLLM has.
 */
public final class SettingFlags {
    private SettingFlags() {}

    public static void addTo(CommandSpec command, List<Setting<?>> settings) {
        settings.forEach(setting -> command.addOption(optionOf(setting)));
    }

    private static OptionSpec optionOf(Setting<?> setting) {
        String[] names = Stream.concat(Stream.of(setting.key()), setting.aliases().stream())
                .map("--"::concat)
                .toArray(String[]::new);
        OptionSpec.Builder option = OptionSpec.builder(names)
                .userObject(setting)
                .paramLabel(setting.type().label())
                .description(describe(setting).replace("%", "%%"));
        return switch (setting.type().shape()) {
            case SWITCH -> option.type(boolean.class).build();
            case SINGLE, JSON -> option.type(String.class).build();
            case LIST -> repeatable(option, setting.takesSeveralWords() ? "1..*" : "1");
            case PAIRS -> repeatable(option, setting.takesSeveralWords() ? "0..*" : "1");
        };
    }

    private static OptionSpec repeatable(OptionSpec.Builder option, String arity) {
        return option.type(List.class).auxiliaryTypes(String.class).arity(arity).build();
    }

    /** Returns the setting's help, followed by its default if that is a single value. */
    public static <T> String describe(Setting<T> setting) {
        if (setting.type().shape() != ValueType.Shape.SINGLE
                || setting.defaultValue().isEmpty()) {
            return setting.help();
        }
        Object written = setting.type().write(setting.defaultValue().get());
        return setting.help() + " The default is " + (written instanceof Double number ? Text.plain(number) : written)
                + ".";
    }

    /** Returns the values of the settings that were on the command line. The command must have been parsed. */
    public static Settings givenTo(CommandSpec command) {
        Settings given = Settings.NONE;
        for (OptionSpec option : command.commandLine().getParseResult().matchedOptionsSet()) {
            if (option.userObject() instanceof Setting<?> setting) {
                Object typed = option.getValue();
                Object written = typed == null ? List.of() : typed;
                UnsupportedVllmFlags.requireSupported(setting.flag(), written.toString());
                given = given.withWritten(setting, setting.flag(), written);
            }
        }
        return given;
    }

    /** Parses words that are all flags of these settings. {@code commandName} is for the advice in an error. */
    public static Settings parse(List<Setting<?>> settings, List<String> words, String commandName) {
        CommandSpec command = CommandSpec.create();
        addTo(command, settings);
        try {
            CommandLines.lenient(new CommandLine(command)).parseArgs(words.toArray(String[]::new));
        } catch (CommandLine.ParameterException e) {
            throw new IllegalArgumentException(CommandLines.explain(e, commandName), e);
        }
        return givenTo(command);
    }
}
