package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.measure.CacheHits;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.MetricSample;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.CustomApiSettings;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reads a run's pages from its start to its end, and adds their figures to the result. If the pages cannot be shown to count the run's own
 * requests and no others, it adds no figure, and a finding says why.
 */
final class ServerFigures {
    /** The pages are read at every tick of a run's first seconds, so that a short run has peaks too, and then once a second. */
    private static final Duration TICK = Duration.ofMillis(250);

    private static final int EARLY_TICKS = 12;
    private static final int TICKS_PER_LATER_READ = 4;

    /** An engine may count a request just after it has sent the end of the reply. */
    private static final Duration SETTLE_PAUSE = Duration.ofMillis(100);

    private static final int MAX_SETTLE_READS = 3;
    private static final String NAME_THE_PAGES = "name each worker's own page (--server-metrics, or ServerMetrics.at)";

    private final List<ScrapedPage> pages;
    private final Observer.Observation run;
    private final MetricSample.Taker timeline;
    private final GaugeReadings gauges;
    private final CounterIncrease increase;
    private final Optional<FleetFigures> fleet;
    private final ExecutorService poller;

    /** Begins to read the pages. Each must have been read once. {@code areOfWorkers} says that each also gets figures of its own. */
    ServerFigures(List<ScrapedPage> pages, boolean areOfWorkers, Observer.Observation run) {
        this.pages = pages;
        this.run = run;
        this.timeline = run instanceof MetricSample.Taker taker ? taker : MetricSample.Taker.NONE;
        this.increase = new CounterIncrease(pages, true);
        Optional<FleetFigures> ofWorkers = areOfWorkers ? Optional.of(new FleetFigures(pages)) : Optional.empty();
        this.fleet = ofWorkers;
        GaugeReadings readings = new GaugeReadings(timeline);
        this.gauges = readings;
        AtomicLong ticks = new AtomicLong();
        this.poller = Threads.repeat("streamgauge-metrics", TICK, () -> {
            boolean isDue = ticks.incrementAndGet() <= EARLY_TICKS || ticks.get() % TICKS_PER_LATER_READ == 0;
            if (isDue
                    && pages.stream().allMatch(page -> page.isOfOneProcess() && page.read())
                    && pages.stream().allMatch(ScrapedPage::isOfOneProcess)) {
                readings.add(pages);
                ofWorkers.ifPresent(FleetFigures::readGauges);
            }
        });
    }

    /** {@code isLaunched} says that the pages are known to be those of the server under load. */
    void end(MeasuredRun result, boolean isLaunched) {
        Threads.finish(poller);
        if (Summaries.requestsOf(result) == 0) {
            return;
        }
        readUntilSettled(result);
        Optional<Finding> obstacle = pageObstacle()
                .or(() -> CountMismatch.between(increase, result).map(mismatch -> findingOf(mismatch, result)));
        obstacle.ifPresent(run::finding);
        if (obstacle.isEmpty()) {
            gauges.addAcceptance(pages);
            gauges.peaks().forEach(run::score);
            reportCounters(result);
            reportAcceptance();
            // Engines differ in whether a request's times on its two workers overlap, so those cannot be subtracted
            // from the client's.
            if (pages.stream().noneMatch(page -> page.address.role() == Role.PREFILL)) {
                new EngineTimes(increase, result).report(run);
            }
            fleet.ifPresent(figures -> figures.report(increase, result, run));
            pages.get(0).latest().cacheSettings().forEach((key, value) -> run.metadata("server.config." + key, value));
        } else if (isLaunched
                && pages.stream()
                        .allMatch(
                                page -> page.isOfOneProcess() && page.problem().isPresent())) {
            // The server has died or hangs, and its last queue and cache use may show why.
            gauges.peaks().forEach(run::score);
        } else {
            timeline.discardReadings();
        }
    }

    private void readUntilSettled(MeasuredRun result) {
        pages.forEach(ScrapedPage::read);
        for (int i = 0; i < MAX_SETTLE_READS && pageObstacle().isEmpty() && isBehind(result); i++) {
            Waits.sleep(SETTLE_PAUSE);
            pages.forEach(ScrapedPage::read);
        }
    }

    private boolean isBehind(MeasuredRun result) {
        return increase.finishedRequests()
                        .filter(count -> count < result.successful())
                        .isPresent()
                || CountMismatch.between(increase, result)
                        .filter(mismatch -> !mismatch.isHigher())
                        .isPresent();
    }

