package dev.streamgauge.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.http.Connector;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.plan.Arrivals;
import dev.streamgauge.internal.plan.Shard;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.supply.Cancellations;
import dev.streamgauge.internal.supply.LoadSupply;
import dev.streamgauge.internal.supply.OneRequest;
import dev.streamgauge.internal.supply.RequestSupply;
import dev.streamgauge.internal.supply.SessionQueue;
import dev.streamgauge.internal.supply.SessionTemplate;
import dev.streamgauge.load.ScriptedServer;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Faults of our own code on an event loop, which a supply stands in for. */
@Timeout(60)
class PhaseTest {
    /** Runs six requests on two loops, and calls the fault on the loop on which the {@code nth} ends. */
    private static Phase.Outcome withFault(int nth, StopSignal stop, Runnable fault) throws IOException {
        try (ScriptedServer server = ScriptedServer.all(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            EndpointSpec endpoint = EndpointSpec.at(Address.parse("url", "http://127.0.0.1:" + server.port()));
            SessionTemplate request = new OneRequest("/", List.of(new byte[1]), 1, 2, 1, 0, null);
            SessionQueue feed = new SessionQueue(
                    () -> Optional.of(request),
                    new SessionQueue.Schedule(OptionalInt.of(6), Arrivals.UNLIMITED, null, 0, Shard.WHOLE, 2, "", 1));
            feed.fill(stop);
            LoadSupply sound = new LoadSupply(feed);
            AtomicInteger ended = new AtomicInteger();
            AtomicReference<Thread> faulty = new AtomicReference<>();
            RequestSupply supply = (RequestSupply) Proxy.newProxyInstance(
                    PhaseTest.class.getClassLoader(),
                    new Class<?>[] {RequestSupply.class},
                    (proxy, method, arguments) -> {
                        if (method.getName().equals("ended") && ended.incrementAndGet() == nth) {
                            faulty.set(Thread.currentThread());
                        } else if (method.getName().equals("take")
                                && faulty.compareAndSet(Thread.currentThread(), null)) {
                            fault.run();
                        }
                        return method.invoke(sound, arguments);
                    });
            LoadSpec test = LoadSpec.of(endpoint, Specs.of(ScriptedServer.hello(1)));
            PhasePlan plan = new PhasePlan(
                    test,
                    Connector.resolve(endpoint),
                    false,
                    supply,
                    2,
                    2,
                    2,
                    Map.of(),
                    new Cancellations(test.workload(), part -> 0),
                    new RunAnnotations(List.of()));
            return Phase.execute(plan, null, stop, Long.MAX_VALUE, (succeeded, failed, inFlight, nanos) -> {});
        }
    }

    @Test
    void aCrashAtTheVeryEndIsReported() throws IOException {
        Phase.Outcome outcome = withFault(6, new StopSignal(), () -> {
            throw new IllegalStateException("late");
        });

        assertThat(outcome.stoppedBecause()).contains("the client failed", "late");
        assertThat(outcome.window().rows()).hasSize(6);
    }

    @Test
    void aLoopThatHangsCostsNoRequestThatHadEnded() throws IOException {
        StopSignal stop = new StopSignal();
        Phase.Outcome outcome = withFault(6, stop, () -> {
            stop.raise();
            Waits.sleep(Duration.ofSeconds(7));
        });

        assertThat(outcome.stoppedBecause()).contains("an event loop hung");
        assertThat(outcome.window().rows()).hasSize(6);
    }
}
