package dev.streamgauge.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.reading.SimulatorMark;
import dev.streamgauge.internal.replies.SchemaInstance;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulator as the model behind an application. */
class StandInModelTest {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String HELLO = "\"messages\":[{\"role\":\"user\",\"content\":\"Where is order 7?\"}]";
    private static final List<Object> TOOLS = List.of(Map.of(
            "type",
            "function",
            "function",
            Map.of(
                    "name",
                    "order",
                    "parameters",
                    Map.of("type", "object", "properties", Map.of("id", Map.of("type", "integer", "minimum", 100))))));

    private static Object post(Simulator simulator, String route, String fields) throws Exception {
        try (RunningServer server = simulator.start()) {
            HttpRequest request = HttpRequest.newBuilder(
                            URI.create(server.endpoint().url() + route))
                    .POST(HttpRequest.BodyPublishers.ofString("{" + fields + "}"))
                    .build();
            return Json.parse(
                    CLIENT.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
    }

    private static Object chat(Simulator simulator, String fields) throws Exception {
        return post(simulator, "/v1/chat/completions", fields);
    }

    private static List<Object> lengthAndReason(Object reply) {
        return List.of(Json.at(reply, "usage", "completion_tokens"), Json.at(reply, "choices", 0, "finish_reason"));
    }

    @Test
    void aReplyEndsByItselfUnlessItsRequestSaysOtherwise() throws Exception {
        Simulator model = Simulator.create().outputTokens(5);

        assertThat(lengthAndReason(chat(model, HELLO))).containsExactly(5, "stop");
        assertThat(lengthAndReason(chat(model, HELLO + ",\"max_tokens\":9"))).containsExactly(5, "stop");
        assertThat(lengthAndReason(chat(model, HELLO + ",\"max_tokens\":3"))).containsExactly(3, "length");
        assertThat(lengthAndReason(chat(model, HELLO + ",\"max_tokens\":9,\"ignore_eos\":true")))
                .containsExactly(9, "length");
        assertThat(SimulatorMark.isInText(Json.toText(chat(model, HELLO)).getBytes(UTF_8)))
                .isTrue();
    }

    static Stream<Arguments> apis() {
        return Stream.of(Api.CHAT, Api.RESPONSES, Api.MESSAGES, Api.OLLAMA)
                .flatMap(api -> Stream.of(Arguments.of(api, true), Arguments.of(api, false)));
    }

    @ParameterizedTest
    @MethodSource("apis")
    void aToolCallAndItsResultMakeARoundTripOnEveryApi(Api api, boolean isStreamed) {
        Simulator model = Simulator.create()
                .reply(request -> request.toolResults().isEmpty()
                        ? SimulatedReply.text("Let me look.")
                                .andToolCall(request.tools().get(0), "{\"id\": 7}")
                                .andToolCall("stock", "{}")
                        : SimulatedReply.text("It is \"" + request.toolResults() + "\"\n"));
        Workload agent = Workload.of(
                        Dataset.conversations(Dataset.random(4, 50), 2).toolResult("late"))
                .requests(1)
                .api(api)
                .streaming(isStreamed)
                .extraBody("tools", TOOLS);
        try (RunningServer server = model.start()) {
            RunResult result = server.loadTest(agent).keepDetails().run();

            assertThat(result.failures()).isEmpty();
            assertThat(result.requests())
                    .map(request -> request.text().orElseThrow())
                    .containsExactly("Let me look.", "It is \"[late, late]\"\n");
        }
    }

    @Test
    void aScriptThatAlwaysCallsAToolStillLetsTheAgentFinish() throws Exception {
        Simulator model = Simulator.create().reply(request -> SimulatedReply.toolCall("order", "{\"id\":7}"));
        Object message = Json.at(chat(model, HELLO), "choices", 0, "message");

        Object second = chat(
                model, HELLO.replace("]", "," + Json.toText(message) + ",{\"role\":\"tool\",\"content\":\"late\"}]"));

        assertThat(Json.at(message, "tool_calls", 0, "function", "arguments")).isEqualTo("{\"id\":7}");
        assertThat(lengthAndReason(second)).containsExactly(16, "stop");
    }

    @Test
    void aToolIsCalledWithFittingArgumentsOnlyIfThatIsAskedFor() throws Exception {
        String offered = HELLO + ",\"tools\":" + Json.toText(TOOLS);
        Object[] arguments = {"choices", 0, "message", "tool_calls", 0, "function", "arguments"};

        assertThat(Json.at(chat(Simulator.create(), offered), arguments)).isNull();
        assertThat(Json.at(chat(Simulator.create().toolCalls(1), offered), arguments))
                .isEqualTo("{\"id\":100}");
        assertThat(Json.at(chat(Simulator.create(), offered + ",\"tool_choice\":\"required\""), arguments))
                .isEqualTo("{\"id\":100}");
        assertThat(Json.at(chat(Simulator.create().toolCalls(1), offered + ",\"tool_choice\":\"none\""), arguments))
                .isNull();
    }

    @Test
    void aSchemaIsFoundInTheRequestOrInThePrompt() throws Exception {
        String schema = "{\"$schema\":\"x\",\"type\":\"object\",\"properties\":{\"ok\":{\"type\":\"boolean\"}}}";
        Object inRequest = chat(
                Simulator.create(),
                HELLO + ",\"response_format\":{\"type\":\"json_schema\",\"json_schema\":{\"schema\":" + schema + "}}");
        Object inPrompt = chat(
                Simulator.create(),
                "\"messages\":"
                        + Json.toText(List.of(Map.of("role", "user", "content", "Use this:\n```" + schema + "```"))));

        assertThat(List.of(inRequest, inPrompt))
                .allMatch(reply ->
                        Json.at(reply, "choices", 0, "message", "content").equals("{\"ok\":true}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"type":"integer","exclusiveMinimum":10,"multipleOf":5} | 15
            {"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1} | 0.5
            {"type":"integer","maximum":-3} | -3
            {"type":["null","string"],"format":"date"} | "2026-01-31"
            {"type":"string","maxLength":3} | "bab"
            {"type":"string","minLength":15} | "bababa bamoteaa"
            {"type":"string","pattern":"[A-Z]+","examples":["AB"]} | "AB"
            {"type":"array","minItems":2,"uniqueItems":true,"items":{"enum":["a","b"]}} | ["a","b"]
            {"allOf":[{"properties":{"a":{"const":1}}},{"properties":{"b":{"type":"null"}}}]} | {"a":1,"b":null}
            {"$ref":"#/$defs/n","$defs":{"n":{"type":"object","required":["v"],"properties":{"v":{"const":1},"next":{"$ref":"#/$defs/n"}}}}} | {"v":1,"next":{"v":1}}
            """)
    void aValueFitsItsSchema(String schema, String value) throws IOException {
        assertThat(Json.toText(SchemaInstance.of(schema))).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"pattern\":\"a+\"}",
                "{\"$ref\":\"#\"}",
                "{\"$ref\":\"http://example.com/a\"}",
                "{\"type\":\"array\",\"minItems\":2000000000}",
                "{\"type\":\"integer\",\"minimum\":2,\"maximum\":1}"
            })
    void aSchemaThatCannotBeFilledInIsRefused(String schema) {
        assertThatThrownBy(() -> SchemaInstance.of(schema)).isInstanceOf(IOException.class);
    }

    @Test
    void anEmbeddingHasTheWidthThatWasAskedFor() throws Exception {
        Simulator model = Simulator.create().embeddingWidth(384);

        assertThat(Json.listAt(post(model, "/v1/embeddings", "\"input\":\"a b\""), "data", 0, "embedding"))
                .hasSize(384);
        assertThat(Json.listAt(
                        post(model, "/v1/embeddings", "\"input\":[\"a\",\"b\"],\"dimensions\":8"),
                        "data",
                        1,
                        "embedding"))
                .hasSize(8);
        assertThat(Base64.getDecoder().decode((String) Json.at(
                        post(model, "/v1/embeddings", "\"input\":\"a\",\"encoding_format\":\"base64\""),
                        "data",
                        0,
                        "embedding")))
                .hasSize(4 * 384);
    }

    @Test
    void aScriptThatThrowsFailsOnlyItsRequest() throws Exception {
        Simulator model = Simulator.create()
                .reply(request -> SimulatedReply.text(request.tools().get(0)));

        assertThat(Json.at(chat(model, HELLO), "error", "code")).isEqualTo(500);
    }
}
