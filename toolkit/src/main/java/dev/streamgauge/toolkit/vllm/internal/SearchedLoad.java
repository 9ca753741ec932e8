package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.plan.ClientSettings.BUDGET_FORKS;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.search.LoadKind;
import dev.streamgauge.internal.search.SearchSpec;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import dev.streamgauge.toolkit.plan.internal.ParsedLoad;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Names the kind of load that a search varies, and its range. Both {@code --search} and a recipe's {@code search}
 * section are parsed into it. It checks the range, and makes the search's specification and the load that the search
 * starts from.
 */
public record SearchedLoad(LoadKind kind, double lowest, double highest) {

    public SearchedLoad {
        boolean needsWhole = kind == LoadKind.CONCURRENCY;
        boolean areWhole = lowest == Math.rint(lowest) && highest == Math.rint(highest);
        if (!(lowest > 0 && lowest <= highest && highest <= 1e6) || (needsWhole && !areWhole)) {
            throw SettingValues.bad(
                    "the range of " + kind,
                    Text.plain(lowest) + ".." + Text.plain(highest),
                    "use two " + (needsWhole ? "whole " : "") + "numbers above 0 and up to a million, the lower first");
        }
    }

    /** Reads text such as {@code rate=1..50}. */
    public static SearchedLoad parse(String text) {
        String[] parts = text.strip().split("\\s*(=|\\.\\.)\\s*", -1);
        if (parts.length != 3) {
            throw SettingValues.bad(
                    "--search", text, "use concurrency, rate or trace-speed and its range, such as concurrency=1..256");
        }
        return SettingValues.named("--search", () -> {
            Map<String, LoadKind> kinds = new LinkedHashMap<>();
            Stream.of(LoadKind.values()).forEach(kind -> kinds.put(kind.toString(), kind));
            LoadKind kind = SettingValues.choice("what is searched", parts[0], kinds);
            return new SearchedLoad(
                    kind, SettingValues.number("the lowest", parts[1]), SettingValues.number("the highest", parts[2]));
        });
    }

    /**
     * Returns the load at the start of the range. It refuses a workload in which this kind of load cannot be varied.
     */
    public ParsedLoad lowestOf(LoadOptions options) {
        return options.readAt(Map.of(kind, lowest));
    }

    /** {@code repeats} is the most runs that confirm a load, or -1 to leave that to the budget. */
    public SearchSpec search(int repeats) {
        SearchSpec search = SearchSpec.of(kind, lowest, highest);
        return repeats < 0
                ? search
                : search.withBudget(Settings.of(BUDGET_FORKS, Checks.between("the repeats", repeats, 1, 20)));
    }
}
