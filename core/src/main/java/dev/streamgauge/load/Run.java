package dev.streamgauge.load;

import dev.streamgauge.internal.Text;
import dev.streamgauge.load.internal.Transport;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.internal.RequestRow;
import io.netty.channel.EventLoopGroup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Drives one phase from the calling thread: connects, starts the loops and the pacer, waits, and merges. */
final class Run {
    private static final long PROGRESS_NANOS = 200_000_000;
    private static final long STOP_WAIT_SECONDS = 30;

    /** What a phase measured. {@code stoppedBecause} is null if it ran to its end. */
    record Outcome(
            Instant startedAt,
            long durationNanos,
            Tally tally,
            ClientHealth health,
            boolean simulated,
            @Nullable String stoppedBecause) {}

    interface Watcher {
        void progress(int succeeded, int failed, int inFlight, long elapsedNanos);
    }

    private final RunPlan plan;
    private final List<Loop> loops = new ArrayList<>();
    private final StopSignal helpersStop = new StopSignal();
    private final AtomicInteger nextToWake = new AtomicInteger();
    final ReplyRoom replyRoom = new ReplyRoom();
    private final AtomicInteger succeeded = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();
    private final AtomicBoolean sawReplyLeftOpen = new AtomicBoolean();
    private volatile boolean simulated;
    private volatile @Nullable Throwable crash;

    private Run(RunPlan plan) {
        this.plan = plan;
    }

    /** The deadline counts from the first send. */
    static Outcome execute(
            RunPlan plan, @Nullable StartTime agreed, StopSignal stop, long deadlineNanos, Watcher watcher) {
        Run run = new Run(plan);
        EventLoopGroup group = Transport.loops("streamgauge-loop", plan.loops());
        try {
            run.connect(group, stop);
            if (agreed != null) {
                agreed.requireInTime();
            }
            return run.drive(agreed, stop, deadlineNanos, watcher);
        } finally {
            run.helpersStop.raise();
            Transport.shutDown(group);
        }
    }

    private void connect(EventLoopGroup group, StopSignal stop) {
        for (int i = 0; i < plan.loops(); i++) {
            // Unpaced, a loop with more slots than spare connections would open new ones while another loop's sat idle.
            int limit = plan.dueNanos() == null ? plan.spareConnections() : plan.cap();
            loops.add(new Loop(this, plan, group.next(), limit == 0 ? Integer.MAX_VALUE : share(limit, i)));
        }
        CompletableFuture<?> connected = allLoops(i -> loops.get(i).connect(share(plan.spareConnections(), i)));
        while (!StopSignal.isDoneWithin(connected, PROGRESS_NANOS)) {
            stop.check();
        }
    }

    private Outcome drive(@Nullable StartTime agreed, StopSignal stop, long deadlineNanos, Watcher watcher) {
        if (!plan.feed().isExhausted()) {
            startThread("streamgauge-feed", () -> plan.feed().keepFilled(helpersStop));
        }
        CompletableFuture<Long> started = new CompletableFuture<>();
        Thread pacer = startThread("streamgauge-pacer", () -> pace(started.join()));
        long gcBefore = ClientHealth.gcPauseNanosSoFar();
        // Parts of one load count from the agreed instant, so that their times and seconds line up.
        long lateNanos = agreed == null ? 0 : agreed.await();
        Instant startedAt = agreed == null ? Instant.now() : agreed.instant();
        long origin = agreed == null ? System.nanoTime() : agreed.nanoTime();
        CompletableFuture<?> drained = allLoops(i -> loops.get(i).start(origin));
        started.complete(origin);
        if (agreed != null) {
            plan.notes().put("start.lateMillis", Text.decimals(lateNanos / 1e6, 3));
        }

        String stoppedBecause = null;
        while (stoppedBecause == null
                && !StopSignal.isDoneWithin(
                        drained, Math.min(PROGRESS_NANOS, deadlineNanos - (System.nanoTime() - origin)))) {
            stoppedBecause = watch(stop, System.nanoTime() - origin, deadlineNanos, watcher);
        }
        pacer.interrupt();
        if (stoppedBecause != null) {
            stopLoops(stoppedBecause, drained);
        }
        long elapsed = System.nanoTime() - origin;
        ClientHealth health = new ClientHealth(
                loops.stream().map(loop -> loop.health().figures()).toList(),
                ClientHealth.gcPauseNanosSoFar() - gcBefore,
                plan.feed().timesEmpty());
        Tally all = loops.get(0).tally();
        loops.stream().skip(1).forEach(loop -> all.add(loop.tally()));
        all.rows().sort(Comparator.comparingInt(row -> row.index));
        long lastEnd = all.rows().stream().mapToLong(row -> row.endNanos).max().orElse(0);
        String fault = plan.feed()
                .failure()
                .map(error -> "the dataset failed: " + Text.reason(error))
                .orElse(null);
        return stoppedBecause == null
                ? new Outcome(startedAt, lastEnd, all, health, simulated, fault)
                : new Outcome(startedAt, elapsed, all, health, simulated, stoppedBecause);
    }

