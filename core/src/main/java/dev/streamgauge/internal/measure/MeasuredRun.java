package dev.streamgauge.internal.measure;

import static dev.streamgauge.internal.plan.WorkloadSettings.GOODPUT_LIMITS;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SoftValue;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.metric.Slice;
import dev.streamgauge.internal.plan.GoodputLimits;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.samples.RequestLatency;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Samples;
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

/** The one implementation of {@link RunResult}. Latencies are sorted on first use. */
public final class MeasuredRun implements RunResult {
    /** Its window is empty, since {@link #kept} has that. */
    private final RunData head;

    private final Supplier<Kept> kept;
    private final long durationNanos;
    private final List<String> parts;
    private final boolean isLiveWindow;
    private final int successful;
    private final long inputTokens;
    private final long outputTokens;
    private final int failed;
    private final ServedWork served;

    private volatile @Nullable Scores scores;
    private volatile @Nullable SteadyStateAnalysis course;

    /** The samples and what has been worked out from them, which is nearly all of a run's memory. */
    private static final class Kept {
        final Window window;
        final Map<String, Samples> latencies = new ConcurrentHashMap<>();
        final Map<Slice, MeasuredRun> slices = new ConcurrentHashMap<>();
        volatile @Nullable List<TimelineSecond> timeline;

        Kept(Window window) {
            this.window = window;
        }
    }

    public MeasuredRun(RunData data) {
        this(data, false);
    }

    private MeasuredRun(RunData data, boolean isLiveWindow) {
        Kept samples = new Kept(data.window());
        this.head = data.withWindow(Window.EMPTY);
        this.kept = () -> samples;
        this.durationNanos = data.window().durationNanos();
        this.parts = List.copyOf(data.window().parts().keySet());
        this.isLiveWindow = isLiveWindow;
        Totals totals = window().totals();
        this.successful =
                (int) (totals == null ? sum(row -> 1) : totals.succeeded().sum());
        this.failed = (int)
                (totals == null
                        ? window().count(row -> !row.isSuccessful())
                        : totals.failed().sum());
        this.inputTokens = totals == null ? sum(row -> row.inputTokens().orElse(0)) : totals.inputTokens();
        this.outputTokens = totals == null ? sum(row -> row.outputTokens) : totals.outputTokens();
        this.served = Objects.requireNonNullElse(
                data.served(), new ServedWork(successful, (double) inputTokens, (double) outputTokens));
    }

    private MeasuredRun(MeasuredRun same, RunData head, Supplier<Kept> kept) {
        this.head = head;
        this.kept = kept;
        this.durationNanos = same.durationNanos;
        this.parts = same.parts;
        this.isLiveWindow = same.isLiveWindow;
        this.successful = same.successful;
        this.failed = same.failed;
        this.inputTokens = same.inputTokens;
        this.outputTokens = same.outputTokens;
        this.served = same.served;
        this.course = same.course;
    }

    /** The same run with only its listed figures in memory. Its samples are read again when they are asked for. */
    public MeasuredRun shelved(Supplier<Window> reader, Interner names) {
        RunData lean = head.withMetadata(names.texts(head.metadata()));
        Map<Metric, Double> listed = names.figures(scores());
        steadyStateAnalysis();
        MeasuredRun shelved = new MeasuredRun(this, lean, new SoftValue<>(() -> new Kept(reader.get())));
        shelved.scores = new RunScores(shelved, new ListedScores(listed));
        return shelved;
    }

    /** With a count of GPUs that it did not record. */
    public MeasuredRun onGpus(int gpus) {
        return new MeasuredRun(
                this,
                head.plus(Map.of("server.gpus", Integer.toString(gpus)), Map.of(), List.of()),
                new SoftValue<>(() -> new Kept(window())));
    }

    /** With more metadata, on which no figure may depend. */
    public MeasuredRun marked(Map<String, String> metadata) {
        MeasuredRun marked = new MeasuredRun(this, head.plus(metadata, Map.of(), List.of()), kept);
        marked.scores = scores;
        return marked;
    }

    /** What ended in a few seconds of a run that is going on. It is too short to have a course of its own. */
    public static MeasuredRun ofWindow(RunData data) {
        return new MeasuredRun(data, true);
    }

    public RunData data() {
        return head.withWindow(window());
    }

