package dev.streamgauge.internal.measure;

import static dev.streamgauge.internal.plan.WorkloadSettings.GOODPUT_LIMITS;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.plan.GoodputLimits;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.samples.RequestLatency;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
import dev.streamgauge.internal.samples.SoftValue;
import dev.streamgauge.internal.samples.TimeRange;
import dev.streamgauge.internal.samples.Timeline;
import dev.streamgauge.internal.samples.Totals;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.steadystate.StageTimeline;
import dev.streamgauge.internal.steadystate.SteadyStateAnalysis;
import dev.streamgauge.result.Failure;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.Scores;
import dev.streamgauge.result.TimelineSecond;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link RunResult} by computing every figure from a run's {@link RunData}. It also slices the run by part,
 * turn, replica, adapter, stage and steady state. Latencies, slices and the timeline are computed on first use. To save
 * memory, a run can leave its samples on disk and read them again when they are asked for.
 */
public final class MeasuredRun implements RunResult {
    /** The run's data with an empty window. The real window is in {@link #sampleData}. */
    private final RunData header;

    private final Supplier<SampleData> sampleData;
    /** Gives the latencies that can be had without the rows, by name. It gives none for a run that is in memory. */
    private final Supplier<Map<String, Samples>> storedLatencies;

    private final int rows;
    private final long durationNanos;
    private final List<String> parts;
    private final boolean isLiveWindow;
    private final int successful;
    private final long inputTokens;
    private final long outputTokens;
    private final int failed;
    private final int cancelled;
    private final ServedWork served;

    private volatile @Nullable Scores scores;
    private volatile @Nullable SteadyStateAnalysis analysis;

    /** Holds the samples and what has been computed from them, which is nearly all of a run's memory. */
    private static final class SampleData {
        final Window window;
        final Map<String, Samples> latencies = new ConcurrentHashMap<>();
        final Map<Slice, MeasuredRun> slices = new ConcurrentHashMap<>();
        volatile @Nullable List<TimelineSecond> timeline;

        SampleData(Window window) {
            this.window = window;
        }
    }

    public MeasuredRun(RunData data) {
        this(data, false);
    }

    private MeasuredRun(RunData data, boolean isLiveWindow) {
        SampleData samples = new SampleData(data.window());
        this.header = data.withWindow(Window.EMPTY);
        this.sampleData = () -> samples;
        this.storedLatencies = Map::of;
        this.rows = data.window().rows().size();
        this.durationNanos = data.window().durationNanos();
        this.parts = List.copyOf(data.window().parts().keySet());
        this.isLiveWindow = isLiveWindow;
        Totals totals = window().totals();
        this.successful =
                (int) (totals == null ? sum(row -> 1) : totals.succeeded().sum());
        this.failed = (int)
                (totals == null
                        ? window().count(row -> !row.isSuccessful() && !row.isCancelled())
                        : totals.failed().sum());
        this.cancelled = (int)
                (totals == null
                        ? window().count(RequestRow::isCancelled)
                        : totals.cancelled().sum());
        this.inputTokens = totals == null ? sum(row -> row.inputTokens().orElse(0)) : totals.inputTokens();
        this.outputTokens = totals == null ? sum(row -> row.outputTokens) : totals.outputTokens();
        this.served = Objects.requireNonNullElse(
                data.served(), new ServedWork(successful, (double) inputTokens, (double) outputTokens));
    }

    private MeasuredRun(MeasuredRun same, RunData header, Supplier<SampleData> sampleData) {
        this.header = header;
        this.sampleData = sampleData;
        this.storedLatencies = same.storedLatencies;
        this.rows = same.rows;
        this.durationNanos = same.durationNanos;
        this.parts = same.parts;
        this.isLiveWindow = same.isLiveWindow;
        this.successful = same.successful;
        this.failed = same.failed;
        this.cancelled = same.cancelled;
        this.inputTokens = same.inputTokens;
        this.outputTokens = same.outputTokens;
        this.served = same.served;
        this.analysis = same.analysis;
    }

