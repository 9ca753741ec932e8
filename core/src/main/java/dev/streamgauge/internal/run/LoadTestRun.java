package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.ClientSettings.READY_TIMEOUT;
import static dev.streamgauge.internal.plan.ClientSettings.SKIP_CHECKS;
import static dev.streamgauge.internal.plan.ClientSettings.SLO;
import static dev.streamgauge.internal.plan.WorkloadSettings.ADAPTERS;
import static dev.streamgauge.internal.plan.WorkloadSettings.GOODPUT_LIMITS;

import dev.streamgauge.internal.Host;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.check.ReplyChecks;
import dev.streamgauge.internal.control.ControlClient;
import dev.streamgauge.internal.control.KeyRenewal;
import dev.streamgauge.internal.control.Preflight;
import dev.streamgauge.internal.control.ServerInfo;
import dev.streamgauge.internal.http.Connector;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.servermetrics.MetricsMonitor;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.WorkloadSpec;
import dev.streamgauge.internal.supply.Cancellations;
import dev.streamgauge.internal.supply.LoadSupply;
import dev.streamgauge.internal.supply.MixSupply;
import dev.streamgauge.internal.supply.RequestSupply;
import dev.streamgauge.internal.supply.SessionQueue;
import dev.streamgauge.load.Observer;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one call of {@code LoadTest.run}. It checks the servers, prepares the requests, runs the warm-up and the
 * measurement, and returns the result. It also decides how many event loops each phase gets, begins and ends the
 * observers, and waits for a start time that was agreed with other clients.
 */
public final class LoadTestRun {

    private final LoadSpec test;
    private final WorkloadSpec workload;
    private final EndpointSpec endpoint;

    private final RunPlan plan;
    private final StopSignal stop = new StopSignal();
    private final RunAnnotations annotations;
    private final ResultAssembler results;
    private final List<PreparedPart> parts = new ArrayList<>();
    private final List<Connector> servers = new ArrayList<>();

    private @Nullable Observations observing;

    public LoadTestRun(LoadSpec test) {
        this.test = test;
        this.workload = test.workload();
        this.endpoint = test.endpointFor(workload.checkedPart());
        workload.requireShardable(test.shard().count());
        Protocols.requireSuited(workload);
        if (test.endpoint().isSimulator()) {
            Protocols.requireSimulatable(workload);
        }
        if (test.get(SLO).containsKey(Metric.GOODPUT)
                && workload.parts().stream().anyMatch(part -> !part.settings().has(GOODPUT_LIMITS))) {
            throw new WorkloadException(
                    "An objective on goodput needs the limits that make a request good; add them (--goodput ttft:500, or Workload.goodput)");
        }
        this.plan = test.plan();
        this.annotations = new RunAnnotations(workload.parts().stream()
                .flatMap(part -> test.endpointFor(part).secretValues().stream())
                .toList());
        workload.parts().forEach(part -> annotations.hideSecretsIn(part.body()));
        this.results = new ResultAssembler(test, plan, endpoint, annotations);
    }

    public RunResult run() {
        test.stopOn().forEach(stop::raiseOn);
        KeyRenewal renewal = new KeyRenewal(endpoint, annotations);
        try (renewal;
                ControlClient control = new ControlClient(endpoint, stop)) {
            ServerInfo server = check(endpoint, control);
            for (EndpointSpec replica :
                    endpoint.servers().subList(1, endpoint.servers().size())) {
                try (ControlClient replicaControl = new ControlClient(replica, stop)) {
                    ServerInfo other = check(replica.withModel(server.model()), replicaControl);
                    if (!other.owner().equals(server.owner())
                            && workload.parts().stream()
                                    .anyMatch(part -> part.settings().has(ADAPTERS))) {
                        throw new WorkloadException(
                                "The replica " + replica.address() + " is another engine than " + endpoint.address()
                                        + ", and engines name adapters differently; measure each by itself");
                    }
                    server = server.sharedWith(other);
                }
            }
            results.describe(server);
            return measure(control, server);
        } catch (CancellationException e) {
            if (!stop.isRaised()) {
                throw e;
            }
            return observed(test.observers(), () -> results.unstarted(stop.reason()));
        } finally {
            parts.forEach(PreparedPart::close);
        }
    }

    /** Checks one server, and keeps the address at which it answered. */
    private ServerInfo check(EndpointSpec server, ControlClient control) {
        Preflight preflight = new Preflight(server, control, stop, annotations);
        ServerInfo found;
        if (!test.get(SKIP_CHECKS)) {
            found = preflight.check(workload.checkedPart(), test.get(READY_TIMEOUT));
        } else if (workload.checkedPart().hasCustomApi()) {
            found = preflight.uncheckedService();
        } else {
            found = preflight.unchecked("the checks are skipped", false);
        }
        try {
            servers.add(control.connector());
            preflight.noteUnusedAddresses(control.connector().host(), control.addresses());
        } catch (IOException e) {
            throw preflight.unreachable(e);
        }
        return found;
    }

