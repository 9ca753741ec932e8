package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.RunResult;
import java.util.List;
import java.util.function.Consumer;

/**
 * The observer that {@code ServerMetrics} returns. {@code LoadTest.observe} puts its page in the plan, so that all of a run's pages are
 * read together. It reads the page by itself only if other code begins it.
 *
 * @param page a route, a URL, or the word that turns the reading off
 */
public record NamedPage(String page) implements BuiltInObserver {
    public NamedPage {
        ClientSettings.SERVER_METRICS
                .type()
                .read("the metrics page", List.of(Checks.notNull("the metrics page", page)));
    }

    @Override
    public Consumer<RunResult> begin(Observation run) {
        RunPlan plan = RunPlan.UNKNOWN.withClient(Settings.of(ClientSettings.SERVER_METRICS, List.of(page)));
        return MetricsMonitor.of(plan, Specs.of(run.endpoint()), List.of(), "")
                .map(monitor -> monitor.begin(run))
                .orElse(result -> {});
    }

    /** The generated {@code toString} would show a password in the URL. */
    @Override
    public String toString() {
        return Secrets.withoutUrlCredentials(page);
    }
}