    private MeasuredRun(
            RunData data,
            PrecomputedFigures figures,
            Supplier<Map<String, Samples>> latencies,
            Supplier<Window> window) {
        this.header = data.withWindow(Window.EMPTY);
        this.sampleData = new SoftValue<>(() -> new SampleData(window.get()));
        this.storedLatencies = SoftValue.weak(latencies);
        this.rows = figures.rows();
        this.durationNanos = data.window().durationNanos();
        this.parts = figures.parts();
        this.isLiveWindow = false;
        this.successful = figures.successful();
        this.failed = figures.failed();
        this.cancelled = figures.cancelled();
        this.inputTokens = figures.inputTokens();
        this.outputTokens = figures.outputTokens();
        this.served = Objects.requireNonNullElse(
                data.served(), new ServedWork(successful, (double) inputTokens, (double) outputTokens));
        this.analysis =
                figures.whyNoSteadyState().isEmpty() ? null : SteadyStateAnalysis.none(figures.whyNoSteadyState());
    }

    /** Makes a run that has only these figures in memory, and reads its latencies or its window when they are asked for. Of the data's own window only the duration counts. */
    public static MeasuredRun onDisk(
            RunData data,
            PrecomputedFigures figures,
            Supplier<Map<String, Samples>> latencies,
            Supplier<Window> window,
            Interner names) {
        MeasuredRun run = new MeasuredRun(data.withMetadata(names.texts(data.metadata())), figures, latencies, window);
        run.scores = new RunScores(run, new ListedScores(names.figures(figures.scores())));
        return run;
    }

    public PrecomputedFigures precomputed() {
        return new PrecomputedFigures(
                rows,
                parts,
                successful,
                failed,
                cancelled,
                inputTokens,
                outputTokens,
                steadyStateAnalysis().whyNone(),
                Summaries.figures(scores()));
    }

    /** Returns how many rows the run has, without reading them. */
    public int rowCount() {
        return rows;
    }

    /** Returns the same run with a GPU count that it did not record. */
    public MeasuredRun onGpus(int gpus) {
        return new MeasuredRun(
                this,
                header.plus(Map.of("server.gpus", Integer.toString(gpus)), Map.of(), List.of()),
                new SoftValue<>(() -> new SampleData(window())));
    }

    /** Returns the same run with more metadata. The scores are reused, so no figure may depend on that metadata. */
    public MeasuredRun marked(Map<String, String> metadata) {
        MeasuredRun marked = new MeasuredRun(this, header.plus(metadata, Map.of(), List.of()), sampleData);
        marked.scores = scores;
        return marked;
    }

    /**
     * Wraps the requests that ended in a few seconds of a running test. Such a window is too short for steady-state
     * analysis, so its scores list no slices.
     */
    public static MeasuredRun ofWindow(RunData data) {
        return new MeasuredRun(data, true);
    }

    public RunData data() {
        return header.withWindow(window());
    }

    /** Says which slice of a run this result is, or returns empty if it is the whole run. */
    public Optional<Slice> slice() {
        return Optional.ofNullable(header.slice());
    }

    private boolean isTimeSpan() {
        return slice().filter(Slice::isTimeSpan).isPresent();
    }

    @Override
    public RunPlan plan() {
        return header.plan();
    }

    /** The most requests or conversations that were under way at once, or the number that were sent if all were due at the start. */
    public int peakSessions() {
        if (achievedRate().isEmpty()) {
            return (int) Math.min(Integer.MAX_VALUE, window().count(RequestRow::isArrival));
        }
        return turnFigures().conversations().isEmpty()
                ? peakConcurrency()
                : turnFigures().peakConversations().orElse(peakConcurrency());
    }

    public Window window() {
        return sampleData.get().window;
    }

    Stream<RequestRow> successes() {
        return window().rows().stream().filter(RequestRow::isSuccessful);
    }

    /** Sums a count over the requests that succeeded. */
    long sum(ToLongFunction<RequestRow> count) {
        return window().sum(row -> row.isSuccessful() ? count.applyAsLong(row) : 0);
    }

    /** How many of the requests that succeeded pass the test. */
    long count(Predicate<RequestRow> test) {
        return sum(row -> test.test(row) ? 1 : 0);
    }

    /** Returns a phrase such as "3 of 40 replies". */
    String shareOfReplies(long count) {
        return Text.count(count) + " of " + Text.count(successful) + " replies";
    }

    @Override
    public Instant startedAt() {
        return header.startedAt();
    }

