import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.model.anthropic.AnthropicChatModel;
import dev.langchain4j.model.anthropic.AnthropicStreamingChatModel;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.ollama.OllamaChatModel;
import dev.langchain4j.model.ollama.OllamaStreamingChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import dev.streamgauge.junit.ServerExtension;
import dev.streamgauge.sim.SimulatedReply;
import dev.streamgauge.sim.Simulator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** LangChain4j's agents against the simulator, through three APIs. */
class LangChain4jTest {
    @RegisterExtension
    static ServerExtension model = ServerExtension.of(Simulator.create()
            .toolCalls(1)
            .reply(request -> request.toolResults().isEmpty()
                    ? SimulatedReply.standard()
                    : SimulatedReply.text(
                            "The tool said: " + request.toolResults().get(0))));

    record Order(int id, List<String> items) {}

    interface Assistant {
        String ask(String question);

        TokenStream stream(String question);

        Order order(String question);
    }

    static class Orders {
        @Tool
        String findOrder(int id) {
            return "order " + id + " is late";
        }
    }

    private static String url() {
        return model.server().endpoint().url();
    }

    static Stream<ChatModel> models() {
        return Stream.of(
                OpenAiChatModel.builder()
                        .baseUrl(url() + "/v1")
                        .apiKey("none")
                        .modelName("m")
                        .build(),
                AnthropicChatModel.builder()
                        .baseUrl(url() + "/v1")
                        .apiKey("none")
                        .modelName("m")
                        .build(),
                OllamaChatModel.builder().baseUrl(url()).modelName("m").build());
    }

    static Stream<StreamingChatModel> streamingModels() {
        return Stream.of(
                OpenAiStreamingChatModel.builder()
                        .baseUrl(url() + "/v1")
                        .apiKey("none")
                        .modelName("m")
                        .build(),
                AnthropicStreamingChatModel.builder()
                        .baseUrl(url() + "/v1")
                        .apiKey("none")
                        .modelName("m")
                        .build(),
                OllamaStreamingChatModel.builder().baseUrl(url()).modelName("m").build());
    }

    @ParameterizedTest
    @MethodSource("models")
    void anAgentCompletesAToolCall(ChatModel chat) {
        Assistant assistant = AiServices.builder(Assistant.class)
                .chatModel(chat)
                .tools(new Orders())
                .build();

        assertThat(assistant.ask("Where is it?")).isEqualTo("The tool said: order 1 is late");
    }

    @ParameterizedTest
    @MethodSource("streamingModels")
    void aStreamingAgentCompletesAToolCall(StreamingChatModel chat) throws Exception {
        Assistant assistant = AiServices.builder(Assistant.class)
                .streamingChatModel(chat)
                .tools(new Orders())
                .build();
        CompletableFuture<String> answer = new CompletableFuture<>();

        assistant.stream("Where is it?")
                .onPartialResponse(token -> {})
                .onCompleteResponse(
                        response -> answer.complete(response.aiMessage().text()))
                .onError(answer::completeExceptionally)
                .start();

        assertThat(answer.get(60, TimeUnit.SECONDS)).isEqualTo("The tool said: order 1 is late");
    }

    @Test
    void structuredOutputAndEmbeddingsWork() {
        ChatModel chat = OpenAiChatModel.builder()
                .baseUrl(url() + "/v1")
                .apiKey("none")
                .modelName("m")
                .supportedCapabilities(Capability.RESPONSE_FORMAT_JSON_SCHEMA)
                .build();
        OpenAiEmbeddingModel embeddings = OpenAiEmbeddingModel.builder()
                .baseUrl(url() + "/v1")
                .apiKey("none")
                .modelName("m")
                .dimensions(256)
                .build();

        assertThat(AiServices.create(Assistant.class, chat)
                        .order("Give me one.")
                        .items())
                .isNotEmpty();
        assertThat(embeddings.embed("some text").content().dimension()).isEqualTo(256);
    }
}
