package example.support;

import static dev.streamgauge.junit.RunResultAssert.assertThat;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.bench.Benchmark;
import dev.streamgauge.bench.Comparison;
import dev.streamgauge.bench.Difference;
import dev.streamgauge.bench.Gate;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.junit.BenchmarkTests;
import dev.streamgauge.junit.ServerExtension;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Latency;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.sim.SimulatedReply;
import dev.streamgauge.sim.SimulatedRequest;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Reply;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/**
 * Load-tests the service with the simulator as its model. The simulator's timing is fixed, so any change in the figures is the service's.
 *
 * <p>Record the baseline once with {@code STREAMGAUGE_RECORD=1 mvn test}. From then on, {@code mvn test} fails if the service gets slower.
 */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
public class SupportPerformanceTest {
    private static final Api SUPPORT = Api.custom("/api/chat")
            .body(turn -> Map.of("question", turn.text(), "thread", turn.sessionId()))
            .reply(Reply.sseText());

    private static final Workload QUESTIONS =
            Workload.of(Dataset.random(64, 8)).requests(120).maxConcurrency(2);

    /** The model is shared, so that it lives as long as the context that Spring keeps for later test classes. */
    @RegisterExtension
    static ServerExtension model = ServerExtension.shared(Simulator.create()
            .fixedTiming(ofMillis(50), ofMillis(2))
            .outputTokens(8)
            .reply(SupportPerformanceTest::actAsTheModel));

    @LocalServerPort
    int port;

    @DynamicPropertySource
    static void useTheSimulator(DynamicPropertyRegistry properties) {
        properties.add(
                "spring.ai.openai.base-url", () -> model.server().endpoint().url() + "/v1");
    }

    private static SimulatedReply actAsTheModel(SimulatedRequest request) {
        if (!request.toolResults().isEmpty()) {
            return SimulatedReply.text(
                    "I looked it up: " + request.toolResults().get(0));
        }
        return request.userText().contains("order 7")
                ? SimulatedReply.toolCall("findOrder", "{\"id\": 7}")
                : SimulatedReply.standard();
    }

    private Endpoint service() {
        return Endpoint.of("http://127.0.0.1:" + port);
    }

    @Benchmark
    public Scenario questions() {
        return Scenario.of(service(), QUESTIONS.api(SUPPORT));
    }

    @TestFactory
    Stream<DynamicTest> isNoSlowerThanItsBaseline() {
        // The service runs in a JVM too, which needs warming up.
        Runner runner = Runner.on(this).warmupIterations(3).metrics(Latency.TTFT.median());
        return BenchmarkTests.of(runner, Gate.on(Latency.TTFT.median(), 0.20), Path.of("baseline.json"));
    }

    @Test
    void addsLittleToTheModelsOwnTime() {
        RunResult direct = model.run(QUESTIONS.chat().warmups(400));
        RunResult through = model.run(service(), QUESTIONS.api(SUPPORT).warmups(400));

        Difference added = Comparison.of(direct, through, Latency.TTFT.median()).difference();
        System.out.println("The service adds " + added + " to the median time to first token.");
        assertThat(added.value()).isLessThan(100);
    }

    @Test
    void answersFromItsToolUnderLoad() {
        Workload orders = Workload.of(Dataset.of(List.of(Request.ofText("Where is order 7?", 64))))
                .requests(20)
                .maxConcurrency(4)
                .api(SUPPORT)
                .check("quotes the order", reply -> reply.text().contains("Order 7 has been shipped."));

        assertThat(model.run(service(), orders)).hasNoFailures().hasFinding(Finding.Kind.SIMULATED);
    }
}
