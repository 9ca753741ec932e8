package dev.streamgauge.internal.run;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.check.CheckQueue;
import dev.streamgauge.internal.http.Transport;
import dev.streamgauge.internal.reading.SimulatorMark;
import dev.streamgauge.internal.samples.Window;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs one phase of a load test, either the warm-up or the measurement, from the calling thread. It connects, starts
 * the event loops and the pacer, watches them until they finish, and merges their measurements. It reports progress,
 * and stops the phase early at its deadline, on a stop signal, or when a loop crashes or hangs.
 */
final class Phase {
    private static final long PROGRESS_NANOS = 200_000_000;
    /** A loop ticks every 10 ms. A loop that has not ticked for this many checks, which is half a minute, is hung. */
    private static final int MAX_CHECKS_WITHOUT_A_TICK = 150;

    private static final long STOP_WAIT_SECONDS = 5;
    private static final Duration MAX_CHECK_TIME = Duration.ofMinutes(1);

    /** What a phase measured. {@code stoppedBecause} is null if the phase ran to its end. */
    record Outcome(
            Instant startedAt,
            Window window,
            ClientHealth health,
            boolean simulated,
            @Nullable String stoppedBecause) {}

    interface Watcher {
        void progress(int succeeded, int failed, int inFlight, long elapsedNanos);

        /** Called once a second, and once more at the end. It must not throw. */
        default void window(Instant startedAt, Recorder.Cut cut, boolean simulated) {}
    }

    private final PhasePlan plan;
    private final List<LoadLoop> loops = new ArrayList<>();
    private final StopSignal backgroundStop = new StopSignal();
    private final AtomicInteger nextToWake = new AtomicInteger();

    private final SharedByLoops shared;
    private final long requestsToSimulatorsBefore = SimulatorMark.requestsOfOtherPrograms();

    private Phase(PhasePlan plan) {
        this.plan = plan;
        this.shared = new SharedByLoops(new CheckQueue(plan.checks(), plan.annotations()));
    }

    /** The deadline counts from the first send. */
    static Outcome execute(
            PhasePlan plan, @Nullable StartTime agreedStart, StopSignal stop, long deadlineNanos, Watcher watcher) {
        Phase phase = new Phase(plan);
        EventLoopGroup group = Transport.loops("streamgauge-loop", plan.loops());
        try {
            phase.connect(group, stop);
            if (agreedStart != null) {
                agreedStart.requireInTime();
            }
            return phase.drive(agreedStart, stop, deadlineNanos, watcher);
        } finally {
            phase.backgroundStop.raise();
            Transport.shutDown(group);
            phase.shared.checks.close();
        }
    }

    private void connect(EventLoopGroup group, StopSignal stop) {
        for (int i = 0; i < plan.loops(); i++) {
            int slots = plan.slots() == 0 ? Integer.MAX_VALUE : share(plan.slots(), i);
            loops.add(new LoadLoop(plan, shared, group.next(), slots, this::wakeLoopWithFreeSlot));
        }
        CompletableFuture<?> connected = allLoops(i -> loops.get(i).connect(share(plan.spareConnections(), i)));
        while (!StopSignal.isDoneWithin(connected, PROGRESS_NANOS)) {
            stop.check();
        }
    }

