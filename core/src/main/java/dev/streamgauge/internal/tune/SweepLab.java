package dev.streamgauge.internal.tune;

import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Tuner;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.deploy.Launchers;
import dev.streamgauge.internal.engine.FailureCause;
import dev.streamgauge.internal.scenario.RunnerSpec;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.store.Ledger;
import dev.streamgauge.internal.sweep.SteeredSweep;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.LaunchPlan;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;

/** A runner's points as a lab. */
public final class SweepLab implements Lab {
    /** After so many first starts have failed with the same words, the settings are not what is wrong. */
    private static final int ALIKE_FAILURES = 3;

    private final RunnerSpec runner;
    private final Ledger ledger;
    private final int budget;
    private final SteeredSweep sweep;
    private List<SteeredSweep.Choice> choices = List.of();
    private List<Setting> settings = List.of();
    private final List<String> failuresBeforeAnyRun = new ArrayList<>();
    private boolean hasRun;

    /** {@code script} starts the best point's server; it is empty if there is none, or it is not ours to start. */
    public record Tuned(
            Optional<Point> best, Optional<Comparison> gain, Results results, List<String> answer, String script)
            implements Tuner.Outcome {
        @Override
        public String toString() {
            return String.join("\n", answer) + (script.isEmpty() ? "" : "\n\n" + script.stripTrailing());
        }
    }

    private SweepLab(TunerSpec spec, Ledger ledger) {
        this.runner = spec.runner();
        this.ledger = ledger;
        this.budget = spec.starts();
        this.sweep = new SteeredSweep(runner, true, this::starting);
    }

    public static Tuned tune(TunerSpec spec) {
        SweepLab lab = new SweepLab(
                spec,
                Uncheck.get(() -> new Ledger(
                        spec.runner().folder(),
                        warning -> spec.runner().output().accept("# WARNING: " + warning))));
        try (SteeredSweep sweep = lab.sweep) {
            lab.choices = Copies.filtered(sweep.declared(), choice -> !choice.isSkipped());
            lab.settings = Copies.mapped(lab.choices, choice -> new Setting(choice.params(), choice.server()));
            if (lab.choices.isEmpty()) {
                throw LaunchException.missing("Nothing ran, because every point was skipped");
            }
            Tuning.Result found =
                    new Tuning(spec, lab, lab.choices.get(0).counts().forks()).run();
            String script = found.setting().stream()
                    .boxed()
                    .flatMap(setting -> lab.choices.get(setting).launcher().flatMap(Launchers::planOf).stream())
                    .map(LaunchPlan::toShellScript)
                    .collect(Collectors.joining());
            return new Tuned(found.best(), found.gain(), sweep.results(), found.answer(), script);
        }
    }

    private void starting() {
        ledger.countStart();
        runner.output().accept("# Start " + ledger.starts() + " of at most " + budget);
        save();
    }

    private void save() {
        try {
            ledger.save();
        } catch (IOException e) {
            runner.output().accept("# WARNING: cannot save to the output folder: " + Text.reason(e));
        }
    }

    @Override
    public List<Setting> settings() {
        return settings;
    }

    @Override
    public boolean holds(int setting, int forks) {
        SteeredSweep.Choice choice = choices.get(setting);
        return ledger.failureOf(keyOf(choice, forks)) != null
                || sweep.holds(choice, forks, choice.counts().iterations());
    }

    @Override
    public Point measure(int setting, int forks) {
        SteeredSweep.Choice choice = choices.get(setting);
        Point point =
                sweep.measure(choice, forks, choice.counts().iterations(), ledger.failureOf(keyOf(choice, forks)));
        hasRun |= !point.forks().isEmpty();
        boolean isOutsideSettings = false;
        if (choice.thrown() instanceof LaunchException failed) {
            isOutsideSettings = failed.isMissingRequirement() || FailureCause.liesOutsideSettings(Text.reason(failed));
            stopIfNothingCanStart(failed, isOutsideSettings);
        }
        if (isOutsideSettings) {
            // A later attempt tries this setting again, and this start does not use up its budget.
            ledger.uncountStart();
        } else if (point.failure().isPresent() && !Thread.currentThread().isInterrupted()) {
            ledger.failed(keyOf(choice, forks), Text.oneLine(point.failure().get(), 2000));
        }
        save();
        return point;
    }

    private void stopIfNothingCanStart(LaunchException failed, boolean isOutsideSettings) {
        if (hasRun) {
            return;
        }
        // Times, ports and the names of logs differ from one start to the next.
        failuresBeforeAnyRun.add(Text.reason(failed).replaceAll("\\d+", ""));
        boolean failsAlike = failuresBeforeAnyRun.size() >= ALIKE_FAILURES
                && Set.copyOf(failuresBeforeAnyRun).size() == 1
                && !Text.reason(failed).contains(FailureCause.INTRODUCTION)
                && !FailureCause.isOutOfMemory(Text.reason(failed));
        if (failsAlike || (isOutsideSettings && failuresBeforeAnyRun.size() == 1)) {
            throw failed;
        }
    }

    private static String keyOf(SteeredSweep.Choice choice, int fork) {
        return choice.id() + "/" + fork;
    }

    @Override
    public int starts() {
        return ledger.starts();
    }

    @Override
    public Duration spent() {
        return ledger.spent();
    }
}
