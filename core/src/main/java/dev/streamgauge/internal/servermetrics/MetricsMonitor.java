package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.observer.BuiltInObserver;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides which Prometheus pages a run reads and whether to go on reading them, and has {@link ServerFigures} do that. */
public record MetricsMonitor(List<PageAddress> addresses, Reason reason) implements BuiltInObserver {
    /** Why the pages are read. */
    public enum Reason {
        /** The user named them, and is told if they are of no use. */
        NAMED,
        /** Streamgauge started the server. Its engine may have its metrics turned off. */
        LAUNCHED,
        /** The server is someone else's, and may be anything. It is asked once, and left alone unless it has an engine's page. */
        GUESSED
    }

    /**
     * Returns empty if the run reads no page.
     *
     * @param launchedRoute where a server that Streamgauge started has its page; null for any other server
     * @param owner the {@code owned_by} of the server's model
     */
    public static Optional<MetricsMonitor> of(
            RunPlan plan, EndpointSpec endpoint, @Nullable String launchedRoute, String owner) {
        List<String> named = plan.client().get(ClientSettings.SERVER_METRICS);
        String ownRoute = launchedRoute != null ? launchedRoute : PageAddress.routeOf(owner);
        if (named.contains(ClientSettings.NO_SERVER_METRICS)) {
            return Optional.empty();
        }
        if (!named.isEmpty()) {
            return Optional.of(new MetricsMonitor(PageAddress.named(named, endpoint, ownRoute), Reason.NAMED));
        }
        // Without the checks the engine is not known, so its page's route is not. A page would count the other shards'
        // requests too.
        boolean isGuessable = !plan.client().get(ClientSettings.SKIP_CHECKS)
                && plan.workloads().values().stream().noneMatch(CustomApiSettings::isCustom);
        if (plan.shard().count() > 1 || (launchedRoute == null && !isGuessable)) {
            return Optional.empty();
        }
        return Optional.of(new MetricsMonitor(
                PageAddress.ofEveryServer(endpoint, ownRoute),
                launchedRoute != null ? Reason.LAUNCHED : Reason.GUESSED));
    }

    @Override
    public Consumer<RunResult> begin(Observation run) {
        List<ScrapedPage> pages = addresses.stream().map(ScrapedPage::new).toList();
        pages.forEach(ScrapedPage::read);
        List<ScrapedPage> usable =
                pages.stream().filter(page -> page.problem().isEmpty()).toList();
        for (ScrapedPage page : pages) {
            page.problem().ifPresent(problem -> {
                if (reason == Reason.NAMED) {
                    run.finding(Finding.note(
                            Finding.Kind.SERVER_METRICS,
                            "The metrics page " + page.address + " " + problem
                                    + ", so it was not used. Name the Prometheus page of the engine itself."));
                }
                page.close();
            });
        }
        if (usable.isEmpty()) {
            run.metadata("server.metrics", "none at " + addresses.get(0).path());
            return result -> {};
        }
        ServerFigures figures = new ServerFigures(usable, run);
        return result -> {
            try {
                figures.end((MeasuredRun) result, reason == Reason.LAUNCHED);
            } finally {
                usable.forEach(ScrapedPage::close);
            }
        };
    }
}
