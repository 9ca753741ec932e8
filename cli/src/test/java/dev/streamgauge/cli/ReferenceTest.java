package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.plan.FleetSettings;
import dev.streamgauge.internal.plan.PlanSettings;
import dev.streamgauge.internal.plan.PlanText;
import dev.streamgauge.internal.plan.ServerSettings;
import dev.streamgauge.internal.plan.SimulatorSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.format.internal.RecipeSettings;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Makes the manual's reference tables from the declarations, and holds the pages to them. */
class ReferenceTest {
    private static final Path RESULT_SOURCES = Path.of("../core/src/main/java/dev/streamgauge/result");
    private static final Pattern GENERATED =
            Pattern.compile("(?s)(<!-- ReferenceTest writes .*?-->\n).*(<!-- end -->)");
    private static final String JAVADOC = "(?s)/\\*\\*((?:(?!\\*/).)*)\\*/\\s*public static final ";

    static Stream<CommandSpec> commands() {
        return Commands.wholeTree().getSubcommands().values().stream()
                .flatMap(command -> command.getSubcommands().isEmpty()
                        ? Stream.of(command)
                        : command.getSubcommands().values().stream())
                .map(CommandLine::getCommandSpec);
    }

    private static void assertHolds(String page, CharSequence tables) throws IOException {
        Path file = Path.of("../docs", page);
        Matcher generated = GENERATED.matcher(Files.readString(file));
        assertThat(generated.find()).as("the markers in %s", page).isTrue();
        Path fresh = Files.writeString(
                Path.of("target", page),
                generated.replaceFirst(
                        "$1" + Matcher.quoteReplacement("\n" + tables.toString().strip() + "\n\n") + "$2"));

        assertThat(file)
                .as("if the change is meant, copy cli/target/%s over docs/%<s", page)
                .hasSameTextualContentAs(fresh);
    }