    @Override
    public Duration duration() {
        return Duration.ofNanos(durationNanos);
    }

    @Override
    public boolean isComplete() {
        return header.complete();
    }

    @Override
    public int successful() {
        return successful;
    }

    @Override
    public int failed() {
        return failed;
    }

    @Override
    public double failureRate() {
        return failed() / (double) Math.max(1, successful + failed + cancelled);
    }

    @Override
    public int cancelled() {
        return cancelled;
    }

    @Override
    public Map<FailureKind, Integer> failures() {
        Totals totals = window().totals();
        return totals != null
                ? mostFrequentFirst(totals.failures())
                : countByFrequency(
                        window().rows().stream()
                                .flatMap(row -> row.failure().stream())
                                .map(Failure::kind),
                        window().rowSampling().failures());
    }

    @Override
    public List<Finding> findings() {
        return header.findings();
    }

    @Override
    public long inputTokens() {
        return inputTokens;
    }

    @Override
    public long outputTokens() {
        return outputTokens;
    }

    @Override
    public double requestThroughput() {
        return perSecond(served.requests());
    }

    @Override
    public double outputThroughput() {
        return perSecond(served.outputTokens());
    }

    @Override
    public double totalThroughput() {
        return perSecond(served.inputTokens() + served.outputTokens());
    }

    @Override
    public double goodput(Goodput limits) {
        return rateOf(row -> limits.isMetBy(row) ? 1 : 0);
    }

    /** Returns the rate per second of a count that each successful request has. */
    double rateOf(ToLongFunction<RequestRow> count) {
        return perSecond(sum(count) * (served.requests() / Math.max(1, sum(row -> 1))));
    }

    private double perSecond(double count) {
        return count == 0 ? 0 : count * 1e9 / Math.max(1, durationNanos);
    }

    @Override
    public long peakOutputThroughput() {
        // A run's last second is partial, so in a brief run no whole second shows the rate.
        return window().outputTokens()
                .since(window().outputTokens().first())
                .reduce(Math.round(outputThroughput()), Math::max);
    }

    @Override
    public int peakConcurrency() {
        return timeline().stream().map(TimelineSecond::peakConcurrency).reduce(0, Math::max);
    }

    @Override
    public OptionalDouble achievedRate() {
        LongSummaryStatistics sends = window().rows().stream()
                .filter(row -> row.dueNanos != RequestRow.ABSENT && row.isArrival())
                .mapToLong(row -> row.sentNanos)
                .summaryStatistics();
        long nanos = sends.getMax() - (isTimeSpan() ? window().fromNanos() : 0);
        return sends.getCount() == 0 || nanos <= 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(
                        window().count(row -> row.dueNanos != RequestRow.ABSENT && row.isArrival()) * 1e9 / nanos);
    }

    @Override
    public OptionalDouble tokensPerEvent() {
        long events = sum(row -> row.hasTimedEvents() ? row.tokenEvents : 0);
        long tokens = sum(row -> row.hasTimedEvents() ? row.outputTokens - row.hiddenReasoningTokens : 0);
        return events == 0 ? OptionalDouble.empty() : OptionalDouble.of(tokens / (double) events);
    }

    @Override
    public Latencies ttft() {
        return latencies(RequestLatency.TTFT);
    }

    @Override
    public Latencies tpot() {
        return latencies(RequestLatency.TPOT);
    }

    @Override
    public Latencies itl() {
        return storedOr("itl", () -> window().itl());
    }

    @Override
    public Latencies e2el() {
        return latencies(RequestLatency.E2EL);
    }

    @Override
    public Latencies timeToFirstEvent() {
        return latencies(RequestLatency.FIRST_EVENT);
    }

    @Override
    public Latencies timeToFirstAnswer() {
        return latencies(RequestLatency.FIRST_ANSWER);
    }

    @Override
    public Latencies sendDelay() {
        return latencies(RequestLatency.SEND_DELAY);
    }

    @Override
    public Latencies ttftFromDue() {
        return latencies(RequestLatency.TTFT_FROM_DUE);
    }

    @Override
    public Latencies e2elFromDue() {
        return latencies(RequestLatency.E2EL_FROM_DUE);
    }

