package dev.streamgauge.workload;

import static dev.streamgauge.internal.plan.CustomApiSettings.*;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.protocol.ReplyShape;
import dev.streamgauge.internal.setting.Setting;
import dev.streamgauge.internal.setting.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Says how the reply of a {@link CustomApi} is read. Immutable. A pointer is a JSON pointer, such as {@code /choices/0/text}.
 *
 * <p>Each event that holds text counts as one token, unless the reply has {@link #outputTokensField a count} or the workload has a tokenizer.
 */
public final class Reply extends SpecHolder<ReplyShape> {
    private Reply(ReplyShape spec) {
        super(spec);
    }

    private static Reply of(String format, @Nullable String textPointer) {
        return new Reply(new ReplyShape(Settings.of(REPLY_FORMAT, format).withIfGiven(REPLY_TEXT, textPointer)));
    }

    private Reply with(Setting<String> setting, String value) {
        return new Reply(new ReplyShape(spec().settings().with(setting, value)));
    }

    /** Server-sent events whose data is plain text, as Spring sends a {@code Flux<String>}. */
    public static Reply sseText() {
        return of("sse-text", null);
    }

    /** Server-sent events whose data is JSON, with the text at this pointer. */
    public static Reply sseJson(String textPointer) {
        return of("sse-json", Checks.notNull("textPointer", textPointer));
    }

    /** One JSON value on each line, with the text at this pointer. */
    public static Reply jsonLines(String textPointer) {
        return of("json-lines", Checks.notNull("textPointer", textPointer));
    }

    /** Plain text, in which each HTTP chunk is an event. A reply that states its length was not streamed, and has no TTFT. */
    public static Reply text() {
        return of("text", null);
    }

    /** One JSON document, with the text at this pointer. It is not streamed, so it has an end-to-end latency and no TTFT. */
    public static Reply json(String textPointer) {
        return of("json", Checks.notNull("textPointer", textPointer));
    }

    /** One JSON document, all of which is the reply's text. */
    public static Reply json() {
        return of("json", null);
    }

    /**
     * Takes text only from these events, so that a status or a list of sources is not timed as a token. Give the name of a
     * server-sent event ({@code message} for those with none), or a field with its value, such as {@code /type=token}.
     */
    public Reply textEvent(String nameOrField) {
        return with(REPLY_EVENT, nameOrField);
    }

    /**
     * Fails a stream that ends without this marker. It is an event's data or name, the end of the last chunk of plain text,
     * or a field such as {@code /done} or {@code /type=end}. By default a stream is whole if its HTTP reply ends cleanly.
     */
    public Reply endMarker(String marker) {
        return with(REPLY_END, marker);
    }

    /** Fails a reply that has this field, such as {@code /problem}, or this value in it, as in {@code /type=error}. The default is {@code /error}. */
    public Reply errorField(String pointer) {
        return with(REPLY_ERROR, pointer);
    }

    /** Takes the count of input tokens from this field, in whichever event has it last. */
    public Reply inputTokensField(String pointer) {
        return with(REPLY_INPUT_TOKENS, pointer);
    }

    /** Takes the count of output tokens from this field, in whichever event has it last. */
    public Reply outputTokensField(String pointer) {
        return with(REPLY_OUTPUT_TOKENS, pointer);
    }

    @Override
    public String toString() {
        return "Reply" + spec().settings();
    }
}
