package dev.streamgauge.toolkit.vllm.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.compare.Objectives;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.internal.store.Verdicts;
import dev.streamgauge.internal.sweep.Bracket;
import dev.streamgauge.internal.sweep.SearchSpec;
import dev.streamgauge.internal.tune.LoadSearch;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.DoubleFunction;

/** The load that a search varies, as the command line and recipes name it. A conversation counts as one of the concurrency. */
public record SearchedLoad(String name, double lowest, double highest) {
    public static final int USUAL_REPEATS = 3;

    private static final Map<String, String> FLAGS =
            Map.of("concurrency", "--max-concurrency", "rate", "--request-rate", "trace-speed", "--trace-speed");

    public SearchedLoad {
        SettingValues.oneOf("what is searched", name, "concurrency", "rate", "trace-speed");
        boolean areWhole = lowest == Math.rint(lowest) && highest == Math.rint(highest);
        if (!(lowest > 0 && lowest <= highest && highest <= 1e6) || (name.equals("concurrency") && !areWhole)) {
            throw SettingValues.bad(
                    "the range of " + name,
                    Text.plain(lowest) + ".." + Text.plain(highest),
                    "use two " + (name.equals("concurrency") ? "whole " : "")
                            + "numbers above 0 and up to a million, the lower first");
        }
    }

    /** Such as {@code rate=1..50}. */
    public static SearchedLoad parse(String text) {
        String[] parts = text.strip().split("\\s*(=|\\.\\.)\\s*", -1);
        if (parts.length != 3) {
            throw SettingValues.bad(
                    "--search", text, "use concurrency, rate or trace-speed and its range, such as concurrency=1..256");
        }
        return SettingValues.named(
                "--search",
                () -> new SearchedLoad(
                        parts[0],
                        SettingValues.number("the lowest", parts[1]),
                        SettingValues.number("the highest", parts[2])));
    }

    /** The flag that sets the lowest load, for flags that cannot be read without one. */
    public String lowestAsFlag() {
        return FLAGS.get(name) + "=" + Text.plain(lowest);
    }

    /** Makes the flags those of this load. */
    public Workload workloadAt(ServeFlags flags, double load) {
        if (flags.isMix() || (name.equals("trace-speed") && !flags.data.isTrace())) {
            throw new IllegalArgumentException(
                    flags.isMix()
                            ? "a search cannot tell which part of a mix to vary; use a recipe's matrix"
                            : "a search of trace-speed needs a trace; add one");
        }
        switch (name) {
            case "rate" -> flags.load.requestRate = Text.plain(load);
            case "trace-speed" -> flags.data.reading.speed = load;
            default -> {
                flags.load.maxConcurrency = (int) load;
                flags.data.turns.concurrency = null;
            }
        }
        Workload workload = flags.workloadWithHeaders();
        // A cap is tested only if there are enough requests to keep it full.
        OptionalInt count = Fronts.specOf(workload).count();
        return name.equals("concurrency") && count.isPresent() && count.getAsInt() < 2 * load
                ? workload.requests(2 * (int) load)
                : workload;
    }

    public LoadSearch.Job job(
            ScenarioSpec scenario, DoubleFunction<Workload> workloads, Objectives objectives, int repeats) {
        return new LoadSearch.Job(
                scenario,
                new SearchSpec(lowest, highest, name.equals("concurrency"), workloads)
                        .withObjectives(objectives)
                        .withRepeats(Checks.between("the repeats", repeats, 1, 20)),
                name);
    }

    /** A search passes if it found a load, and had enough requests to be sure of it. */
    public Verdicts verdicts(List<LoadSearch.Job> jobs, LoadSearch.Found found) {
        Objectives objectives = jobs.get(0).search().objectives();
        List<String> answer = new ArrayList<>();
        List<Verdicts.Line> lines = new ArrayList<>();
        for (int i = 0; i < jobs.size(); i++) {
            Bracket bracket = found.brackets().get(i);
            String point = jobs.get(i).scenario().toString();
            boolean isSimulated =
                    bracket.probes().stream().anyMatch(probe -> probe.result().has(Finding.Kind.SIMULATED));
            answer.add((jobs.size() > 1 ? point + ": " : "")
                    + bracket.answer(name)
                    + (isSimulated ? " (simulated)." : "."));
            String fault = !bracket.isComplete()
                    ? "the search did not finish"
                    : bracket.best().isEmpty()
                            ? "no " + name + " meets " + objectives + "; at "
                                    + bracket.probes().get(0)
                            : bracket.requestsNeeded().isPresent()
                                    ? "not enough requests for " + objectives + "; send "
                                            + Text.count(
                                                    bracket.requestsNeeded().getAsLong()) + " or more in a run"
                                    : "";
            lines.add(Verdicts.Line.of(
                    fault.isEmpty(),
                    point,
                    "search",
                    point + ": " + (fault.isEmpty() ? "a " + name + " meets " + objectives : fault)));
        }
        return new Verdicts(lines, answer, objectives.limits());
    }
}