    private Samples storedOr(String name, Supplier<Samples> fromWindow) {
        Samples stored = storedLatencies.get().get(name);
        return stored != null ? stored : fromWindow.get();
    }

    private Latencies latencies(RequestLatency latency) {
        return storedOr(latency.key, () -> latenciesOfWindow(latency));
    }

    private Samples latenciesOfWindow(RequestLatency latency) {
        Totals totals = window().totals();
        return totals != null
                ? totals.latency(latency)
                : sampleData.get().latencies.computeIfAbsent(latency.key, key -> latency.samplesOf(window().rows()));
    }

    @Override
    public Map<String, Integer> finishReasons() {
        return countByFrequency(
                successes().flatMap(row -> row.finishReason().stream()),
                window().rowSampling().successes());
    }

    /**
     * Counts each key, adding {@code weight} for each occurrence. The most frequent key comes first, and ties keep
     * their order of appearance.
     */
    static <K> Map<K, Integer> countByFrequency(Stream<K> keys, int weight) {
        Map<K, Long> counts = new LinkedHashMap<>();
        keys.forEach(key -> counts.merge(key, (long) weight, Long::sum));
        return mostFrequentFirst(counts);
    }

    private static <K> Map<K, Integer> mostFrequentFirst(Map<K, Long> counts) {
        Map<K, Integer> sorted = new LinkedHashMap<>();
        counts.entrySet().stream()
                .sorted(Map.Entry.<K, Long>comparingByValue().reversed())
                .forEach(count -> sorted.put(count.getKey(), count.getValue().intValue()));
        return Collections.unmodifiableMap(sorted);
    }

    @Override
    public List<RequestResult> requests() {
        return Collections.unmodifiableList(window().rows());
    }

    @Override
    public List<TimelineSecond> timeline() {
        SampleData samples = sampleData.get();
        List<TimelineSecond> seconds = samples.timeline;
        if (seconds == null) {
            seconds = Timeline.of(samples.window);
            samples.timeline = seconds;
        }
        return seconds;
    }

    @Override
    public Latencies conversationTime() {
        return storedOr(
                "conversation",
                () -> sampleData
                        .get()
                        .latencies
                        .computeIfAbsent(
                                "conversation",
                                name -> Samples.of(name, turnFigures().timedConversationNanos())));
    }

    TurnFigures turnFigures() {
        boolean isOneTurn =
                slice().filter(slice -> slice.kind() == Slice.Kind.TURN).isPresent();
        return TurnFigures.of(
                window(), isOneTurn || isTimeSpan(), header.metadata().containsKey("shards"));
    }

    @Override
    public RunResult turn(int turn) {
        return sliceWhere(Slice.numbered(Slice.Kind.TURN, turn), row -> row.turn == turn);
    }

    @Override
    public RunResult replica(int replica) {
        return sliceWhere(Slice.numbered(Slice.Kind.REPLICA, replica), row -> row.replica == replica);
    }

    @Override
    public RunResult adapter(String name) {
        return sliceWhere(new Slice(Slice.Kind.ADAPTER, name), row -> name.equals(row.adapter));
    }

    @Override
    public List<String> parts() {
        return parts;
    }

    @Override
    public RunResult part(String name) {
        Checks.require(
                parts().contains(name), "the part", name, parts().isEmpty() ? "a run of a mix" : "one of " + parts());
        return slice(
                new Slice(Slice.Kind.PART, name),
                () -> header.withWindow(window().ofPart(name))
                        .withPlan(plan().ofPart(name))
                        .withServed(null));
    }

    @Override
    public Optional<RunResult> steady() {
        return steadyStateAnalysis().steady().map(range -> during(Slice.STEADY, range));
    }

    public SteadyStateAnalysis steadyStateAnalysis() {
        SteadyStateAnalysis known = analysis;
        if (known == null) {
            known = isTimeSpan() || !plan().hasConstantLoad()
                    ? SteadyStateAnalysis.none("the load varied")
                    : SteadyStateAnalysis.of(window(), conversationTime().isEmpty() ? e2el() : conversationTime());
            analysis = known;
        }
        return known;
    }

    @Override
    public List<RunResult> stages() {
        StageTimeline stageTimeline = stageTimeline();
        return IntStream.rangeClosed(1, stageTimeline.stages().size())
                .mapToObj(stage -> during(Slice.numbered(Slice.Kind.STAGE, stage), stageTimeline.rangeOf(stage)))
                .toList();
    }