    private Optional<Finding> pageObstacle() {
        for (ScrapedPage page : pages) {
            Optional<ScrapedPage> twin = pages.stream()
                    .filter(other -> other != page && other.latest().isOfSameProcessAs(page.latest()))
                    .findFirst();
            if (twin.isPresent()) {
                return Optional.of(noFigures(page.address + " and " + twin.get().address
                        + " are pages of one server, which would count twice; name it once"));
            }
            if (!page.isOfOneProcess()) {
                return Optional.of(noFigures(
                        page.address + " was served by different processes, whose counters cannot be subtracted."
                                + " Either the server restarted, or it is a router; for a router, " + NAME_THE_PAGES));
            }
            if (page.problem().isPresent()) {
                return Optional.of(noFigures(
                        "after the run " + page.address + " " + page.problem().get()));
            }
        }
        return Optional.empty();
    }

    private static Finding findingOf(CountMismatch mismatch, MeasuredRun result) {
        if (result.plan().workloads().values().stream().anyMatch(CustomApiSettings::isCustom)) {
            return noFigures(mismatch.counts() + ". A service's requests need not be its model's");
        }
        if (result.plan().shard().count() > 1) {
            return noFigures(mismatch.counts() + ", as one shard of the load");
        }
        if (mismatch.isHigher()) {
            return Finding.warning(
                    Finding.Kind.OTHER_TRAFFIC,
                    "Another client may have been using the server: " + mismatch.counts()
                            + ". So the run has no server figures.");
        }
        return noFigures(mismatch.counts() + ". If other servers took the rest, as behind a router, " + NAME_THE_PAGES);
    }

    static Finding noFigures(String why) {
        return Finding.note(Finding.Kind.SERVER_METRICS, "The run has no server figures, because " + why + ".");
    }

    private void reportCounters(RunResult result) {
        increase.of(ServerMetric.INPUT_TOKENS)
                .ifPresent(tokens -> run.metadata("server.inputTokens", Text.plain(tokens)));
        increase.of(ServerMetric.OUTPUT_TOKENS)
                .ifPresent(tokens -> run.metadata("server.outputTokens", Text.plain(tokens)));
        hitRate().ifPresent(share -> {
            run.score(Metric.PREFIX_CACHE_HIT_RATE, share);
            if (result.findings().stream()
                    .noneMatch(finding -> finding.isWarning() && finding.kind().equals(Finding.Kind.PREFIX_CACHE))) {
                CacheHits.warningOf(result, share).ifPresent(run::finding);
            }
        });
        increase.of(ServerMetric.PREEMPTIONS).ifPresent(count -> {
            run.score(Metric.PREEMPTIONS, count);
            if (count > 0) {
                run.finding(
                        Finding.warning(
                                Finding.Kind.PREEMPTIONS,
                                "The server's KV cache was full and it made "
                                        + Text.count(Math.round(count), "preemption")
                                        + ", each of which repeats work. Lower the concurrency, or give the cache more memory."));
            }
        });
    }

    /** With its prefix cache off, vLLM counts no queries, and has had no hits. */
    private Optional<Double> hitRate() {
        return increase.ratio(ServerMetric.CACHE_HITS, ServerMetric.CACHE_QUERIES)
                .or(() -> increase.of(ServerMetric.CACHE_QUERIES).filter(queries -> queries == 0));
    }

    /** Counters are exact, and a gauge shows only the latest steps, so a gauge's mean is used only if the engine has no counters. */
    private void reportAcceptance() {
        increase.ratio(ServerMetric.ACCEPTED_TOKENS, ServerMetric.DRAFT_TOKENS)
                .or(() -> gauges.meanOf(ServerMetric.ACCEPTANCE_RATE))
                .ifPresent(share -> run.score(Metric.SPECULATIVE_ACCEPTANCE, share));
        increase.ratio(ServerMetric.ACCEPTED_TOKENS, ServerMetric.DRAFTS)
                .map(accepted -> 1 + accepted)
                .or(() -> increase.ratio(ServerMetric.OUTPUT_TOKENS, ServerMetric.VERIFICATIONS))
                .or(() -> gauges.meanOf(ServerMetric.ACCEPTANCE_LENGTH))
                .ifPresent(length -> run.score(Metric.ACCEPTANCE_LENGTH, length));
    }
}
