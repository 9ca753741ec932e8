package dev.streamgauge.internal.observer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.sun.net.httpserver.HttpServer;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.ServerMetrics;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each engine's own names, on a page that shows {@code before} until the run begins and {@code after} from then on. */
class MetricsMonitorTest {
    private static RunResult measured(String before, String after) throws IOException {
        AtomicInteger scrapes = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            byte[] body = (path.equals("/metrics")
                            ? scrapes.getAndIncrement() == 0 ? before : after
                            : path.equals("/v1/models")
                                    ? "{\"data\":[{\"id\":\"m\",\"owned_by\":\"sglang\",\"max_model_len\":13}]}"
                                    : "data: {\"choices\":[{\"text\":\"a\",\"finish_reason\":\"length\"}],\"usage\":{\"prompt_tokens\":1,\"completion_tokens\":12}}\n\ndata: [DONE]\n\n")
                    .getBytes(StandardCharsets.UTF_8);
            exchange.getRequestBody().readAllBytes();
            exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        try {
            Workload one = Workload.of(Dataset.random(1, 12).asTokenIds()).requests(1);
            return LoadTest.of(
                            Endpoint.of(
                                    "http://127.0.0.1:" + server.getAddress().getPort()),
                            one)
                    .observe(ServerMetrics.at("/metrics"))
                    .run();
        } finally {
            server.stop(0);
        }
    }

    @Test
    void tensorRtLlmGivesItsCountersAndAcceptedLength() throws IOException {
        RunResult run = measured("trtllm_generation_tokens_total{model_name=\"m\"} 100.0", """
                trtllm_generation_tokens_total{model_name="m"} 112.0
                trtllm_prompt_tokens_total{model_name="m"} 50.0
                trtllm_prompt_cached_tokens_total{model_name="m"} 1.0
                trtllm_spec_decode_drafted_tokens_total{model_name="m",token_position="0"} 4.0
                trtllm_spec_decode_drafted_tokens_total{model_name="m",token_position="10"} 4.0
                trtllm_spec_decode_num_draft_tokens_total{model_name="m"} 8.0
                trtllm_spec_decode_num_accepted_tokens_total{model_name="m"} 6.0
                trtllm_spec_decode_acceptance_length{model_name="m"} 1.0
                """);

        assertThat(run.metadata()).containsEntry("server.outputTokens", "12").containsEntry("server.inputTokens", "50");
        assertThat(run.scores().get(Metric.PREFIX_CACHE_HIT_RATE)).hasValue(0.02);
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
        assertThat(measured("up 1", "sglang:spec_accept_length 2.25").scores().get(Metric.ACCEPTANCE_LENGTH))
                .hasValue(2.25);
        assertThat(measured("up 1", "sglang:spec_accept_length 0.0").scores().get(Metric.ACCEPTANCE_LENGTH))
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

        assertThat(measured("up 1", page).scores().get(Metric.PREEMPTIONS)).hasValue(4);
        assertThat(PrometheusPage.parse(page)
                        .first(ServerMetric.QUEUE)
                        .orElseThrow()
                        .getSum())
                .isEqualTo(5);
    }

    @Test
    void tensorRtLlmsAcceptedLengthComesFromOneFamilyOfCounters() throws IOException {
        RunResult run = measured("up 1", """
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
