package dev.streamgauge.internal.plan;

import static dev.streamgauge.internal.setting.ValueTypes.ANY_TEXT;
import static dev.streamgauge.internal.setting.ValueTypes.JSON_OBJECT;
import static dev.streamgauge.internal.setting.ValueTypes.TEXT;
import static dev.streamgauge.internal.setting.ValueTypes.oneOf;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.SettingGroup;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.setting.ValueType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Declares the settings of a custom API, which say how a request to the user's own service is written and how its reply is read. */
public final class CustomApiSettings {
    /** The value of {@link WorkloadSettings#API} for a custom API. */
    public static final String API_NAME = "custom";

    public static final SettingGroup CUSTOM_API = new SettingGroup("Your own service", Setting.Effect.WORKLOAD);

    private static final ValueType<String> POINTER =
            ANY_TEXT.labelled("POINTER").checkedBy(CustomApiSettings::checkedPointer);

    public static final Setting<String> OWN_ROUTE = CUSTOM_API
            .declare(
                    "route",
                    TEXT.labelled("PATH").checkedBy((name, path) -> Placeholders.checked(name, Checks.route(path))))
            .inJava("Api.custom")
            .effect(Setting.Effect.POINT)
            .help("A custom API's route, where it is not that of --endpoint, as in one part of a mix.");

    public static final Setting<Map<String, @Nullable Object>> BODY_TEMPLATE = CUSTOM_API
            .declare("body-template", JSON_OBJECT.checkedBy(Placeholders::checkedInJson))
            .inJava("CustomApi.bodyTemplate")
            .help(
                    "The JSON body of a request to a custom API. Its strings may hold {prompt} and {session}, and \"{maxTokens}\" becomes a number.");

    public static final Setting<String> REPLY_FORMAT = CUSTOM_API
            .declare("reply", oneOf("sse-text", "sse-json", "json-lines", "text", "json"))
            .inJava("CustomApi.reply")
            .help("The format of a custom API's reply: sse-text, sse-json, json-lines, text or json.");

    public static final Setting<String> REPLY_TEXT = CUSTOM_API
            .declare("reply-text", POINTER)
            .inJava("Reply.sseJson")
            .help("The JSON pointer to the text in such a reply, such as /delta/text.");

    public static final Setting<String> REPLY_EVENT = CUSTOM_API
            .declare("reply-event", TEXT.labelled("NAME"))
            .inJava("Reply.textEvent")
            .help("The events that hold text, if others do not: their name, or a field such as /type=token.");

    public static final Setting<String> REPLY_END = CUSTOM_API
            .declare("reply-end", TEXT.labelled("MARKER"))
            .inJava("Reply.endMarker")
            .help("What a whole reply ends with: a text, an event's name, or a field such as /done or /type=end.");

    public static final Setting<String> REPLY_ERROR = CUSTOM_API
            .declare("reply-error", POINTER)
            .inJava("Reply.errorField")
            .help(
                    "The field that reports an error, such as /problem or /type=error. The default is /error, and an event whose type is error always fails.");

    public static final Setting<String> REPLY_INPUT_TOKENS = CUSTOM_API
            .declare("reply-input-tokens", POINTER)
            .inJava("Reply.inputTokensField")
            .help("The JSON pointer to the reply's count of input tokens.");

    public static final Setting<String> REPLY_OUTPUT_TOKENS = CUSTOM_API
            .declare("reply-output-tokens", POINTER)
            .inJava("Reply.outputTokensField")
            .help("The JSON pointer to the reply's count of output tokens. Without it they are estimated.");

    private CustomApiSettings() {}

    /** Whether these settings of a workload, or of one part of a mix, are for a custom API. */
    public static boolean isCustom(Settings part) {
        return part.get(WorkloadSettings.API).equals(API_NAME);
    }

    private static String checkedPointer(String name, String pointer) {
        String likely = "/"
                + pointer.replaceFirst("^\\$?\\.?", "")
                        .replaceAll("[.\\[]", "/")
                        .replace("]", "");
        return Checks.matching(name, pointer, "(?s)(/.*)?", "a JSON pointer, such as " + Text.oneLine(likely, 100));
    }
}