    /** Which of its run's requests these are; empty if they are all of them. */
    public Optional<Slice> slice() {
        return Optional.ofNullable(head.slice());
    }

    private boolean isTimeSpan() {
        return slice().filter(Slice::isTimeSpan).isPresent();
    }

    @Override
    public RunPlan plan() {
        return head.plan();
    }

    /** The most requests or conversations that were under way at once, or the number that were sent if all were due at the start. */
    public int peakSessions() {
        if (achievedRate().isEmpty()) {
            return (int) Math.min(Integer.MAX_VALUE, window().count(RequestRow::isArrival));
        }
        return turnFigures().conversations().isEmpty()
                ? peakConcurrency()
                : turnFigures().mostAtOnce().orElse(peakConcurrency());
    }

    public Window window() {
        return kept.get().window;
    }

    Stream<RequestRow> successes() {
        return window().rows().stream().filter(RequestRow::isSuccessful);
    }

    /** Over the requests that succeeded. */
    long sum(ToLongFunction<RequestRow> count) {
        return window().sum(row -> row.isSuccessful() ? count.applyAsLong(row) : 0);
    }

    /** How many of the requests that succeeded pass the test. */
    long count(Predicate<RequestRow> test) {
        return sum(row -> test.test(row) ? 1 : 0);
    }

    /** Such as "3 of 40 replies". */
    String shareOfReplies(long count) {
        return Text.count(count) + " of " + Text.count(successful) + " replies";
    }

    @Override
    public Instant startedAt() {
        return head.startedAt();
    }

    @Override
    public Duration duration() {
        return Duration.ofNanos(durationNanos);
    }

    @Override
    public boolean isComplete() {
        return head.complete();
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
        return failed() / (double) Math.max(1, successful + failed);
    }

    @Override
    public Map<FailureKind, Integer> failures() {
        Totals totals = window().totals();
        return totals != null
                ? mostFirst(totals.failures())
                : tally(
                        window().rows().stream()
                                .flatMap(row -> row.failure().stream())
                                .map(Failure::kind),
                        window().thinning().failures());
    }

    @Override
    public List<Finding> findings() {
        return head.findings();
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

    /** So much a second, of a count that each successful request has. */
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
        return window().itl();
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

    private Latencies latencies(RequestLatency span) {
        Totals totals = window().totals();
        return totals != null
                ? totals.latency(span)
                : kept.get().latencies.computeIfAbsent(span.key, key -> span.samplesOf(window().rows()));
    }

    @Override
    public Map<String, Integer> finishReasons() {
        return tally(
                successes().flatMap(row -> row.finishReason().stream()),
                window().thinning().successes());
    }

    /** Most frequent first, and then in order of appearance. */
    static <K> Map<K, Integer> tally(Stream<K> keys, int weight) {
        Map<K, Long> counts = new LinkedHashMap<>();
        keys.forEach(key -> counts.merge(key, (long) weight, Long::sum));
        return mostFirst(counts);
    }

    private static <K> Map<K, Integer> mostFirst(Map<K, Long> counts) {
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
        Kept samples = kept.get();
        List<TimelineSecond> seconds = samples.timeline;
        if (seconds == null) {
            seconds = Timeline.of(samples.window);
            samples.timeline = seconds;
        }
        return seconds;
    }

    @Override
    public Latencies conversationTime() {
        return kept.get()
                .latencies
                .computeIfAbsent(
                        "conversation", name -> Samples.of(name, turnFigures().conversationNanos()));
    }

    TurnFigures turnFigures() {
        boolean isOneTurn =
                slice().filter(slice -> slice.kind() == Slice.Kind.TURN).isPresent();
        return TurnFigures.of(
                window(), isOneTurn || isTimeSpan(), head.metadata().containsKey("shards"));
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
                () -> head.withWindow(window().ofPart(name))
                        .withPlan(plan().ofPart(name))
                        .withServed(null));
    }

    @Override
    public Optional<RunResult> steady() {
        return steadyStateAnalysis().steady().map(span -> during(Slice.STEADY, span));
    }

