package dev.streamgauge.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.LaunchPlan;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs small test classes that have several servers, or that run in parallel, and looks at how they ended. */
class ParallelServersTest {
    private static final Map<String, RunningServer> SEEN = new ConcurrentHashMap<>();
    private static final AtomicInteger MEASURING = new AtomicInteger();
    private static volatile CyclicBarrier together;

    @TempDir
    static Path folder;

    private final List<String> outcomes = new CopyOnWriteArrayList<>();
    private final Map<String, String> published = new ConcurrentHashMap<>();

    private void execute(boolean isParallel, Class<?>... classes) {
        SEEN.clear();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(Arrays.stream(classes)
                                        .map(DiscoverySelectors::selectClass)
                                        .toList())
                                .configurationParameter("junit.jupiter.execution.parallel.enabled", "" + isParallel)
                                .configurationParameter(
                                        "junit.jupiter.execution.parallel.mode.default", CONCURRENT.name())
                                .configurationParameter("junit.jupiter.execution.parallel.config.strategy", "fixed")
                                .configurationParameter(
                                        "junit.jupiter.execution.parallel.config.fixed.parallelism", "8")
                                .configurationParameter("junit.platform.reporting.output.dir", folder.toString())
                                .build(),
                        new TestExecutionListener() {
                            @Override
                            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                                if (test.isTest() || result.getThrowable().isPresent()) {
                                    outcomes.add(result.getStatus()
                                            + result.getThrowable()
                                                    .map(error -> " " + error)
                                                    .orElse(""));
                                }
                            }

                            @Override
                            public void reportingEntryPublished(TestIdentifier test, ReportEntry entry) {
                                published.put(
                                        test.getDisplayName(),
                                        entry.getKeyValuePairs().get("successful"));
                            }
                        });
    }

    static class TwoShared {
        @RegisterExtension
        static ServerExtension chat = ServerExtension.shared(Simulator.create().model("chat"));

        @RegisterExtension
        static ServerExtension embedder =
                ServerExtension.shared(Simulator.create().model("embedder"));

        @Test
        void usesBoth() {
            SEEN.put("chat", chat.server());
            SEEN.put("embedder", embedder.server());
            assertThat(SEEN.values()).allMatch(RunningServer::isAlive);
        }
    }

    static class Unrelated {
        @RegisterExtension
        static ServerExtension own = ServerExtension.of(Simulator.create());

        @Test
        void leavesTheSharedOnesRunning() {
            assertThat(SEEN.values()).hasSize(2).allMatch(RunningServer::isAlive);
        }
    }

    @Test
    void sharedServersRunSideBySideUntilTheEnd() {
        execute(false, TwoShared.class, Unrelated.class);

        assertThat(outcomes).containsExactly("SUCCESSFUL", "SUCCESSFUL");
        assertThat(SEEN.values()).noneMatch(RunningServer::isAlive);
    }

    private static final AtomicInteger ON_THE_GPUS = new AtomicInteger();

    /** Stands in for an engine that needs a GPU, and fails to start while another holds it. */
    private record OnGpu(String model) implements Launcher {
        @Override
        public RunningServer start() {
            assertThat(ON_THE_GPUS.incrementAndGet()).isEqualTo(1);
            return RunningServer.of(Endpoint.of("http://127.0.0.1:1"), ON_THE_GPUS::decrementAndGet);
        }

        @Override
        public LaunchPlan plan() {
            return Vllm.serve(model).gpus(1).plan();
        }
    }

    abstract static class UsesGpus {
        @RepeatedTest(2)
        void keepsItsServer(RunningServer server) throws InterruptedException {
            Thread.sleep(100);
            assertThat(server.isAlive()).isTrue();
        }
    }

    static class FirstOnGpus extends UsesGpus {
        @RegisterExtension
        static ServerExtension server = ServerExtension.shared(new OnGpu("first"));
    }

    static class SecondOnGpus extends UsesGpus {
        @RegisterExtension
        static ServerExtension server = ServerExtension.shared(new OnGpu("second"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void classesThatNeedTheSameGpusTakeTurns(boolean isParallel) {
        execute(isParallel, FirstOnGpus.class, SecondOnGpus.class);

        assertThat(outcomes).hasSize(4).containsOnly("SUCCESSFUL");
        assertThat(ON_THE_GPUS).hasValue(0);
    }

    /** Stands in for the context of a class or, with a parent, of a test. */
    private static ExtensionContext context(String name, ExtensionContext parent) {
        return (ExtensionContext) Proxy.newProxyInstance(
                ExtensionContext.class.getClassLoader(),
                new Class<?>[] {ExtensionContext.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "getParent" -> Optional.ofNullable(parent);
                    case "equals" -> self == arguments[0];
                    case "hashCode" -> name.hashCode();
                    default -> name;
                });
    }

    private final ExtensionContext firstClass = context("First", null);
    private final ExtensionContext secondClass = context("Second", null);
    private final ExtensionContext firstTest = context("first", firstClass);
    private final ExtensionContext secondTest = context("second", secondClass);

    /** JUnit's pool does this when it runs a test of the second class on the thread that is to end the first. */
    @Test
    void aClassThatCannotEndGivesUpItsGpusOnceItsTestsHaveEnded() throws InterruptedException {
        try (TestServers servers = new TestServers()) {
            RunningServer first = servers.acquire("first", new OnGpu("first"), firstClass, firstTest)
                    .server();
            servers.end(firstTest);

            RunningServer second = servers.acquire("second", new OnGpu("second"), secondClass, secondTest)
                    .server();

            assertThat(first.isAlive()).isFalse();
            assertThat(second.isAlive()).isTrue();
        }
    }

    @Test
    void aTestThatBeginsInsideARunningTestOfAnotherClassIsRefusedItsGpus() throws InterruptedException {
        try (TestServers servers = new TestServers()) {
            RunningServer first = servers.acquire("first", new OnGpu("first"), firstClass, firstTest)
                    .server();

            assertThatThrownBy(() -> servers.acquire("second", new OnGpu("second"), secondClass, secondTest))
                    .hasMessageContaining("@ResourceLock");
            assertThat(first.isAlive()).isTrue();
        }
    }

    static class Concurrent {
        @RegisterExtension
        static ServerExtension server = ServerExtension.of(Simulator.create());

        @ParameterizedTest(name = "{0}")
        @ValueSource(ints = {2, 3, 4})
        void measures(int requests) throws Exception {
            together.await(60, TimeUnit.SECONDS);
            RunResult result = server.run(server.server()
                    .loadTest(Workload.of(Dataset.random(4, 20)).requests(requests))
                    .observe(run -> {
                        run.metadata("user.others", "" + MEASURING.getAndIncrement());
                        return ended -> MEASURING.decrementAndGet();
                    }));
            assertThat(result.metadata()).containsEntry("user.others", "0");
        }
    }

    @Test
    void parallelTestsMeasureInTurnAndPublishUnderTheirOwnNames() {
        together = new CyclicBarrier(3);
        execute(true, Concurrent.class);

        assertThat(outcomes).hasSize(3).containsOnly("SUCCESSFUL");
        assertThat(published).isEqualTo(Map.of("2", "2.000 req", "3", "3.000 req", "4", "4.000 req"));
    }

    @Test
    void softAssertionsCollectEachFailure() {
        SoftAssertions softly = new SoftAssertions();
        try (RunningServer server = Simulator.create().start()) {
            RunResultAssert.assertThat(
                            softly, server.run(Workload.of(Dataset.random(4, 4)).requests(30)))
                    .hasNoFailures()
                    .hasOutputThroughputAtLeast(1e12)
                    .hasNoFinding(Finding.Kind.SIMULATED);
        }

        assertThat(softly.errorsCollected()).hasSize(2);
    }
}