    /** Returns why the run must stop, or null. */
    private @Nullable String watch(StopSignal stop, long elapsedNanos, long deadlineNanos, Watcher watcher) {
        Throwable fault = crash;
        if (fault != null) {
            System.getLogger(Run.class.getName()).log(System.Logger.Level.DEBUG, "An event loop failed", fault);
            return "the client failed: " + fault;
        }
        if (stop.isRaised()) {
            return stop.reason();
        }
        if (elapsedNanos >= deadlineNanos) {
            return "its deadline passed";
        }
        try {
            watcher.progress(
                    succeeded.get(),
                    failed.get(),
                    loops.stream().mapToInt(Loop::inFlight).sum(),
                    elapsedNanos);
            return null;
        } catch (RuntimeException e) {
            return "the progress listener threw " + e;
        }
    }

    private void stopLoops(String because, CompletableFuture<?> drained) {
        plan.feed().close();
        loops.forEach(loop -> loop.stop("the run stopped because " + because));
        // Joining ignores an interrupt, which may be the very reason for stopping.
        drained.orTimeout(STOP_WAIT_SECONDS, TimeUnit.SECONDS).join();
    }

    /** A parked thread wakes closer to the due time than Netty's timer, which rounds to milliseconds on NIO. */
    private void pace(long origin) {
        PrimitiveIterator.OfLong schedule = plan.dueNanos();
        while (schedule != null && schedule.hasNext()) {
            long due = origin + schedule.nextLong();
            for (long wait = due - System.nanoTime();
                    wait > 0 && !helpersStop.isRaised();
                    wait = due - System.nanoTime()) {
                LockSupport.parkNanos(wait);
            }
            if (helpersStop.isRaised()) {
                return;
            }
            wakeLoopWithRoom();
        }
    }

    void wakeLoopWithRoom() {
        for (int tried = 0; tried < loops.size(); tried++) {
            Loop loop = loops.get(Math.floorMod(nextToWake.getAndIncrement(), loops.size()));
            if (loop.hasRoom()) {
                try {
                    loop.wake();
                } catch (RejectedExecutionException runIsOver) {
                    helpersStop.raise();
                }
                return;
            }
        }
    }

    void count(RequestRow row, boolean fromSimulator) {
        (row.failure == null ? succeeded : failed).incrementAndGet();
        if (fromSimulator) {
            simulated = true;
        }
    }

    void replyLeftOpen() {
        if (sawReplyLeftOpen.compareAndSet(false, true)) {
            plan.notes()
                    .add(
                            Finding.warning(
                                    Finding.Kind.SETUP,
                                    "The server kept replies open after [DONE]. Each held its slot for about a quarter of a second"
                                            + " more and cost its connection, which lowers throughput under a concurrency cap."));
        }
    }

    void crashed(Throwable cause) {
        crash = cause;
    }

    private int share(int total, int loop) {
        return total / plan.loops() + (loop < total % plan.loops() ? 1 : 0);
    }

    private CompletableFuture<?> allLoops(IntFunction<CompletableFuture<?>> step) {
        CompletableFuture<?>[] steps = new CompletableFuture<?>[loops.size()];
        for (int i = 0; i < steps.length; i++) {
            steps[i] = step.apply(i);
        }
        return CompletableFuture.allOf(steps);
    }

    private static Thread startThread(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
