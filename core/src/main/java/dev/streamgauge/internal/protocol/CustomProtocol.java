package dev.streamgauge.internal.protocol;

import static dev.streamgauge.internal.plan.CustomApiSettings.*;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.plan.DatasetSettings;
import dev.streamgauge.internal.plan.Placeholders;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.WorkloadException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The protocol of a user's own service. Its route and its body differ for each request, so they are made later, from each request's
 * prompt. This class gives the reader of its replies, and refuses the workloads that such a service cannot carry.
 */
public final class CustomProtocol implements Protocol {
    private static final List<Setting<?>> FOR_ENGINES_ONLY = List.of(
            WorkloadSettings.ADAPTERS,
            WorkloadSettings.WITHOUT_STREAMING,
            DatasetSettings.TOKEN_IDS,
            DatasetSettings.IMAGES,
            DatasetSettings.REPLIES,
            DatasetSettings.TOOL_RESULT,
            DatasetSettings.OVERFLOW);

    private final ReplyShape shape;

    CustomProtocol(Settings part) {
        if (!part.has(REPLY_FORMAT)) {
            throw new WorkloadException(
                    "A custom API needs the format of its reply; add it (--reply sse-text, sse-json, json-lines, text or json, or CustomApi.reply)");
        }
        this.shape = new ReplyShape(part.only(CUSTOM_API).without(OWN_ROUTE, BODY_TEMPLATE));
    }

    static void requireSuited(WorkloadPart part) {
        Settings given = part.dataset().settings().plus(part.settings()).withoutDefaults();
        for (Setting<?> setting : FOR_ENGINES_ONLY) {
            if (given.has(setting)) {
                throw new WorkloadException(setting.javaName() + " (" + setting.flag()
                        + ") cannot go with a custom API, which is sent only the text of each turn; leave it out");
            }
        }
        // Traces and vLLM's flags set this field by themselves, so it gets a note and is not refused.
        List<String> fields = part.body().keySet().stream()
                .filter(field -> !field.equals("ignore_eos"))
                .toList();
        if (!fields.isEmpty()) {
            throw new WorkloadException(
                    "The workload adds " + String.join(", ", fields)
                            + " to each body, and a custom API has a body of its own; put the field in that body, or leave it out");
        }
    }

    public ReplyShape shape() {
        return shape;
    }

    @Override
    public String name() {
        return API_NAME;
    }

    @Override
    public List<String> backends() {
        return List.of();
    }

    @Override
    public String route() {
        return "/";
    }

    @Override
    public boolean takesMessages() {
        return true;
    }

    @Override
    public String lengthField() {
        return Placeholders.MAX_TOKENS;
    }

    @Override
    public Map<String, @Nullable Object> body(String model, Request request) {
        return Json.object().with("prompt", textOf(request));
    }

    /** The messages of a request that has several are joined, since the service takes one text. */
    public static String textOf(Request request) {
        if (request.extraBody().get("messages") instanceof List<?> messages) {
            return textOf(messages);
        }
        if (request.isBody()
                && request.extraBody()
                                .getOrDefault("prompt", request.extraBody().get("input"))
                        instanceof String text) {
            return text;
        }
        return request.text()
                .or(() -> request.messages().map(messages -> Text.join("\n\n", messages, Message::text)))
                .orElseThrow(() -> new WorkloadException(
                        "A custom API takes text, and the dataset has a request that is not text: " + request));
    }

    /** Joins the texts of messages in OpenAI's format. */
    public static String textOf(List<?> messages) {
        for (Object message : messages) {
            if (Json.listAt(message, "content").stream().anyMatch(part -> Json.at(part, "text") == null)) {
                throw new WorkloadException(
                        "A custom API takes text, and the dataset has a message with an image or another such part; use prompts of text");
            }
        }
        return Text.join("\n\n", messages, message -> Conversation.textOf(Json.copyOf(message)));
    }

    @Override
    public Map<String, Object> streamingFields(boolean streaming) {
        return Map.of();
    }

    @Override
    public EventParser.Dialect dialect() {
        return new CustomEvents(shape);
    }

    @Override
    public Map<String, String> headers() {
        return Map.of("accept", shape.format().mediaType + ", */*;q=0.1");
    }
}
