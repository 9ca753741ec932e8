package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Text;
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

/**
 * Decides which Prometheus pages a run reads and whether to go on reading them, and has {@link ServerFigures} do that.
 *
 * @param owner the {@code owned_by} of the server's model
 */
public record MetricsMonitor(List<PageAddress> addresses, Reason reason, WorkerDiscovery discovery, String owner)
        implements BuiltInObserver {
    /** A router passes on its workers' {@code owned_by}, or has one of its own. A server with any other is not asked for workers. */
    private static final String OWNERS_BEHIND_A_ROUTER = "vllm|sglang|tensorrt_llm|local|streamgauge.*";

    /** Why the pages are read. */
    public enum Reason {
        /** The user or the server's router named them, and the user is told if they are of no use. */
        NAMED,
        /** Streamgauge started the server. Its engine may have its metrics turned off. */
        LAUNCHED,
        /** The server is someone else's, and may be anything. It is asked once, and left alone unless it has an engine's page. */
        GUESSED
    }

    /**
     * Returns empty if the run reads no page.
     *
     * @param launched the pages of a server or a fleet that Streamgauge started; empty for any other server
     */
    public static Optional<MetricsMonitor> of(
            RunPlan plan, EndpointSpec endpoint, List<PageAddress> launched, String owner) {
        List<String> named = plan.client().get(ClientSettings.SERVER_METRICS);
        String ownRoute = launched.size() == 1 ? launched.get(0).path() : PageAddress.routeOf(owner);
        WorkerDiscovery discovery = new WorkerDiscovery(endpoint, plan.client().get(ClientSettings.WORKER_HOSTS));
        if (named.contains(ClientSettings.NO_SERVER_METRICS)) {
            return Optional.empty();
        }
        if (!named.isEmpty()) {
            return Optional.of(
                    new MetricsMonitor(PageAddress.named(named, endpoint, ownRoute), Reason.NAMED, discovery, owner));
        }
        // Without the checks the engine is not known, so its page's route is not. A page would count the other shards'
        // requests too.
        boolean isGuessable = !plan.client().get(ClientSettings.SKIP_CHECKS)
                && plan.workloads().values().stream().noneMatch(CustomApiSettings::isCustom);
        if (plan.shard().count() > 1 || (launched.isEmpty() && !isGuessable)) {
            return Optional.empty();
        }
        return Optional.of(
                launched.isEmpty()
                        ? new MetricsMonitor(
                                PageAddress.ofEveryServer(endpoint, ownRoute), Reason.GUESSED, discovery, owner)
                        : new MetricsMonitor(launched, Reason.LAUNCHED, discovery, owner));
    }

    @Override
    public Consumer<RunResult> begin(Observation run) {
        boolean mayBeRouter = owner.matches(OWNERS_BEHIND_A_ROUTER)
                && discovery.endpoint().replicas().isEmpty();
        if (mayBeRouter && reason == Reason.NAMED && addresses.size() > 1) {
            return read(discovery.withRoles(addresses), true, true, run);
        }
        List<ListedWorker> workers =
                mayBeRouter && reason != Reason.NAMED && addresses.size() == 1 ? discovery.listed() : List.of();
        if (workers.isEmpty()) {
            boolean areOfWorkers =
                    reason != Reason.GUESSED && discovery.endpoint().replicas().isEmpty() && addresses.size() > 1;
            return read(addresses, reason == Reason.NAMED, areOfWorkers, run);
        }
        List<String> forbidden = discovery.forbiddenHosts(workers);
        if (forbidden.isEmpty()) {
            return read(discovery.pagesOf(workers, PageAddress.routeOf(owner)), true, true, run);
        }
        run.finding(ServerFigures.noFigures(
                "the server is a router whose workers are on hosts that you have not named. To read their metrics, allow those hosts: "
                        + ClientSettings.WORKER_HOSTS.flag() + " " + Text.oneLine(String.join(",", forbidden), 400)
                        + " (or LoadTest.workerHosts)"));
        return result -> {};
    }

    private Consumer<RunResult> read(
            List<PageAddress> chosen, boolean reportsProblems, boolean areOfWorkers, Observation run) {
        List<ScrapedPage> pages = chosen.stream().map(ScrapedPage::new).toList();
        pages.forEach(ScrapedPage::read);
        List<ScrapedPage> usable =
                pages.stream().filter(page -> page.problem().isEmpty()).toList();
        for (ScrapedPage page : pages) {
            page.problem().ifPresent(problem -> {
                if (reportsProblems || (areOfWorkers && !usable.isEmpty())) {
                    run.finding(Finding.note(
                            Finding.Kind.SERVER_METRICS,
                            "The metrics page " + page.address + " " + problem
                                    + ", so it was not used. Name the Prometheus page of the engine itself."));
                }
                page.close();
            });
        }
        if (usable.isEmpty()) {
            run.metadata("server.metrics", "none at " + chosen.get(0).path());
            return result -> {};
        }
        // With a page missing, the workers' numbers would not be the fleet's.
        ServerFigures figures = new ServerFigures(usable, areOfWorkers && usable.size() == pages.size(), run);
        return result -> {
            try {
                figures.end((MeasuredRun) result, reason == Reason.LAUNCHED);
            } finally {
                usable.forEach(ScrapedPage::close);
            }
        };
    }
}
