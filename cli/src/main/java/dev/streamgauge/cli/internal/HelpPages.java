package dev.streamgauge.cli.internal;

import static java.util.Map.entry;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.setting.Setting;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Groups each command's flags under headings, and ends its help with an example. */
public final class HelpPages {
    private static final String OWN_FLAGS = "Flags";
    private static final String COMMON_FLAGS = "Help";

    /** The headings of the flags that several commands share, by the class that declares them. */
    private static final Map<String, String> HEADINGS = Map.of(
            "GateFlags", "Baselines and gates",
            "LiveFlags", "Live metrics",
            "OutputFlags", "Output",
            "ReportFlags", "Output",
            "PointFlags", "Choosing points",
            "WhereFlags", "Where the engine runs",
            "ShardFlags", "Shards and reruns",
            "SloFlag", "Objectives",
            "SweepFlags", "Several loads in one call",
            "ViewFlags", "What to show");

    /** An example of each command, without the program's name. */
    public static final Map<String, String> EXAMPLES = Map.ofEntries(
            entry("streamgauge", "bench serve --simulate --num-prompts 200 --max-concurrency 16"),
            entry("bench", "bench serve --simulate"),
            entry(
                    "serve",
                    "bench serve --port 8000 --random-input-len 1024 --random-output-len 128 --max-concurrency 64 --out results"),
            entry("throughput", "bench throughput --model openai/gpt-oss-120b --input-len 256 --output-len 256"),
            entry("run", "run examples/recipes/aiter-ab.yaml --dry-run"),
            entry("doctor", "doctor examples/recipes/aiter-ab.yaml"),
            entry("describe", "describe trace.csv"),
            entry("report", "report results -o report.html"),
            entry("compare", "compare baseline tonight --fail-on-regression 5%"),
            entry("capacity", "capacity results --demand 100 --gpus 8 --gpu-price 3.60"),
            entry("kernels", "kernels before.pt.trace.json.gz after.pt.trace.json.gz"),
            entry("simulate", "simulate --port 30000 --max-num-seqs 64"),
            entry("calibrate", "calibrate"),
            entry("submit", "submit --partition gpu -- run recipe.yaml --out results"),
            entry("merge", "merge results"),
            entry("schema", "schema > recipe-schema.json"),
            entry("completion", "completion > streamgauge.bash"));

    private HelpPages() {}

    public static void applyTo(CommandLine command) {
        command.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, HelpPages::flags);
        command.getHelpSectionMap()
                .put(
                        UsageMessageSpec.SECTION_KEY_FOOTER,
                        help -> "\nExample:\n  streamgauge " + EXAMPLES.get(command.getCommandName()) + "\n");
        command.getCommandSpec().usageMessage().commandListHeading("%nCommands:%n");
        command.getSubcommands().values().forEach(HelpPages::applyTo);
    }

    /** Returns a command's flags by heading. Its own come first, then the settings in their order, and last those that every command has. */
    public static Map<String, List<OptionSpec>> byHeading(CommandSpec command) {
        return command.options().stream()
                .filter(option -> !option.hidden())
                .sorted(Comparator.comparingInt(HelpPages::rankOf))
                .collect(Copies.groupedBy(HelpPages::headingOf));
    }

    private static int rankOf(OptionSpec option) {
        if (option.userObject() instanceof Setting) {
            return 1;
        }
        return switch (headingOf(option)) {
            case OWN_FLAGS -> 0;
            case COMMON_FLAGS -> 3;
            default -> 2;
        };
    }

    private static String headingOf(OptionSpec option) {
        if (option.userObject() instanceof Setting<?> setting) {
            return setting.group().title();
        }
        if (List.of("--help", "--version", "--debug").contains(option.longestName())) {
            return COMMON_FLAGS;
        }
        return option.userObject() instanceof java.lang.reflect.Member declared
                ? HEADINGS.getOrDefault(declared.getDeclaringClass().getSimpleName(), OWN_FLAGS)
                : OWN_FLAGS;
    }

    private static String flags(Help help) {
        StringBuilder text = new StringBuilder();
        byHeading(help.commandSpec())
                .forEach((heading, options) ->
                        text.append("\n" + heading + ":\n" + help.optionListExcludingGroups(options)));
        return text.toString();
    }
}