    private RunResult measure(ControlClient control, ServerInfo server) {
        long textSalt = Objects.requireNonNullElseGet(test.textSalt(), ThreadLocalRandom.current()::nextLong);
        PreparedPart.RunContext context =
                new PreparedPart.RunContext(test, control, server, stop, textSalt, annotations);
        JvmWarmup.during(() -> prepareParts(context), test, stop);
        long deadlineNanos = test.deadlineNanos();
        Map<PreparedPart, SessionQueue> warmups = new LinkedHashMap<>();
        parts.forEach(part -> part.warmup().ifPresent(queue -> warmups.put(part, queue)));
        if (!warmups.isEmpty()) {
            Phase.Outcome warmed = execute(warmups, null, true, deadlineNanos);
            results.describeWarmup(warmed);
            if (warmed.stoppedBecause() != null) {
                return observed(
                        test.observers(), () -> results.unstarted(warmed.stoppedBecause() + " during the warm-up"));
            }
            deadlineNanos -= warmed.window().durationNanos();
        }
        Map<PreparedPart, SessionQueue> measured = new LinkedHashMap<>();
        parts.forEach(part -> measured.put(part, part.measured()));
        long remainingNanos = deadlineNanos;
        // The server's counters are read last and first, so that they hold no other observer's requests.
        List<Observer> observers = new ArrayList<>(test.observers());
        MetricsMonitor.of(plan, endpoint, test.launchedPages(), server.owner()).ifPresent(observers::add);
        return observed(observers, () -> {
            // Observers can take long to begin, so the start is agreed after them.
            StartTime start = test.start() == null
                    ? null
                    : StartTime.approach(test.start().get(), stop);
            int callsBefore = control.calls();
            Phase.Outcome outcome = execute(measured, start, false, remainingNanos);
            results.describeTokenizerCalls(control.calls() - callsBefore);
            return results.of(outcome, parts);
        });
    }

    private void prepareParts(PreparedPart.RunContext context) {
        workload.parts().forEach(part -> parts.add(new PreparedPart(part, plan.seedOf(part.name()), context)));
        parts.forEach(PreparedPart::prepare);
    }

    private RunResult observed(List<Observer> observers, Supplier<RunResult> measurement) {
        if (observers.isEmpty()) {
            return measurement.get();
        }
        // An interrupt has already stopped the run, and must not also fail the observers' calls.
        if (Thread.interrupted()) {
            stop.raise();
            try {
                return observed(observers, measurement);
            } finally {
                Thread.currentThread().interrupt();
            }
        }
        try (Observations observations = new Observations(test.endpoint(), endpoint, annotations)) {
            observations.begin(observers);
            observing = observations;
            RunResult result;
            try {
                result = measurement.get();
            } catch (RuntimeException | Error e) {
                // Observers have threads to end, whatever happened.
                result = observations.end(results.unstarted(stop.reason()));
                if (e instanceof CancellationException && stop.isRaised()) {
                    return result;
                }
                throw e;
            }
            return observations.end(result);
        }
    }

    private Phase.Outcome execute(
            Map<PreparedPart, SessionQueue> queues, @Nullable StartTime start, boolean warmup, long deadlineNanos) {
        boolean isCounted =
                (warmup || workload.count().isPresent()) && parts.stream().allMatch(PreparedPart::countsRequests);
        OptionalInt total =
                isCounted ? OptionalInt.of(sum(queues, (part, queue) -> queue.size())) : OptionalInt.empty();
        PhasePlan phase = phaseOf(queues, warmup);
        stop.check();
        LiveView view = new LiveView(test, results, observing, warmup, total);
        // The listener's first call loads its classes.
        view.progress(0, 0, 0, 0);
        // Collecting the garbage of the preparations now saves a pause during the run.
        Host.collectGarbageIfOwnJvm();
        return Phase.execute(phase, start, stop, deadlineNanos, view);
    }

    private PhasePlan phaseOf(Map<PreparedPart, SessionQueue> queues, boolean isWarmup) {
        int loops = Math.min(test.eventLoops(), sum(queues, PreparedPart::maxInFlight));
        boolean isUnlimited =
                queues.entrySet().stream().anyMatch(each -> each.getKey().slots(each.getValue()) == 0);
        Map<String, RequestSupply> supplies = new LinkedHashMap<>();
        queues.forEach((part, queue) -> supplies.put(part.workload.name(), new LoadSupply(queue)));
        RequestSupply supply =
                supplies.size() == 1 ? supplies.values().iterator().next() : new MixSupply(supplies);
        int slots = isUnlimited ? 0 : sum(queues, PreparedPart::slots);
        Map<String, ReplyChecks> checks = new HashMap<>();
        parts.forEach(part -> checks.put(part.workload.name(), part.checks()));
        checks.values().removeIf(ReplyChecks::isEmpty);
        return new PhasePlan(
                test,
                servers,
                isWarmup,
                supply,
                slots,
                sum(queues, PreparedPart::spareConnections),
                loops,
                checks,
                new Cancellations(workload, plan::seedOf),
                annotations);
    }

    private static int sum(Map<PreparedPart, SessionQueue> queues, ToIntBiFunction<PreparedPart, SessionQueue> count) {
        long sum = queues.entrySet().stream()
                .mapToLong(each -> count.applyAsInt(each.getKey(), each.getValue()))
                .sum();
        return (int) Math.min(Integer.MAX_VALUE, sum);
    }
}