    private Outcome drive(@Nullable StartTime agreedStart, StopSignal stop, long deadlineNanos, Watcher watcher) {
        CompletableFuture<Long> started = new CompletableFuture<>();
        // One of several loops must not keep the time for the others, since they would wait whenever it is busy.
        EventLoop timer =
                loops.size() == 1 && Transport.hasPreciseTimer() ? loops.get(0).executor() : null;
        plan.supply().startBackgroundThreads(started, this::wakeLoopWithFreeSlot, timer, backgroundStop);
        long compiledBefore = JitCompiler.nanosSoFar();
        long gcBefore = ClientHealth.gcPauseNanosSoFar();
        Recorder recorder = new Recorder(loops);
        // The shards of one load count from the agreed instant, so that their times and seconds line up.
        long lateNanos = agreedStart == null ? 0 : agreedStart.await();
        Instant startedAt = agreedStart == null ? Instant.now() : agreedStart.instant();
        long origin = agreedStart == null ? System.nanoTime() : agreedStart.nanoTime();
        CompletableFuture<?> drained = allLoops(i -> loops.get(i).start(origin));
        started.complete(origin);
        if (agreedStart != null) {
            plan.annotations().put("start.lateMillis", Text.decimals(lateNanos / 1e6, 3));
        }

        String stoppedBecause = null;
        while (stoppedBecause == null
                && !StopSignal.isDoneWithin(
                        drained, Math.min(PROGRESS_NANOS, deadlineNanos - (System.nanoTime() - origin)))) {
            long nanos = System.nanoTime() - origin;
            if (recorder.isDue(nanos)) {
                watcher.window(startedAt, recorder.cut(nanos), shared.simulated);
            }
            stoppedBecause = watch(stop, System.nanoTime() - origin, deadlineNanos, recorder.inFlight(), watcher);
        }

        if (stoppedBecause != null && !stopLoops(stoppedBecause, drained)) {
            stoppedBecause += ", and an event loop hung, so the requests that it had in flight are missing";
        }
        // A loop may have crashed since it was last watched.
        if (stoppedBecause == null) {
            stoppedBecause = crash();
        }
        long elapsed = System.nanoTime() - origin;
        ClientHealth health = new ClientHealth(
                loops.stream().map(loop -> loop.health().figures()).toList(),
                ClientHealth.gcPauseNanosSoFar() - gcBefore,
                JitCompiler.nanosSoFar() - compiledBefore,
                plan.supply().timesEmpty());
        shared.checks.drain(MAX_CHECK_TIME, stop);
        if (SimulatorMark.requestsOfOtherPrograms() > requestsToSimulatorsBefore) {
            shared.simulated = true;
        }
        watcher.window(startedAt, recorder.cut(elapsed), shared.simulated);
        Window all = recorder.all();
        Optional<String> failure = plan.supply().failure().map(Text::reason);
        String fault = failure.map(why -> "the dataset failed: " + why).orElse(null);
        return stoppedBecause == null
                ? new Outcome(startedAt, all, health, shared.simulated, fault)
                : new Outcome(startedAt, all.spanning(0, elapsed), health, shared.simulated, stoppedBecause);
    }

    /** Returns why the run must stop, or null. */
    private @Nullable String watch(
            StopSignal stop, long elapsedNanos, long deadlineNanos, int inFlight, Watcher watcher) {
        if (shared.crash != null) {
            return crash();
        }
        if (loops.stream().anyMatch(loop -> loop.checksWithoutATick() >= MAX_CHECKS_WITHOUT_A_TICK)) {
            return "the client stopped responding";
        }
        if (stop.isRaised()) {
            return stop.reason();
        }
        if (elapsedNanos >= deadlineNanos) {
            return "its deadline passed";
        }
        try {

            watcher.progress(shared.succeeded.get(), shared.failed.get(), inFlight, elapsedNanos);
            return null;
        } catch (Throwable e) {
            return "the progress listener threw " + e;
        }
    }

    private @Nullable String crash() {
        Throwable fault = shared.crash;
        if (fault == null) {
            return null;
        }
        System.getLogger(Phase.class.getName()).log(System.Logger.Level.DEBUG, "An event loop failed", fault);
        return "the client failed: " + fault;
    }

    /** Returns false if a loop does not stop. */
    private boolean stopLoops(String because, CompletableFuture<?> drained) {
        plan.supply().close();
        loops.forEach(loop -> loop.stop("the run stopped because " + because));
        // Joining ignores an interrupt, which may be the very reason for stopping.
        return drained.thenApply(all -> true)
                .completeOnTimeout(false, STOP_WAIT_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private void wakeLoopWithFreeSlot() {
        for (int tried = 0; tried < loops.size(); tried++) {
            LoadLoop loop = loops.get(Math.floorMod(nextToWake.getAndIncrement(), loops.size()));
            if (loop.hasFreeSlot()) {
                try {
                    loop.wake();
                } catch (RejectedExecutionException runIsOver) {
                    backgroundStop.raise();
                }
                return;
            }
        }
    }

    private int share(int total, int loop) {
        return total / plan.loops() + (loop < total % plan.loops() ? 1 : 0);
    }

    private CompletableFuture<?> allLoops(IntFunction<CompletableFuture<?>> step) {
        CompletableFuture<?>[] steps = new CompletableFuture<?>[loops.size()];
        Arrays.setAll(steps, step);
        return CompletableFuture.allOf(steps);
    }
}