    public SteadyStateAnalysis steadyStateAnalysis() {
        SteadyStateAnalysis known = course;
        if (known == null) {
            known = isTimeSpan() || !head.hasLevelLoad()
                    ? SteadyStateAnalysis.none("the load varied")
                    : SteadyStateAnalysis.of(window(), conversationTime().isEmpty() ? e2el() : conversationTime());
            course = known;
        }
        return known;
    }

    @Override
    public List<RunResult> stages() {
        StageTimeline staging = staging();
        return IntStream.rangeClosed(1, staging.stages().size())
                .mapToObj(stage -> during(Slice.numbered(Slice.Kind.STAGE, stage), staging.stretchOf(stage)))
                .toList();
    }

    StageTimeline staging() {
        return new StageTimeline(isTimeSpan() ? List.of() : head.stages());
    }

    /** A run that was stopped has no throughput for the time after that. */
    private RunResult during(Slice slice, TimeRange planned) {
        boolean wasCut =
                !head.complete() && window().toNanos() > planned.fromNanos() && window().toNanos() < planned.toNanos();
        TimeRange stretch = wasCut ? new TimeRange(planned.fromNanos(), window().toNanos()) : planned;
        return slice(
                slice,
                () -> head.withWindow(window().during(stretch)).withServed(ServedWork.during(stretch, window())));
    }

    private RunResult sliceWhere(Slice slice, Predicate<RequestRow> isWanted) {
        return slice(slice, () -> head.withWindow(window().where(isWanted)).withServed(null));
    }

    /** A slice keeps the whole run's findings, since they may bear on any of it, but not the scores that observers gave the whole. */
    private RunResult slice(Slice slice, Supplier<RunData> data) {
        return kept.get().slices.computeIfAbsent(slice, key -> {
            MeasuredRun sliced = new MeasuredRun(
                    data.get().withSlice(slice).withObserved(Map.of()).withReadings(List.of()));
            if (window().thinning().successes() > 1) {
                sliced.kept.get().timeline = Timeline.within(timeline(), sliced.window());
            }
            return sliced;
        });
    }

    @Override
    public Scores scores() {
        Scores known = scores;
        if (known == null) {
            known = new RunScores(
                    this, turnFigures(), slice().isEmpty() && !isLiveWindow, ownFigures(), head.observed());
            scores = known;
        }
        return known;
    }

    /** Those that the interface does not give. */
    private Map<Metric, Double> ownFigures() {
        Map<Metric, Double> figures = new LinkedHashMap<>();
        if (window().rows().stream().anyMatch(row -> row.inputs > 0)) {
            figures.put(Metric.INPUT_THROUGHPUT, rateOf(row -> row.inputs));
        }
        goodputByPlan().ifPresent(goodput -> figures.put(Metric.GOODPUT, goodput));
        long throttled = window().sum(row -> row.throttled);
        if (throttled > 0) {
            figures.put(Metric.THROTTLED, (double) throttled);
        }
        List<StageTimeline.Recovery> recoveries = staging().recoveries(window());
        if (recoveries.stream().allMatch(recovery -> recovery.nanos().isPresent())) {
            recoveries.forEach(recovery ->
                    figures.merge(Metric.RECOVERY_TIME, recovery.nanos().getAsLong() / 1e9, Math::max));
        }
        return figures;
    }

    /** Each request is held to the limits of its own part. Empty unless every part has limits. */
    private OptionalDouble goodputByPlan() {
        Map<String, Goodput> byPart = new HashMap<>();
        for (Map.Entry<String, Settings> part : plan().workloads().entrySet()) {
            if (!part.getValue().has(GOODPUT_LIMITS)) {
                return OptionalDouble.empty();
            }
            byPart.put(
                    part.getKey(), Specs.wrap(new GoodputLimits(part.getValue().get(GOODPUT_LIMITS)), Goodput.class));
        }
        return OptionalDouble.of(rateOf(row -> {
            Goodput limits = byPart.get(plan().isMix() ? row.part : "");
            return limits != null && limits.isMetBy(row) ? 1 : 0;
        }));
    }

    @Override
    public Map<String, String> metadata() {
        return head.metadata();
    }

    @Override
    public String toString() {
        return render(new ResultTable(ResultTable.LATENCIES, List.of(99.0)));
    }

    public String render(ResultTable table) {
        return table.render(
                this, turnFigures(), window().sum(row -> row.retries), steadyStateAnalysis(), head.observed());
    }
}
