package dev.streamgauge.internal.servermetrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.sun.net.httpserver.HttpServer;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.metric.TimePart;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.ServerMetrics;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Reply;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which pages a run reads, and what it makes of each engine's names. A run is one request of 1 token in and 12 out. */
class MetricsMonitorTest {
    private static final Workload ONE =
            Workload.of(Dataset.random(1, 12).asTokenIds()).requests(1);

    /** The page of an engine that has counted nothing yet. */
    private static final String IDLE = "# TYPE vllm:num_requests_running gauge";

    private static final String COUNTED = "vllm:generation_tokens_total 12\nvllm:num_preemptions_total 0\n";

    /** Shows {@code before} to the first request for a page, and {@code after} to all later ones. It takes 50 ms to reply. */
    private static final class Engine implements AutoCloseable {
        final List<String> pagesAsked = new CopyOnWriteArrayList<>();
        final List<String> workerUrls = new CopyOnWriteArrayList<>();
        final List<String> keysSeen = new CopyOnWriteArrayList<>();
        private final HttpServer server;

        Engine(String owner, String before, String after) throws IOException {
            this("127.0.0.1", owner, before, after);
        }

        Engine(String host, String owner, String before, String after) throws IOException {
            server = HttpServer.create(new InetSocketAddress(host, 0), 0);
            server.createContext("/", exchange -> {
                String path = exchange.getRequestURI().getPath();
                String text = "{\"data\":[{\"id\":\"m\",\"owned_by\":\"" + owner + "\",\"max_model_len\":13}]}";
                if (path.endsWith("/metrics")) {
                    text = pagesAsked.isEmpty() ? before : after;
                    pagesAsked.add(path);
                    keysSeen.addAll(exchange.getRequestHeaders().getOrDefault("Authorization", List.of()));
                } else if (path.equals("/workers")) {
                    text = Json.toText(Map.of(
                            "workers",
                            workerUrls.stream().map(url -> Map.of("url", url)).toList()));
                } else if (!path.equals("/v1/models")) {
                    Waits.sleep(Duration.ofMillis(50));
                    text =
                            "data: {\"choices\":[{\"text\":\"a\",\"finish_reason\":\"length\"}],\"usage\":{\"prompt_tokens\":1,\"completion_tokens\":12}}\n\ndata: [DONE]\n\n";
                }
                byte[] body = text.getBytes(StandardCharsets.UTF_8);
                exchange.getRequestBody().readAllBytes();
                exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
                exchange.close();
            });
            server.start();
        }

        String url() {
            return "http://" + server.getAddress().getHostString() + ":"
                    + server.getAddress().getPort();
        }

        LoadTest test() {
            return LoadTest.of(Endpoint.of(url()), ONE);
        }

        @Override
        public void close() {
            server.stop(0);
        }
    }

    private static RunResult measured(String before, String after) throws IOException {
        try (Engine engine = new Engine("sglang", before, after)) {
            return engine.test().run();
        }
    }

    private static String whyNoFigures(RunResult run) {
        assertThat(run.scores().metrics())
                .doesNotContain(Metric.PREEMPTIONS, Metric.PREFIX_CACHE_HIT_RATE, Metric.QUEUE_TIME);
        return run.findings().stream()
                .filter(finding -> List.of(Finding.Kind.SERVER_METRICS, Finding.Kind.OTHER_TRAFFIC)
                        .contains(finding.kind()))
                .map(Finding::message)
                .collect(Collectors.joining());
    }

    private static String histogram(String name, double seconds) {
        return name + "_seconds_sum " + seconds + "\n" + name + "_seconds_count 1\n";
    }

    @Test
    void aServerWhosePageHoldsNothingKnownIsAskedOnce() throws IOException {
        try (Engine engine = new Engine("someone", "up 1", "up 1")) {
            assertThat(whyNoFigures(engine.test().run())).isEmpty();
            assertThat(engine.pagesAsked).containsExactly("/metrics");
        }
    }

    @Test
    void aNamedPageThatHoldsNothingKnownGetsANote() throws IOException {
        try (Engine engine = new Engine("someone", "up 1", "up 1")) {
            assertThat(whyNoFigures(
                            engine.test().observe(ServerMetrics.at("/metrics")).run()))
                    .contains(engine.url() + "/metrics has no metric of vLLM");
        }
    }

    @Test
    void noPageIsAskedOfACustomApiOrWhenTheUserSaysNone() throws IOException {
        try (Engine engine = new Engine("vllm", IDLE, COUNTED)) {
            Api own =
                    Api.custom("/chat").body(turn -> Map.of("q", turn.text())).reply(Reply.sseJson("/choices/0/text"));
            RunResult ofService = LoadTest.of(
                            Endpoint.of(engine.url()),
                            Workload.of(Dataset.random(4, 12)).requests(1).api(own))
                    .run();

            assertThat(ofService.successful()).isOne();
            assertThat(engine.test().observe(ServerMetrics.none()).run().successful())
                    .isOne();
            assertThat(engine.pagesAsked).isEmpty();
        }
    }

