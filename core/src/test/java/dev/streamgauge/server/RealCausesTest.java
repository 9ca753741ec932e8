package dev.streamgauge.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.streamgauge.bench.Cause;
import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Point;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Plants causes in the real vLLM, whose worker sleeps for 10 ms a step and 0.02 ms a token. A comparison must name each one first. */
@Tag("vllm")
@Timeout(value = 12, unit = TimeUnit.MINUTES)
class RealCausesTest {
    private static final int OUTPUT_TOKENS = 32;
    private static final int SHARED_TOKENS = 3200;
    private static final Workload BUSY = load(Dataset.random(128, OUTPUT_TOKENS), 48, 16);
    private static final Workload LIGHT = load(Dataset.random(128, OUTPUT_TOKENS), 12, 2);
    private static final Workload SHARED_PREFIX = load(Dataset.random(32, 4).sharedPrefix(SHARED_TOKENS), 40, 1);
    private static final Workload LONG_REPLIES = load(Dataset.random(200, 300), 32, 16);

    @TempDir
    static Path folder;

    private static RunningServer usual;

    private static Workload load(Dataset dataset, int requests, int concurrency) {
        return Workload.of(dataset)
                .requests(requests)
                .maxConcurrency(concurrency)
                .ignoreEos();
    }

    private static Vllm vllm() {
        return RealEngines.vllm().logFolder(folder).args("--max-model-len", "4096");
    }

    @BeforeAll
    static void start() {
        usual = vllm().start();
    }

    @AfterAll
    static void stop() {
        usual.close();
    }

    private static Point measured(LoadTest test) {
        test.run();
        return Point.of("serve", Map.of(), List.of(List.of(test.run(), test.run(), test.run())));
    }

    private static List<Cause> causes(LoadTest changed, Workload load, Metric metric) {
        Comparison comparison = Comparison.of(measured(usual.loadTest(load)), measured(changed), metric);
        System.out.println(comparison);
        return comparison.causes();
    }

    private static Cause firstCause(Vllm changed, Workload load, Metric metric) {
        try (RunningServer server = changed.start()) {
            return causes(server.loadTest(load), load, metric).get(0);
        }
    }

    @Test
    void tooFewSequencesShowAsQueue() {
        Cause cause = firstCause(vllm().args("--max-num-seqs", "4"), BUSY, Latency.TTFT.mean());

        assertThat(cause.part()).isEqualTo("queue");
        assertThat(cause.evidence().get(0)).contains("running at once").endsWith("to 4");
    }

    @Test
    void aPrefixCacheThatIsOffShowsAsPrefillWithoutHits() {
        Cause cause = firstCause(vllm().args("--no-enable-prefix-caching"), SHARED_PREFIX, Latency.TTFT.mean());

        assertThat(cause.part()).isEqualTo("prefill");
        assertThat(cause.evidence().get(0)).contains("prefix cache hits").endsWith("to 0%");
    }

    @Test
    void aSmallKvCacheShowsItsPreemptions() {
        Cause cause = firstCause(
                vllm().args("--block-size", "64", "--num-gpu-blocks-override", "80"),
                LONG_REPLIES,
                Latency.E2EL.mean());

        assertThat(cause.evidence().get(0)).startsWith("preemptions went from 0 to");
    }

    @Test
    void aSlowerStepShowsAsDecodeOfItsSize() {
        Cause cause = firstCause(vllm().env("WEIGHTLESS_STEP_MILLIS", "20"), LIGHT, Latency.E2EL.mean());

        assertThat(cause.part()).isEqualTo("decode");
        assertThat(cause.difference().value()).isCloseTo(10.0 * (OUTPUT_TOKENS - 1), withinPercentage(15));
    }

    @Test
    void aDelayingProxyShowsOutsideTheEngineWithItsSize() throws IOException {
        try (DelayingProxy proxy = new DelayingProxy(usual.endpoint(), 80)) {
            Cause cause = causes(LoadTest.of(proxy.endpoint(), LIGHT), LIGHT, Latency.TTFT.mean())
                    .get(0);

            assertThat(cause.part()).isEqualTo("outside");
            assertThat(cause.difference().value()).isCloseTo(80, withinPercentage(15));
        }
    }

    @Test
    void aSecondServerOfTheSameSettingsHasNoCause() {
        try (RunningServer twin = vllm().start()) {
            assertThat(causes(twin.loadTest(LIGHT), LIGHT, Latency.TTFT.mean())).isEmpty();
            assertThat(causes(twin.loadTest(BUSY), BUSY, Latency.E2EL.mean())).isEmpty();
        }
    }

    @Test
    void behindARouterTheFiguresAreThoseOfAllWorkersOrAbsent() throws IOException {
        try (RunningServer second = vllm().start();
                RunningServer router = routerOver(usual, second)) {
            LoadTest test = LoadTest.of(
                    Endpoint.of(router.endpoint().url()),
                    load(Dataset.random(512, 16).sharedPrefix(512), 40, 1));
            RunResult ofWorkers = test.run();

            // Half of each prompt is shared, and each worker must first compute that half once.
            assertThat(ofWorkers.scores().get(Metric.PREFIX_CACHE_HIT_RATE).orElseThrow())
                    .isCloseTo(0.5 * 38 / 40, withinPercentage(5));
            assertThat(ofWorkers.scores().get(Metric.QUEUE_TIME)).isPresent();
            for (int i = 0; i < 4; i++) {
                RunResult ofRoutersPage =
                        test.observe(ServerMetrics.at("/metrics")).run();
                System.out.println(ofRoutersPage.findings());

                assertThat(ofRoutersPage.scores().metrics())
                        .noneMatch(metric -> metric.name().startsWith("server."));
                assertThat(ofRoutersPage.has(Finding.Kind.SERVER_METRICS)).isTrue();
            }
        }
    }

    private static RunningServer routerOver(RunningServer first, RunningServer second) throws IOException {
        int ownMetricsPort;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ownMetricsPort = free.getLocalPort();
        }
        String arguments = "--host 127.0.0.1 --port {port} --policy round_robin --worker-startup-check-interval 1"
                + " --prometheus-host 127.0.0.1 --prometheus-port " + ownMetricsPort
                + " --worker-urls " + first.endpoint().url() + " "
                + second.endpoint().url();
        return ServerCommand.of(RealEngines.installed("router/bin/vllm-router").toString(), arguments.split(" "))
                .logFolder(folder)
                .start();
    }
}
