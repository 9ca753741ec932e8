package dev.streamgauge.internal.sweep;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.folder.Unfinished;
import dev.streamgauge.internal.scenario.Counts.Slot;
import dev.streamgauge.load.EndpointException;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Runs one iteration at a time for an {@link Experiment}. It starts and stops servers, sets each point up, warms it up
 * and tears it down, saves each run as it ends, and then runs any evaluations. It keeps a failure to the points that it
 * concerns.
 */
final class IterationRunner {
    private final RunStore store;
    private final ProgressLines progress;
    private final Collection<SweepPoint> allPoints;
    boolean warmsEachPoint = true;

    /** The point and the fork of the last iteration, whose server and trial are kept for the next one if that can use them. */
    private @Nullable SweepPoint lastPoint;

    private int lastFork;
    private @Nullable RunningServer server;
    private boolean isServerWarm;
    private Measurable.@Nullable Trial trial;

    IterationRunner(RunStore store, ProgressLines progress, Collection<SweepPoint> allPoints) {
        this.store = store;
        this.progress = progress;
        this.allPoints = allPoints;
    }

    void run(SweepPoint point, Slot slot) {
        boolean isSameFork = lastFork == slot.fork();
        if (!isSameFork || !point.equals(lastPoint)) {
            endTrial();
        }
        // Ending a trial runs the user's code, which can fail the point too.
        if (point.unfinished != null) {
            return;
        }
        boolean isSameServer =
                lastPoint != null && lastPoint.subject.serverKey().equals(point.subject.serverKey());
        if (trial == null && server != null && !(isSameFork && isSameServer && server.isAlive())) {
            stopServer();
        }
        lastPoint = point;
        lastFork = slot.fork();
        if (server == null && !startServer(point.subject, slot.fork())) {
            return;
        }
        Measurable.Trial current = trial != null ? trial : beginTrial(point, slot.fork());
        if (point.unfinished == null && !Thread.currentThread().isInterrupted()) {
            measure(point, slot, current);
        }
    }

    void stop() {
        endTrial();
        stopServer();
    }

    /** Returns false if the subject needs a server that does not start. That fails every point that was waiting for it. */
    private boolean startServer(Measurable subject, int fork) {
        if (subject.launcher().isEmpty()) {
            return true;
        }
        List<SweepPoint> waiting = allPoints.stream()
                .filter(point -> point.subject.serverKey().equals(subject.serverKey())
                        && !point.missing(fork).isEmpty())
                .toList();
        progress.serverStarting(fork, waiting.size(), subject.isAlreadyRunning());
        try {
            server = subject.launcher().get().start();
        } catch (Throwable e) {
            waiting.forEach(point -> fail(point, e));
        }
        return server != null;
    }

    private Measurable.Trial beginTrial(SweepPoint point, int fork) {
        progress.trialBeginning(point, fork);
        Measurable.Trial begun = point.subject.trial(fork, server);
        trial = begun;
        try {
            begun.setUp();
            int warmups = warmsEachPoint || !isServerWarm ? begun.warmups() : 0;
            for (int number = 1; number <= warmups && point.unfinished == null; number++) {
                progress.warmingUp(point);
                Optional<Summary> run = begun.warmUp(number);
                if (run.isPresent()) {
                    progress.warmedUp(number, run.get());
                    begun.whyUnusable(run.get()).ifPresent(why -> abandon(point, why));
                }
            }
            isServerWarm = server != null;
        } catch (Throwable e) {
            threw(point, e);
        }
        return begun;
    }

    private void measure(SweepPoint point, Slot slot, Measurable.Trial current) {
        Summary run;
        progress.measuring(point, slot);
        try {
            run = current.measure(slot.iteration(), point.lengthFactor, store.journalOf(point, slot));
        } catch (Throwable e) {
            threw(point, e);
            return;
        }
        point.runs.put(slot, run);
        saving(() -> point.runs.put(slot, store.save(point, slot, run, progress)));
        progress.measured(slot, run);
        current.whyUnusable(run).ifPresent(why -> abandon(point, why));
        // The run has been saved by now, so no evaluation can lose it.
        if (point.unfinished == null) {
            current.evaluate(slot.iteration(), run, progress::evaluated).ifPresent(evaluated -> {
                point.runs.put(slot, evaluated);
                saving(() -> store.update(point, slot, evaluated));
            });
        }
    }

    private void threw(SweepPoint point, Throwable error) {
        fail(point, error);
        endTrial();
        if (error instanceof EndpointException refused && refused.isUnavailable()) {
            stopServer();
        }
    }

    /** After a run that was cut short or served nothing, the server may be dead or still busy, so the next point gets another. */
    private void abandon(SweepPoint point, String why) {
        fail(point, why);
        stop();
    }

    private void endTrial() {
        Measurable.Trial ending = trial;
        trial = null;
        try {
            if (ending != null) {
                ending.tearDown();
            }
        } catch (Throwable e) {
            fail(requireNonNull(lastPoint), e);
        }
    }

    /** A server that was already running is the caller's, and is left running. */
    private void stopServer() {
        RunningServer ending = server;
        server = null;
        isServerWarm = false;
        try {
            if (ending != null && !requireNonNull(lastPoint).subject.isAlreadyRunning()) {
                ending.close();
            }
        } catch (Throwable e) {
            progress.serverStopFailed(Secrets.redactText(Text.reason(e)));
        }
    }

    void fail(SweepPoint point, Throwable error) {
        if (point.unfinished == null) {
            point.thrown = error;
        }
        fail(point, Text.reason(error));
    }

    /** The first reason is the one that is kept, since later ones tend to follow from it. */
    private void fail(SweepPoint point, String why) {
        String reason = Secrets.redactText(why);
        point.unfinished = Objects.requireNonNullElse(point.unfinished, Unfinished.failed(reason));
        progress.failed(point, reason);
        saving(store::saveIndex);
    }

    void saving(IORunnable save) {
        try {
            save.run();
        } catch (IOException e) {
            progress.saveFailed(e);
        }
    }
}