    StageTimeline stageTimeline() {
        return new StageTimeline(isTimeSpan() ? List.of() : header.stages());
    }

    /**
     * Returns the slice for a time range. If the run was stopped within the range, throughputs are taken only up to the
     * stop.
     */
    private RunResult during(Slice slice, TimeRange planned) {
        boolean wasCut = !header.complete()
                && window().toNanos() > planned.fromNanos()
                && window().toNanos() < planned.toNanos();
        TimeRange range = wasCut ? new TimeRange(planned.fromNanos(), window().toNanos()) : planned;
        return slice(
                slice, () -> header.withWindow(window().during(range)).withServed(ServedWork.during(range, window())));
    }

    private RunResult sliceWhere(Slice slice, Predicate<RequestRow> isWanted) {
        return slice(slice, () -> header.withWindow(window().where(isWanted)).withServed(null));
    }

    /** A slice keeps the whole run's findings, since they may bear on any of it, but not the scores that observers gave the whole. */
    private RunResult slice(Slice slice, Supplier<RunData> data) {
        return sampleData.get().slices.computeIfAbsent(slice, key -> {
            MeasuredRun sliced = new MeasuredRun(
                    data.get().withSlice(slice).withObserved(Map.of()).withReadings(List.of()));
            if (window().rowSampling().successes() > 1) {
                sliced.sampleData.get().timeline = Timeline.within(timeline(), sliced.window());
            }
            return sliced;
        });
    }

    @Override
    public Scores scores() {
        Scores known = scores;
        if (known == null) {
            known = new RunScores(
                    this, turnFigures(), slice().isEmpty() && !isLiveWindow, ownFigures(), header.observed());
            scores = known;
        }
        return known;
    }

    /** Returns the figures for which {@link RunResult} has no method. */
    private Map<Metric, Double> ownFigures() {
        Map<Metric, Double> figures = new LinkedHashMap<>();
        if (window().rows().stream().anyMatch(row -> row.inputs > 0)) {
            figures.put(Metric.INPUT_THROUGHPUT, rateOf(row -> row.inputs));
        }
        goodputTest().ifPresent(isGood -> figures.put(Metric.GOODPUT, rateOf(row -> isGood.test(row) ? 1 : 0)));
        if (cancelled > 0
                || plan().workloads().values().stream().anyMatch(part -> part.has(WorkloadSettings.CANCEL_AFTER))) {
            figures.put(Metric.CANCELLED_REQUESTS, (double) cancelled);
        }
        long throttled = window().sum(row -> row.throttled);
        if (throttled > 0) {
            figures.put(Metric.THROTTLED, (double) throttled);
        }
        List<StageTimeline.Recovery> recoveries = stageTimeline().recoveries(window());
        if (recoveries.stream().allMatch(recovery -> recovery.nanos().isPresent())) {
            recoveries.forEach(recovery ->
                    figures.merge(Metric.RECOVERY_TIME, recovery.nanos().getAsLong() / 1e9, Math::max));
        }
        return figures;
    }

    /** Returns the test of whether a request meets the goodput limits of its own part. It is empty unless every part has limits. */
    Optional<Predicate<RequestRow>> goodputTest() {
        Map<String, Goodput> byPart = new HashMap<>();
        for (Map.Entry<String, Settings> part : plan().workloads().entrySet()) {
            if (!part.getValue().has(GOODPUT_LIMITS)) {
                return Optional.empty();
            }
            byPart.put(
                    part.getKey(), Specs.wrap(new GoodputLimits(part.getValue().get(GOODPUT_LIMITS)), Goodput.class));
        }
        return Optional.of(row -> {
            Goodput limits = byPart.get(plan().isMix() ? row.part : "");
            return limits != null && limits.isMetBy(row);
        });
    }

    @Override
    public Map<String, String> metadata() {
        return header.metadata();
    }

    @Override
    public String toString() {
        return render(new ResultTable(ResultTable.LATENCIES, List.of(99.0)));
    }

    public String render(ResultTable table) {
        return table.render(
                this, turnFigures(), window().sum(row -> row.retries), steadyStateAnalysis(), header.observed());
    }
}
