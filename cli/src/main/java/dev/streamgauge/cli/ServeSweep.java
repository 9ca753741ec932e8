package dev.streamgauge.cli;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.cli.internal.ExitStatus;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.SweepFolder;
import dev.streamgauge.internal.folder.SweepIndex;
import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.internal.judge.Judge;
import dev.streamgauge.internal.scenario.Counts;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.scenario.ScenarioSpec;
import dev.streamgauge.internal.search.LoadSearch;
import dev.streamgauge.internal.sweep.ScenarioSweep;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LiveMetrics;
import dev.streamgauge.result.Metric;
import dev.streamgauge.toolkit.document.internal.Format;
import dev.streamgauge.toolkit.internal.LiveFlags;
import dev.streamgauge.toolkit.plan.internal.LoadOptions;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.toolkit.vllm.internal.ReportFlags;
import dev.streamgauge.toolkit.vllm.internal.SearchedLoad;
import dev.streamgauge.toolkit.vllm.internal.SweepFlags;
import dev.streamgauge.toolkit.vllm.internal.VllmResultJson;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a sweep for {@link BenchServeCommand}: several loads, several runs of one load, or a search. */
record ServeSweep(
        LoadOptions options,
        ReportFlags report,
        SweepFlags sweep,
        @Nullable LiveMetrics metrics,
        Terminal terminal) {
    ExitStatus run(List<SweepFlags.SweptLoad> loads, Endpoint endpoint, String command) throws IOException {
        List<Metric> shown = sweep.shown();
        List<ScenarioSpec> scenarios =
                loads.stream().map(load -> scenario(endpoint, load, command)).toList();
        RunnerSpec runner = RunnerSpec.of(List.of(), scenarios)
                .withFolder(new SweepFolder(report.out)
                        .reusing(sweep.reuses ? SweepFolder.Reuse.ALL : SweepFolder.Reuse.UNFINISHED))
                .withOutput(this::tell);
        Optional<SearchedLoad> searched = sweep.search(options);
        Results results;
        Verdicts verdicts;
        if (searched.isPresent()) {
            LoadSearch.Job job = new LoadSearch.Job(
                    scenarios.get(0),
                    searched.get().search(sweep.runs()),
                    searched.get().kind().toString());
            LoadSearch.Found found = terminal.interruptibly(() -> LoadSearch.run(runner, List.of(job)));
            results = found.results();
            verdicts = found.verdicts();
        } else {
            RunnerSpec grid = runner.withCounts(new Counts(1, 0, sweep.runs()))
                    .withDefaultCounts(new Counts(1, 0, 1))
                    .withPrintsTable(false);
            results = terminal.interruptibly(new ScenarioSweep(grid)::run);
            verdicts = Judge.ofAnyLoad(results.points(), loads.get(0).load().objectives());
        }
        terminal.print(Format.TEXT.write(Specs.of(Report.of(results).metrics(shown.toArray(Metric[]::new)))
                .withVerdicts(verdicts)
                .document()));
        verdicts.notPassed().forEach(terminal::tell);
        boolean isSaved = report.out == null || saveVerdicts(report.out, results, verdicts);
        boolean isSavedForVllm = !report.savesVllmJson() || saveVllmJson(results);
        return ExitStatus.of(verdicts).provided(isSaved && isSavedForVllm);
    }

    private ScenarioSpec scenario(Endpoint endpoint, SweepFlags.SweptLoad swept, String command) {
        Scenario scenario = Scenario.of(endpoint, Specs.wrap(swept.load().workload(), Workload.class))
                .named("serve")
                .configure(test -> LiveFlags.observing(test, metrics)
                        .onProgress(ProgressDisplay.forSweep(terminal, report.quiet)));
        return Specs.of(scenario)
                .withParams(swept.params())
                .changing(test -> swept.load().applyInSweep(test).withFact("command", command));
    }

    /** Prints a progress line. Warnings, such as the location of a fallback copy, are printed even in quiet mode. */
    private void tell(String line) {
        if (!report.quiet || line.startsWith("# WARNING")) {
            terminal.tell(line);
        }
    }

    /** Saves the verdicts in the folder, and returns whether they and every run were saved. */
    private boolean saveVerdicts(Path out, Results results, Verdicts verdicts) {
        Optional<String> unsaved = SweepIndex.unsavedIn(out, results);
        try {
            if (!verdicts.lines().isEmpty()) {
                verdicts.saveIn(out);
            }
        } catch (IOException e) {
            unsaved = unsaved.or(() -> Optional.of("cannot write the verdict in " + out + ": " + Text.reason(e)));
        }
        unsaved.ifPresent(why -> terminal.tell("error: " + why));
        return unsaved.isEmpty();
    }

    private boolean saveVllmJson(Results results) {
        boolean isSaved = true;
        for (Point point : results.points()) {
            String load = Text.join("", point.params().entrySet(), param -> "-" + param.getKey() + param.getValue());
            for (int i = 0; i < point.runs().size(); i++) {
                VllmResultJson json = new VllmResultJson(point.runs().get(i), options, report);
                isSaved &= terminal.save(
                        json.file(load + (point.runs().size() > 1 ? "-run" + (i + 1) : "")), json::saveTo);
            }
        }
        return isSaved;
    }
}