    @Test
    void tensorRtLlmIsNeverAskedForTheRouteThatEmptiesItsStatistics() throws IOException {
        try (Engine engine = new Engine("tensorrt_llm", IDLE, IDLE)) {
            engine.test().run();
            engine.test().observe(ServerMetrics.at("/metrics")).run();

            assertThat(engine.pagesAsked).isNotEmpty().containsOnly("/prometheus/metrics");
        }
    }

    @Test
    void theCountersOfDifferentProcessesAreNotSubtracted() throws IOException {
        assertThat(whyNoFigures(measured(
                        IDLE + "\nprocess_start_time_seconds 100", COUNTED + "process_start_time_seconds 101")))
                .contains("different processes");
        assertThat(whyNoFigures(measured("vllm:num_preemptions_total 3", COUNTED)))
                .contains("different processes");
    }

    @ParameterizedTest
    @CsvSource({"6, as behind a router", "24, Another client"})
    void countsThatCannotBeOursGiveNoFigure(int tokens, String why) throws IOException {
        assertThat(whyNoFigures(measured(IDLE, COUNTED.replace("12", Integer.toString(tokens)))))
                .contains("the server counted " + tokens + " output tokens", "this client counted 12", why);
    }

    @Test
    void theWorkersPagesAreAddedUpAndGetNoKey() throws IOException {
        String page = "vllm:generation_tokens_total %d\nvllm:num_preemptions_total %d";
        try (Engine router = new Engine("vllm", "up 1", "up 1");
                Engine first = new Engine("vllm", page.formatted(500, 1), page.formatted(504, 3));
                Engine second = new Engine("vllm", page.formatted(0, 0), page.formatted(8, 5))) {
            RunResult run = LoadTest.of(Endpoint.of(router.url()).apiKey("the-routers-key"), ONE)
                    .observe(ServerMetrics.at(first.url() + "/metrics"))
                    .observe(ServerMetrics.at(second.url() + "/metrics"))
                    .run();

            assertThat(run.scores().get(Metric.PREEMPTIONS)).hasValue(7);
            assertThat(router.pagesAsked).isEmpty();
            assertThat(first.keysSeen).isEmpty();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aRoutersWorkerOnAnotherHostIsReadOnlyIfThatHostIsAllowed() throws IOException {
        try (Engine router = new Engine("vllm", "up 1", "up 1");
                Engine worker = new Engine("127.0.0.2", "vllm", IDLE, COUNTED)) {
            router.workerUrls.add(worker.url());
            LoadTest test = LoadTest.of(Endpoint.of(router.url()).apiKey("the-routers-key"), ONE);

            assertThat(whyNoFigures(test.run())).contains("--worker-hosts 127.0.0.2");
            assertThat(worker.pagesAsked).isEmpty();
            assertThat(test.workerHosts("127.0.0.2").run().scores().get(Metric.SERVER_OUTPUT_TOKENS.ofWorker(1)))
                    .hasValue(12);
            assertThat(worker.keysSeen).isEmpty();
        }
    }

    @Test
    void oneServerUnderTwoNamesIsNotCountedTwice() throws IOException {
        String created = "\nvllm:generation_tokens_created 1.25";
        try (Engine engine = new Engine("vllm", IDLE + created, COUNTED + created)) {
            LoadTest test =
                    engine.test().observe(ServerMetrics.at("/metrics")).observe(ServerMetrics.at("/same/metrics"));

            assertThat(whyNoFigures(test.run())).contains("pages of one server");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"vllm:", "trtllm_"})
    void anEngineThatTimesEachPhaseSplitsBothLatencies(String prefix) throws IOException {
        RunResult run = measured(
                IDLE,
                histogram(prefix + "request_queue_time", 0.01)
                        + histogram(prefix + "request_prefill_time", 0.005)
                        + histogram(prefix + "request_decode_time", 0.02)
                        + histogram(prefix + "time_to_first_token", 0.016)
                        + histogram(prefix + "e2e_request_latency", 0.036));
        Map<TimePart, Double> parts = TimePart.split(run.scores(), Latency.E2EL);

        assertThat(parts)
                .containsAllEntriesOf(Map.of(TimePart.QUEUE, 10.0, TimePart.PREFILL, 5.0, TimePart.DECODE, 20.0));
        assertThat(parts.get(TimePart.OTHER)).isCloseTo(1, within(0.01));
        assertThat(parts.get(TimePart.OUTSIDE)).isCloseTo(run.e2el().mean().toNanos() / 1e6 - 36, within(0.01));
        assertThat(TimePart.split(run.scores(), Latency.TTFT)).doesNotContainKey(TimePart.DECODE);
    }

    @Test
    void sglangsPhasesFollowFromItsQueueAndItsLatencies() throws IOException {
        RunResult run = measured(
                IDLE,
                histogram("sglang:queue_time", 0.01)
                        + histogram("sglang:time_to_first_token", 0.016)
                        + histogram("sglang:e2e_request_latency", 0.036));

        assertThat(run.scores().get(Metric.PREFILL_TIME)).hasValue(6);
        assertThat(run.scores().get(Metric.DECODE_TIME)).hasValue(20);
    }

    @Test
    void timesLongerThanTheClientsAreNotOurs() throws IOException {
        assertThat(whyNoFigures(measured(
                        IDLE, histogram("vllm:request_queue_time", 1) + histogram("vllm:e2e_request_latency", 900))))
                .contains("took longer than this client's");
    }

    @Test
    void tensorRtLlmGivesItsCountersAndAcceptedLength() throws IOException {
        RunResult run = measured("trtllm_generation_tokens_total{model_name=\"m\"} 100.0", """
                trtllm_generation_tokens_total{model_name="m"} 112.0
                trtllm_prompt_tokens_total{model_name="m"} 1.0
                trtllm_prompt_cached_tokens_total{model_name="m"} 1.0
                trtllm_spec_decode_drafted_tokens_total{model_name="m",token_position="0"} 4.0
                trtllm_spec_decode_drafted_tokens_total{model_name="m",token_position="10"} 4.0
                trtllm_spec_decode_num_draft_tokens_total{model_name="m"} 8.0
                trtllm_spec_decode_num_accepted_tokens_total{model_name="m"} 6.0
                trtllm_spec_decode_acceptance_length{model_name="m"} 1.0
                """);

        assertThat(run.metadata()).containsEntry("server.outputTokens", "12").containsEntry("server.inputTokens", "1");
        assertThat(run.scores().get(Metric.PREFIX_CACHE_HIT_RATE)).hasValue(1);
        assertThat(run.scores().get(Metric.SPECULATIVE_ACCEPTANCE)).hasValue(0.75);
        assertThat(run.scores().get(Metric.ACCEPTANCE_LENGTH)).hasValue(2.5);
    }

    @Test
    void sglangGivesItsRetractionsAndAcceptance() throws IOException {
        RunResult run = measured("sglang:spec_verify_calls_total 10", """
                sglang:generation_tokens_total 12
                sglang:spec_verify_calls_total 14
                sglang:spec_accept_length 1.5
                sglang:spec_accept_rate{dp_rank="0"} 0.6
                sglang:spec_accept_rate{dp_rank="1"} 0.0
                sglang:num_retracted_requests_total 2
                """);

        assertThat(run.scores().get(Metric.PREEMPTIONS)).hasValue(2);
        assertThat(run.scores().get(Metric.ACCEPTANCE_LENGTH)).hasValue(3);
        assertThat(run.scores().get(Metric.SPECULATIVE_ACCEPTANCE).orElseThrow())
                .isCloseTo(0.6, within(1e-9));
        assertThat(run.findings())
                .anyMatch(finding -> finding.message().contains("within 2 tokens of the server's context"));
    }

    @Test
    void aGaugeStandsInForMissingCountersUnlessItIsZero() throws IOException {
        assertThat(measured(IDLE, "sglang:spec_accept_length 2.25").scores().get(Metric.ACCEPTANCE_LENGTH))
                .hasValue(2.25);
        assertThat(measured(IDLE, "sglang:spec_accept_length 0.0").scores().get(Metric.ACCEPTANCE_LENGTH))
                .isEmpty();
    }

    @Test
    void sglangsRanksAndPrioritiesAreNotAddedUp() throws IOException {
        String ofRanks = IntStream.range(0, 8)
                .mapToObj(rank -> "sglang:num_retracted_requests_total{dp_rank=\"%d\",tp_rank=\"%d\"} %d\n"
                        .formatted(rank / 4, rank, rank < 4 ? 3 : 1))
                .collect(Collectors.joining());
        String page = ofRanks + """
        sglang:num_queue_reqs{priority="",tp_rank="0"} 5
        sglang:num_queue_reqs{priority="1",tp_rank="0"} 5
        """;

        assertThat(measured(IDLE, page).scores().get(Metric.PREEMPTIONS)).hasValue(4);
        assertThat(PrometheusPage.parse(page)
                        .gauge(ServerMetric.QUEUE)
                        .orElseThrow()
                        .getSum())
                .isEqualTo(5);
    }

    @Test
    void tensorRtLlmsAcceptedLengthComesFromOneFamilyOfCounters() throws IOException {
        RunResult run = measured(IDLE, """
        trtllm_spec_decode_drafted_tokens_total{token_position="0"} 80.0
        trtllm_spec_decode_drafted_tokens_total{token_position="1"} 80.0
        trtllm_spec_decode_accepted_tokens_total{token_position="0"} 80.0
        trtllm_spec_decode_accepted_tokens_total{token_position="1"} 80.0
        trtllm_spec_decode_num_draft_tokens_total 20.0
        trtllm_spec_decode_num_accepted_tokens_total 20.0
        """);

        assertThat(run.scores().get(Metric.ACCEPTANCE_LENGTH)).hasValue(3);
    }
}
