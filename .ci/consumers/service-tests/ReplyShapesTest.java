package example.support;

import static dev.streamgauge.junit.RunResultAssert.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.junit.ServerExtension;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Reply;
import dev.streamgauge.workload.Workload;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.annotation.Import;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Joins the example service's tests, to read each shape in which Spring sends a reply, and to try Spring AI's other calls on the simulator. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@Import(ReplyShapesTest.Shapes.class)
class ReplyShapesTest {
    private static final String ANSWER = "It is \"fine\",\nand naïve.";

    @RegisterExtension
    static ServerExtension model =
            ServerExtension.shared(Simulator.create().replyTo("^Ask", ANSWER).embeddingWidth(384));

    @LocalServerPort
    int port;

    @DynamicPropertySource
    static void useTheSimulator(DynamicPropertyRegistry properties) {
        properties.add(
                "spring.ai.openai.base-url", () -> model.server().endpoint().url() + "/v1");
    }

    @RestController
    static class Shapes {
        private final ChatClient chat;

        Shapes(ChatClient.Builder builder) {
            chat = builder.build();
        }

        /** Spring chooses between events and plain text by the request's Accept header. */
        @GetMapping("/tokens")
        Flux<String> tokens(@RequestParam String q) {
            return chat.prompt(q).stream().content();
        }

        @GetMapping("/responses")
        Flux<ChatResponse> responses(@RequestParam String q) {
            return chat.prompt(q).stream().chatResponse();
        }

        @GetMapping("/named")
        Flux<ServerSentEvent<String>> named(@RequestParam String q) {
            return Flux.concat(
                    Mono.just(
                            ServerSentEvent.builder("searching").event("status").build()),
                    tokens(q)
                            .map(token -> ServerSentEvent.builder(token)
                                    .event("token")
                                    .build()),
                    Mono.just(ServerSentEvent.<String>builder().event("done").build()));
        }

        @GetMapping("/whole")
        Mono<Map<String, String>> whole(@RequestParam String q) {
            return tokens(q).reduce(String::concat).map(text -> Map.of("answer", text));
        }
    }

    static Stream<Arguments> shapes() {
        return Stream.of(
                Arguments.of("/tokens", Reply.sseText(), 5),
                Arguments.of("/tokens", Reply.text(), 5),
                Arguments.of("/named", Reply.sseText().textEvent("token").endMarker("done"), 5),
                Arguments.of(
                        "/responses",
                        Reply.sseJson("/result/output/text").outputTokensField("/metadata/usage/completionTokens"),
                        5),
                Arguments.of("/responses", Reply.jsonLines("/result/output/text"), 5),
                Arguments.of("/whole", Reply.json("/answer"), 0));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void theTextArrivesAsTheModelWroteIt(String route, Reply reply, int events) {
        Workload load = Workload.of(Dataset.random(8, 8))
                .requests(4)
                .api(Api.custom(route + "?q=Ask%20{prompt}").reply(reply))
                .check("is the model's text", received -> received.text().equals(ANSWER));

        RunResult result = model.run(Endpoint.of("http://127.0.0.1:" + port), load);

        assertThat(result).hasNoFailures().hasFinding(Finding.Kind.SIMULATED);
        assertThat(result.requests()).allMatch(request -> request.tokenEvents() == events);
    }

    record Order(int id, LocalDate due, List<String> items) {}

    @Test
    void structuredOutputAndEmbeddingsWork(
            @Autowired ChatClient.Builder builder, @Autowired EmbeddingModel embeddings) {
        Order order = builder.build().prompt("Give me an order.").call().entity(Order.class);

        assertThat(order.items()).isNotEmpty();
        assertThat(order.due()).isNotNull();
        assertThat(embeddings.embed("some text")).hasSize(384);
    }
}
