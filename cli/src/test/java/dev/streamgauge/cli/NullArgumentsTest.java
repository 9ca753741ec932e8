package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.bench.Search;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Goodput;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.LlamaCpp;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.ServerCommand;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.SimulatedReply;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Distribution;
import dev.streamgauge.workload.Rate;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Trace;
import dev.streamgauge.workload.Workload;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Every setting of the public API must say which argument was null, and not throw the JVM's own bare exception. */
class NullArgumentsTest {
    private static final Workload LOAD = Workload.of(Dataset.random(1, 1));
    private static final Endpoint ENDPOINT = Endpoint.of("http://127.0.0.1:1");

    /** One value of each type that a setting takes or is called on. */
    private static final List<Object> SAMPLES = List.of(
            1,
            1L,
            1.0,
            true,
            "/a",
            Duration.ofSeconds(1),
            Path.of("a"),
            new char[0],
            new String[] {"a"},
            LOAD,
            Workload.mix(),
            ENDPOINT,
            LoadTest.of(ENDPOINT, LOAD),
            Rate.constant(1),
            Distribution.constant(1),
            Dataset.random(1, 1),
            Dataset.conversations(Dataset.random(1, 1)),
            Trace.of(Path.of("a")),
            Request.ofText("a", 1),
            Api.custom("/a"),
            dev.streamgauge.workload.Reply.sseJson("/t"),
            Goodput.limits(),
            Metric.GOODPUT,
            Simulator.create(),
            SimulatedReply.standard(),
            Vllm.serve("m"),
            Sglang.serve("m"),
            LlamaCpp.serve(Path.of("m")),
            ServerCommand.of("p"),
            Place.docker("i"),
            Scenario.of(ENDPOINT, LOAD),
            Runner.of(List.of()),
            Gate.on(Metric.GOODPUT, 0.1),
            Search.rate(1, 2));

    private static Object sampleOf(Class<?> type) {
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        return SAMPLES.stream().filter(boxed::isInstance).findFirst().orElse(null);
    }

    @Test
    void aNullArgumentIsNamed() throws IllegalAccessException {
        List<String> unnamed = new ArrayList<>();
        int checked = 0;
        for (Object target : SAMPLES.stream()
                .filter(sample -> sample.getClass().getName().startsWith("dev."))
                .toList()) {
            for (Method method : target.getClass().getMethods()) {
                // These do the work, or take null as a value.
                if (method.isBridge() || method.getName().matches("run|runGated|equals|requests|extraBody")) {
                    continue;
                }
                Class<?>[] types = method.getParameterTypes();
                for (int i = 0; i < types.length; i++) {
                    Object[] arguments = Arrays.stream(types)
                            .map(NullArgumentsTest::sampleOf)
                            .toArray();
                    if (!types[i].isPrimitive()) {
                        arguments[i] = null;
                        checked++;
                        problemOf(method, target, arguments).ifPresent(unnamed::add);
                    }
                }
            }
        }

        assertThat(checked).isGreaterThan(200);
        assertThat(unnamed.stream().distinct()).isEmpty();
    }

    private static Optional<String> problemOf(Method method, Object target, Object[] arguments)
            throws IllegalAccessException {
        String name = method.getDeclaringClass().getSimpleName() + "." + method.getName();
        try {
            method.invoke(target, arguments);
            return Optional.of(name + " took it");
        } catch (InvocationTargetException e) {
            return e.getCause() instanceof IllegalArgumentException
                    ? Optional.empty()
                    : Optional.of(name + " threw " + e.getCause());
        }
    }
}
