package dev.streamgauge.internal.spec;

import dev.streamgauge.internal.Text;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Recognises a server's refusal of a body field that Streamgauge adds by itself, and says how to remove that field.
 * Hosted APIs often refuse fields that only inference engines know.
 */
public final class RefusedFields {

    private static final Pattern OUR_FIELD = Pattern.compile(
            "\\b(ignore_eos|min_tokens|repetition_penalty|stream_options|max_completion_tokens)\\b|['\"`](store|truncate)['\"`]");

    private RefusedFields() {}

    /**
     * Returns a sentence, with a leading space, on how to leave out the fields that a failure's message names. It
     * returns an empty string if the message names none.
     */
    public static String adviceOn(String failureMessage) {
        if (!failureMessage.matches("(?s)HTTP (400|422).*")) {
            return "";
        }
        List<String> fields = OUR_FIELD
                .matcher(failureMessage)
                .results()
                .map(match -> match.group().replaceAll("\\W", ""))
                .distinct()
                .toList();
        if (fields.isEmpty()) {
            return "";
        }
        return " If the server does not take " + String.join(" or ", fields)
                + ", remove it with a null: --extra-body '{"
                + Text.join(", ", fields, field -> "\"" + field + "\": null") + "}', or Workload.extraBody.";
    }
}
