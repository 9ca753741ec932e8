package example.support;

import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/** Streams the model's answer to a question. It keeps each thread's history, and lets the model look orders up. */
@RestController
class ChatController {
    private final ChatClient chat;

    record Question(String question, String thread) {}

    static class Orders {
        @Tool(description = "Says where an order is.")
        String findOrder(int id) {
            return "Order " + id + " has been shipped.";
        }
    }

    ChatController(ChatClient.Builder builder, ChatMemory memory) {
        this.chat = builder.defaultAdvisors(
                        MessageChatMemoryAdvisor.builder(memory).build())
                .defaultTools(new Orders())
                .build();
    }

    @PostMapping(path = "/api/chat", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> answer(@RequestBody Question asked) {
        return chat
                .prompt(asked.question())
                .advisors(advisor -> advisor.param(ChatMemory.CONVERSATION_ID, asked.thread()))
                .stream()
                .content();
    }
}
