package dev.streamgauge.load;

import dev.streamgauge.internal.Text;
import dev.streamgauge.load.internal.Shard;
import dev.streamgauge.workload.internal.Arrivals;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the client against a private loopback socket until the JIT has compiled it, since a cold JVM adds tens of
 * milliseconds to TTFT. The scenes cover every usual branch: compiled code is thrown away at the first one it lacks.
 */
final class Rehearsal {
    private static final long SCENE_DEADLINE_NANOS = 10_000_000_000L;
    private static final AtomicBoolean DONE = new AtomicBoolean();

    private record Scene(int requests, int cap, int spares, Arrivals arrivals) {}

    private static final List<Scene> SCENES = List.of(
            new Scene(300, 16, 8, Arrivals.UNLIMITED),
            new Scene(300, 0, 4, new Arrivals(Arrivals.Shape.STEADY, 3000, 3000, 1)),
            new Scene(2400, 96, 96, Arrivals.UNLIMITED),
            new Scene(1500, 0, 32, new Arrivals(Arrivals.Shape.STEADY, 5000, 5000, 1)),
            new Scene(1500, 32, 32, Arrivals.UNLIMITED));

    private Rehearsal() {}

    static synchronized void oncePerJvm(StopSignal stop) {
        if (DONE.get()) {
            return;
        }
        try (RehearsalServer server = new RehearsalServer()) {
            EndpointSettings endpoint = new EndpointSettings(
                    new Address(false, null, "localhost", server.address().getPort(), ""));
            Connector connector = new Connector(endpoint, server.address(), null);
            for (Scene scene : SCENES) {
                play(scene, endpoint, connector, stop);
            }
        } catch (IOException e) {
            System.getLogger(Rehearsal.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot open a loopback socket to warm the client up, so early latencies may read high: "
                                    + Text.reason(e));
        }
        DONE.set(true);
    }

    private static void play(Scene scene, EndpointSettings endpoint, Connector connector, StopSignal stop) {
        RequestHeads heads = new RequestHeads(endpoint);
        List<Outgoing> sizes = IntStream.of(200, 200, 1500, 200, 200, 7000, 200)
                .mapToObj(bytes -> new Outgoing(heads.post("/", RehearsalServer.body(bytes)), 1, 1))
                .toList();
        AtomicInteger turn = new AtomicInteger();
        Supplier<PrimitiveIterator.@Nullable OfLong> schedule =
                () -> scene.arrivals().isPaced() ? scene.arrivals().dueNanos(scene.requests(), 0, null) : null;
        Feed feed = new Feed(
                () -> Optional.of(sizes.get(turn.getAndIncrement() % sizes.size())),
                scene.requests(),
                Shard.WHOLE,
                Integer.MAX_VALUE,
                schedule.get());
        feed.fill(stop);
        RunPlan plan = new RunPlan(
                endpoint,
                connector,
                feed,
                schedule.get(),
                scene.cap(),
                scene.spares(),
                1,
                Long.MAX_VALUE,
                false,
                new Notes(List.of()));
        Run.execute(plan, null, stop, SCENE_DEADLINE_NANOS, (succeeded, failed, inFlight, elapsedNanos) -> {});
        stop.check();
    }
}
