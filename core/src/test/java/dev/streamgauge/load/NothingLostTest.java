package dev.streamgauge.load;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a user's own code does cannot lose a measurement, or hold a run past its time. */
@Timeout(40)
class NothingLostTest {
    private static RunningServer server;

    @BeforeAll
    static void start() {
        server = Simulator.create().fixedTiming(ofMillis(2), ofMillis(1)).start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    /** Gives {@code quick} requests at once, and then takes this long over each. */
    private static Dataset slowAfter(int quick, Duration pause) {
        return context -> IntStream.iterate(0, index -> index + 1)
                .mapToObj(index -> {
                    if (index >= quick) {
                        Waits.sleep(pause);
                    }
                    return Request.ofText("say " + index, 2);
                })
                .iterator();
    }

    @Test
    void anErrorFromAnObserverAListenerOrANoteKeepsTheResult() {
        Dataset noted = context -> {
            context.note(() -> {
                throw new NoClassDefFoundError("Note");
            });
            return slowAfter(100, Duration.ZERO).requests(context);
        };
        RunResult observed = server.loadTest(Workload.of(noted).requests(4))
                .observe(run -> result -> {
                    throw new NoClassDefFoundError("Gauge");
                })
                .run();
        RunResult listened = server.loadTest(
                        Workload.of(Dataset.random(4, 2)).maxConcurrency(1).duration(ofSeconds(30)))
                .onProgress(progress -> {
                    if (progress.successful() > 0) {
                        throw new NoClassDefFoundError("Bar");
                    }
                })
                .run();

        assertThat(observed.successful()).isEqualTo(4);
        assertThat(observed.findings().toString())
                .contains("NoClassDefFoundError: Gauge", "NoClassDefFoundError: Note");
        assertThat(listened.successful()).isPositive();
        assertThat(listened.findings().toString()).contains("the progress listener threw");
    }

    @Test
    void aSlowDatasetDoesNotPutOffTheStart() {
        RunResult run = server.loadTest(Workload.of(slowAfter(0, ofMillis(50)))
                        .maxConcurrency(2)
                        .duration(ofSeconds(1)))
                .deadline(ofSeconds(20))
                .run();

        assertThat(run.successful()).isPositive();
    }

    @Test
    void aDatasetThatBlocksLeavesTheRunIncomplete() {
        RunResult run = server.run(Workload.of(slowAfter(10, Duration.ofHours(1)))
                .maxConcurrency(10)
                .duration(ofSeconds(2)));

        assertThat(run.successful()).isEqualTo(10);
        assertThat(run.isComplete()).isFalse();
        assertThat(run.findings().toString()).contains("it gave no request for the last");
    }

    @Test
    void twoBillionPacedRequestsEndAtTheDeadline() {
        RunResult run = server.loadTest(Workload.of(Dataset.random(4, 2))
                        .requests(2_000_000_000)
                        .rate(Rate.poisson(100)))
                .deadline(ofSeconds(1))
                .run();

        assertThat(run.isComplete()).isFalse();
        assertThat(run.requests()).hasSizeBetween(1, 1000);
    }

    @Test
    void aScheduleTooLongToAddUpStillKeepsItsRate() {
        PrimitiveIterator.OfLong due =
                new Arrivals(Arrivals.Shape.STEADY, 1024, 1024, 1).dueNanos(Integer.MAX_VALUE, 7, null);
        long[] times = LongStream.generate(due::nextLong).limit(8192).toArray();

        assertThat(times).isSorted();
        assertThat(times[8191]).isCloseTo(8_000_000_000L, within(1000L));
        assertThat(times[999]).isNotEqualTo(Math.round(1000 / 1024.0 * 1e9));
    }

    @Test
    void theJournalAndItsFolderReachTheDiskOffTheEventLoops(@TempDir Path out) throws IOException {
        Path events = out.resolve("events.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withThreshold(Duration.ZERO);
            recording.start();
            try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
                Runner.of(List.of(Scenario.of(server.endpoint(), ScriptedServer.hello(2))))
                        .forks(1)
                        .warmupIterations(0)
                        .iterations(1)
                        .out(out)
                        .run();
            }
            recording.dump(events);
        }
        List<RecordedEvent> synced = RecordingFile.readAllEvents(events);

        assertThat(synced)
                .map(event -> Path.of(event.getString("path")))
                .anyMatch(path -> path.toString().endsWith(".journal"))
                .anyMatch(Files::isDirectory);
        assertThat(synced).noneMatch(event -> event.getThread().getJavaName().contains("loop"));
    }
}