    private static String row(String... cells) {
        return Stream.of(cells)
                .map(cell -> cell.replace("|", "\\|").replace("<", "&lt;"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String header(String... cells) {
        return row(cells) + "|---".repeat(cells.length) + "|\n";
    }

    private static String code(Stream<String> names) {
        return names.map(name -> "`" + name + "`").collect(Collectors.joining(", "));
    }

    private static String prose(String javadoc) {
        return javadoc.replaceAll("\\s*\n\\s*\\*", " ")
                .replaceAll("\\{@(?:code|link)\\s+([^}]*)}", "`$1`")
                .replaceAll(" +", " ")
                .strip();
    }

    private static <T> String defaultOf(Setting<T> setting) {
        String value = setting.defaultValue()
                .map(typed -> PlanText.value(setting.type().write(typed)))
                .orElse("");
        return value.matches("|\\[]|\\{}|false") ? "" : "`" + value + "`";
    }

    /** Returns each setting that a recipe takes, with the section that it goes in. */
    private static Map<Setting<?>, String> recipeSections() {
        Map<Setting<?>, String> sections = new LinkedHashMap<>();
        LoadOptions.OF_A_LOAD.forEach(setting -> sections.put(setting, "workload"));
        Stream.of(null, ServerSettings.COMMAND, SimulatorSettings.ENGINE_KEY, FleetSettings.ENGINE_KEY)
                .flatMap(engine -> PlanSettings.offered(PlanSettings.ofServer(engine)).stream())
                .forEach(setting -> sections.put(setting, "server"));
        sections.put(FleetSettings.COUNT, "role");
        sections.put(FleetSettings.POLICY, "router");
        RecipeSettings.topLevelKeys()
                .forEach(setting -> sections.merge(setting, "top level", (first, second) -> first + " or " + second));
        RecipeSettings.TUNE.all().forEach(setting -> sections.put(setting, "`tune`"));
        RecipeSettings.ACCURACY.all().forEach(setting -> sections.put(setting, "`accuracy`"));
        return sections;
    }

    @Test
    void everySettingAndEveryFlagIsOnTheSettingsPage() throws IOException {
        Map<Setting<?>, String> sections = recipeSections();
        Set<Setting<?>> withFlags = new LinkedHashSet<>();
        commands()
                .flatMap(command -> command.options().stream())
                .map(OptionSpec::userObject)
                .filter(Setting.class::isInstance)
                .forEach(setting -> withFlags.add((Setting<?>) setting));
        StringBuilder page = new StringBuilder();
        Stream.concat(sections.keySet().stream(), withFlags.stream())
                .distinct()
                .collect(Copies.groupedBy(setting -> setting.group().title()))
                .forEach((title, settings) -> {
                    page.append("\n## " + title + "\n\n" + header("Flag", "Recipe key", "Java", "Default", "Meaning"));
                    for (Setting<?> setting : settings) {
                        List<String> keys = Copies.joined(List.of(setting.key()), setting.aliases());
                        page.append(row(
                                withFlags.contains(setting) ? code(keys.stream().map("--"::concat)) : "",
                                sections.containsKey(setting)
                                        ? code(keys.stream().limit(1)) + " (" + sections.get(setting) + ")"
                                        : "",
                                code(setting.javaMethod().stream()),
                                defaultOf(setting),
                                setting.help()));
                    }
                });
        commands().forEach(command -> page.append(ownFlagsOf(command)));

        assertHolds("settings.md", page);
    }

    private static String ownFlagsOf(CommandSpec command) {
        String rows = command.options().stream()
                .filter(option -> !(option.userObject() instanceof Setting) && !option.hidden() && !option.inherited())
                .map(option -> row(
                        code(Stream.of(String.join(", ", option.names())
                                + (option.arity().max() == 0 ? "" : " " + option.paramLabel()))),
                        String.join(" ", option.description()).replace("%%", "%")))
                .collect(Collectors.joining());
        return rows.isEmpty()
                ? ""
                : "\n## Other flags of " + command.qualifiedName().substring("streamgauge ".length()) + "\n\n"
                        + header("Flag", "Meaning") + rows;
    }

    @Test
    void everyMetricIsOnTheMetricsPage() throws IOException {
        List<String> rows = Pattern.compile(
                        JAVADOC + "Metric (\\w+) =\\s*(higher|lower)IsBetter\\(\"([^\"]+)\", \"([^\"]+)\"")
                .matcher(Files.readString(RESULT_SOURCES.resolve("Metric.java")))
                .results()
                .map(found -> row(
                        "`" + found.group(4) + "`",
                        "`" + found.group(2) + "`",
                        found.group(5),
                        found.group(3),
                        prose(found.group(1))))
                .toList();

        assertThat(rows).hasSameSizeAs(Stream.of(Metric.class.getFields()).toList());
        assertHolds(
                "metrics.md", header("Name", "In `Metric`", "Unit", "Better if", "Meaning") + String.join("", rows));
    }

    @Test
    void everyFindingIsOnTheFindingsPageWithWhatToDo() throws IOException {
        List<String> rows = Pattern.compile(JAVADOC + "Kind \\w+ = new Kind\\(\"([^\"]+)\"")
                .matcher(Files.readString(RESULT_SOURCES.resolve("Finding.java")))
                .results()
                .map(found -> {
                    String[] whenAndWhatToDo = prose(found.group(1)).split(" <p>What to do: ");
                    assertThat(whenAndWhatToDo)
                            .as("the Javadoc of %s, which must say what to do", found.group(2))
                            .hasSize(2);
                    return row("`" + found.group(2) + "`", whenAndWhatToDo[0], whenAndWhatToDo[1]);
                })
                .sorted()
                .toList();

        assertThat(rows).hasSameSizeAs(Stream.of(Finding.Kind.class.getFields()).toList());
        assertHolds("findings.md", header("Kind", "Raised when", "What to do") + String.join("", rows));
    }
}
