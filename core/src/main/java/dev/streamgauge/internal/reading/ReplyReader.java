package dev.streamgauge.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.Event;
import dev.streamgauge.internal.protocol.EventParser;
import dev.streamgauge.internal.protocol.ReplyShape;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.TokenTimes;
import dev.streamgauge.result.FailureKind;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the replies on one connection, one after another. It records each reply's timings and token counts in a
 * {@link RequestRow}, and decides whether the reply succeeded. It is given the time of each read, and has no clock or
 * socket of its own.
 */
public final class ReplyReader implements HttpFramer.Sink, SseFramer.Sink {

    private static final int MAX_WHOLE_BODY_BYTES = 64 << 20;
    private static final int MAX_ERROR_BODY_BYTES = 8 << 10;
    private static final int MAX_EVENTS_PER_TOKEN = 8;
    private static final int EXCERPT_BYTES = 200;
    private static final byte[] NO_TEXT = new byte[0];

    private enum Body {
        NOT_STARTED,
        EVENTS,
        LINES,
        WHOLE_JSON,
        POOLED,
        /** The stream of a custom API, which {@link CustomReply} splits into events. */
        CUSTOM,
        ERROR
    }

    private final ReaderResources resources;
    private final HttpFramer http;
    private final SseFramer sse;
    private final LineFramer lines;

    private final boolean usesFastPath;
    private final ReplyMemoryBudget budget;
    private final boolean keepsDetails;

    /** A reader for each custom API that this connection has carried, by the name of the part of the mix. */
    private final Map<String, CustomReply> customReplies = new HashMap<>();

    private final LoopSamples samples;
    private final Bytes collected;
    private final KeptText keptText;
    private final ReplyUsage usage = new ReplyUsage();
    private final TokenReconciliation reconciliation = new TokenReconciliation();

    /** In a request for several choices, the indexes of the choices that have had output but no finish reason yet. */
    private final BitSet openChoices = new BitSet();

    /** The same object as {@link #keptText} if any text of this reply is to be kept, and otherwise null. */
    private @Nullable KeptText activeKeptText;

    private @Nullable AssistantReply answer;
    private EventTemplates templates;
    private EventParser parser;

    /** The template of this reply's latest token event. The next event that matches it is only one more token. */
    private @Nullable EventTemplate tokenTemplate;

    private TokenTimes tokens;

    /** Null unless the current reply is that of a custom API. */
    private @Nullable CustomReply custom;

    private HttpHeaders headers = EmptyHttpHeaders.INSTANCE;
    private @Nullable PooledReply pooled;

    private int retryAfterMillis;
    private long toolCallBytes;

    private RequestRow row = new RequestRow();
    private HttpResponseStatus status = HttpResponseStatus.OK;
    private Body body = Body.NOT_STARTED;
    private long nowNanos;
    private long lastEventNanos;

    private boolean hasBytes;
    private boolean hasOutput;

    /** Whether an event has had a field for output, even an empty one. */
    private boolean hasChoice;

    private boolean done;
    private boolean simulated;

    public ReplyReader(ReaderResources resources, ReplyMemoryBudget budget, LoopSamples samples, boolean keepDetails) {
        this.samples = samples;
        this.budget = budget;
        this.keepsDetails = keepDetails;
        this.sse = new SseFramer(this, budget);
        this.collected = new Bytes(budget);
        this.lines = new LineFramer(this, budget);
        this.resources = resources;
        this.templates = resources.anyTemplates();
        this.parser = templates.parser;
        this.usesFastPath = resources.usesFastPath;

        this.http = new HttpFramer(resources.headDecoder, this);
        this.tokens = new TokenTimes(keepDetails);
        this.keptText = new KeptText(budget, keepDetails);
    }

    public void start(RequestRow next, @Nullable AssistantReply reply) {
        templates = resources.templatesFor(next.part);
        parser = templates.parser;
        usage.reset();
        reconciliation.reset();
        openChoices.clear();
        row = next;
        answer = reply;
        if (reply != null) {
            reply.setSeveralChoices(next.choices > 1);
        }
        toolCallBytes = 0;
        http.reset();
        tokenTemplate = null;
        tokens.reset();
        activeKeptText = keptText.start(reply != null) ? keptText : null;
        ReplyShape shape = parser.dialect().customShape();
        custom = null;
        if (shape != null) {
            custom = customReplies.computeIfAbsent(next.part, part -> new CustomReply(this, shape, budget));
            custom.start(activeKeptText != null);
        }
        headers = EmptyHttpHeaders.INSTANCE;
        next.status = RequestRow.ABSENT;

        body = Body.NOT_STARTED;
        hasBytes = false;
        hasOutput = false;
        hasChoice = false;
        done = false;
    }

    /**
     * Reads the bytes of one socket read, and returns whether the reply is complete and has succeeded. Events are read where they lie, and the buffer's position may be moved.
     */
    public boolean read(ByteBuffer bytes, int from, int to, long nanos) throws BadReply {
        nowNanos = nanos;
        hasBytes = true;
        http.read(bytes, from, to);
        if (http.hasEnded()) {
            checkOutcome(null);
        }
        return http.hasEnded();
    }

    /** Reads the head of a reply that HTTP/2 has already framed. */
    public void readHead(HttpResponse head, long nanos) throws BadReply {
        nowNanos = nanos;
        hasBytes = true;
        head(head);
    }

    /** Reads a piece of the body of an HTTP/2 reply. */
    public void readBody(ByteBuffer bytes, int from, int to, long nanos) throws BadReply {
        nowNanos = nanos;
        body(bytes, from, to);
    }

    /** Ends an HTTP/2 reply, and throws unless the reply succeeded. */
    public void readEnd() throws BadReply {
        checkOutcome(null);
    }

    /** Ends a reply whose connection has closed, and throws unless the reply succeeded. */
    public void closed(String how, long nanos) throws BadReply {
        nowNanos = nanos;
        if (!hasBytes) {
            throw new BadReply(
                    FailureKind.NO_REPLY, how + " after " + Text.time(nanos - row.sentNanos) + ", with no reply");
        }
        checkOutcome(http.endsAtClose() ? null : how);
    }

    /** Completes the row and adds it to the samples. If the request failed, the row's failure must already be set. */
    public void finish(long nanos) {
        completeRow(nanos);
        samples.add(row, tokens);
    }

    /** Completes the row, and returns the step that adds it to the samples. Any thread may take that step, once the reply has been checked. */
    public Runnable finishUnchecked(long nanos) {
        completeRow(nanos);
        RequestRow ended = row;
        TokenTimes times = tokens;
        tokens = new TokenTimes(keepsDetails);
        return () -> samples.add(ended, times);
    }

    private void completeRow(long nanos) {
        row.endNanos = nanos;
        if (custom != null && tokens.events() > 0) {
            row.lastEventNanos = done ? lastEventNanos : nanos;
        }
        byte[] plainText = custom == null || activeKeptText == null ? NO_TEXT : custom.takeEscapedText();
        release();
        usage.describeInput(row);
        int reported = row.inputs > 0 ? 0 : usage.outputTokens();
        boolean hasUsage = reported != RequestRow.ABSENT && (reported > 0 || !hasOutput);
        row.usageTooLow = hasUsage && isUsageTooLow(reported);
        row.estimated = !hasUsage || row.usageTooLow;
        if (row.estimated) {
            tokens.settle(Integer.MAX_VALUE);
            tokens.describe(row);
            row.outputTokens = Math.max(tokens.events(), hasOutput ? 1 : 0);
        } else {
            row.outputTokens = reported;
            row.hiddenReasoningTokens =
                    tokens.events() == 0 ? 0 : reconciliation.hiddenReasoningTokens(usage, tokens.eventsWithText());
            tokens.dropEarlyEmptyEvents(row.sentNanos, reported);
            tokens.settle(reconciliation.maxTokenEvents(row));
            tokens.describe(row);
            if (row.isSuccessful()) {
                reconciliation.reconcile(row, usage, tokens);
            }
        }
        keptText.copyInto(row, answer, plainText);
        answer = null;
    }

    /** Frees the buffers that hold parts of the reply, and leaves the row as it is. */
    public void release() {
        sse.reset();
        lines.reset();
        collected.release();
        pooled = null;
        if (custom != null) {
            custom.release();
        }
    }

    /** Whether the server turned the request away for now, with 429, 503 or Anthropic's 529. */
    public boolean isThrottled() {
        return body == Body.ERROR && (status.code() == 429 || status.code() == 503 || status.code() == 529);
    }

    /** Returns how long a throttled request should wait, or {@link RequestRow#ABSENT} if the server did not say. */
    public int retryAfterMillis() {
        return retryAfterMillis;
    }

    /**
     * Returns whether the server's usage counts too few output tokens. A gateway may split a token into a few events,
     * so more events than tokens is not proof: the token limit or a very high ratio must confirm it.
     */
    private boolean isUsageTooLow(int reported) {
        int events = tokens.eventsWithText();
        long limit = (long) row.maxOutputTokens * tokens.choices();
        return reported < limit
                && RequestRow.areTooManyEvents(events, reported)
                && (row.endedAtLimit()
                        || Math.abs(events - limit) <= 1
                        || events > (long) MAX_EVENTS_PER_TOKEN * reported);
    }

    /** Returns how many bytes of OpenAI's and other models' replies have been copied out of the buffers in which they were read, for benchmarks. */
    long copiedBytes() {
        return http.copiedBytes()
                + sse.copiedBytes()
                + lines.copiedBytes()
                + collected.copiedBytes()
                + keptText.copiedBytes()
                + templates.copiedBytes();
    }

    public boolean hasBytes() {
        return hasBytes;
    }

    public int tokenEvents() {
        return tokens.events();
    }

    public boolean hasErrorStatus() {
        return body == Body.ERROR;
    }

    public boolean isDone() {
        return done;
    }

    public long lastEventNanos() {
        return lastEventNanos;
    }

    public boolean isReusable() {
        return http.isReusable();
    }

    /** Returns the headers of the current reply, which are empty until its head has come. */
    public HttpHeaders headers() {
        return headers;
    }

    boolean usesFastPath() {
        return usesFastPath;
    }

    public boolean isSimulated() {
        return simulated;
    }

    @Override
    public void head(HttpResponse head) throws BadReply {
        status = head.status();
        row.status = status.code();
        headers = head.headers();
        simulated = SimulatorMark.isOn(head.headers().get(HttpHeaderNames.SERVER));
        String encoding = head.headers().get(HttpHeaderNames.CONTENT_ENCODING);
        if (custom == null ? status.code() != 200 : status.code() / 100 != 2) {
            body = Body.ERROR;
            lastEventNanos = nowNanos;
            if (isThrottled()) {
                retryAfterMillis = RetryAfter.millisIn(head.headers());
                row.throttled++;
                row.retryAfterMillis = Math.max(row.retryAfterMillis, retryAfterMillis);
            }
        } else if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw BadReply.malformed("the reply is compressed (" + encoding
                    + "), which holds events back; turn that off for this route");
        } else if (custom != null) {
            body = custom.isOneDocument() ? Body.NOT_STARTED : Body.CUSTOM;
            custom.head(headers);
        }
    }

    @Override
    public void body(ByteBuffer bytes, int from, int to) throws BadReply {
        if (body == Body.EVENTS) {
            sse.read(bytes, from, to);
        } else if (body == Body.LINES) {
            lines.read(bytes, from, to);
        } else {
            otherBody(bytes, from, to);
        }
    }

    /**
     * Chooses the body's format by its first byte, because content types are often wrong, and gateways may answer a
     * streaming request with plain JSON.
     */
    private void startBody(ByteBuffer bytes, int first, int to) throws BadReply {
        if (first == to) {
            return;
        }
        if (row.inputs > 0) {
            body = Body.POOLED;
            pooled = new PooledReply();
        } else if (custom != null
                || (bytes.get(first) == '{' && !parser.dialect().isJsonLines())) {
            body = Body.WHOLE_JSON;
        } else {
            body = bytes.get(first) == '{' ? Body.LINES : Body.EVENTS;
        }
        body(bytes, first, to);
        if (body == Body.LINES || body == Body.EVENTS) {
            keepExcerpt(bytes, first, to);
        }
    }

    /** Keeps the start of a stream that has nothing like output yet, for the message that it will get if none comes. */
    private void keepExcerpt(ByteBuffer bytes, int from, int to) throws BadReply {
        if (!hasOutput && !hasChoice) {
            collected.append(bytes, from, Math.min(to, from + EXCERPT_BYTES - collected.length()));
        }
    }

    private void otherBody(ByteBuffer bytes, int from, int to) throws BadReply {
        if (body == Body.CUSTOM) {
            requireNonNull(custom).body(bytes, from, to, http.endsChunk(to - from));
            keepExcerpt(bytes, from, to);
            return;
        }
        if (body == Body.NOT_STARTED) {
            startBody(bytes, SseFramer.skipBlanks(bytes, from, to), to);
            return;
        }
        if (pooled != null) {
            collected.append(bytes, from, Math.min(to, from + MAX_ERROR_BODY_BYTES - collected.length()));
            pooled.read(bytes, from, to);
            return;
        }
        collected.append(bytes, from, to);
        if (body == Body.ERROR && collected.length() > MAX_ERROR_BODY_BYTES) {
            throw statusFailure();
        }
        if (collected.length() > MAX_WHOLE_BODY_BYTES) {
            throw BadReply.malformed("the reply is one JSON value of more than 64 MiB");
        }
    }

    @Override
    public int matchTemplate(ByteBuffer bytes, int from, int to) throws BadReply {
        EventTemplate template = tokenTemplate;
        int end = template == null ? -1 : template.match(bytes, from, to, activeKeptText);
        if (template != null && end >= 0) {
            Event event = template.event;
            lastEventNanos = nowNanos;
            tokens.add(nowNanos);
            reconciliation.addOutput(!event.hasAnswer, 1, event.outputBytes);
            if (template.hasCounts) {
                usage.add(event.inputTokens, event.outputTokens, event.cachedTokens, event.reasoningTokens);
            }
        }
        return end;
    }

    @Override
    public void data(ByteBuffer bytes, int from, int to, int eventFrom, int eventTo) throws BadReply {
        if (done) {
            return;
        }
        lastEventNanos = nowNanos;
        boolean isFirst = row.firstEventNanos == RequestRow.ABSENT;
        if (isFirst) {
            row.firstEventNanos = nowNanos;
        }
        if (parser.dialect().isEndMarker(bytes, from, to)) {
            markDone();
            return;
        }
        // A template does not tell choices apart.
        Event event = usesFastPath && row.choices == 1 && eventFrom >= 0
                ? matchOrParse(bytes, from, to, eventFrom, eventTo)
                : parse(bytes, from, to, false);
        if (event.isLast) {
            markDone();
        }
        reconciliation.add(event, tokens.events() == 0);
        if (isFirst && done && body == Body.LINES) {
            // A first line that is also the last line means that the reply was not streamed.
            row.firstEventNanos = RequestRow.ABSENT;
        } else if (row.choices > 1) {
            addChoices(event);
        } else if (event.hasAnswer || event.hasReasoning) {
            tokens.add(nowNanos);
        } else if (mayBeToken(event)) {
            tokens.addEmpty(nowNanos);
            reconciliation.addEmptyEvent();
        }

        recordEvent(event, bytes, from, to);
        if (event.hasAnswer && tokens.events() == 1) {
            reconciliation.countAtFirstEvent(event.outputTokens);
        }
    }

    /** Takes the event's meaning from a template if one matches. Otherwise it parses the event, and may learn it. */
    private Event matchOrParse(ByteBuffer bytes, int from, int to, int eventFrom, int eventTo) throws BadReply {
        EventTemplate template = templates.find(bytes, eventFrom, eventTo, activeKeptText, answer != null);
        if (template == null) {
            boolean learning = templates.isWorthLearning(eventTo - eventFrom);
            Event event = parse(bytes, from, to, learning);
            // A conversation needs the parts of a tool call, which a template would skip.
            if (!learning || !event.canBeTemplate() || (event.hasToolCall && answer != null)) {
                return event;
            }
            template = templates.learn(bytes, eventFrom, eventTo);
        }
        if (template.event.isPlainToken()) {
            tokenTemplate = template;
        }
        return template.event;
    }

    /** Reads a custom API's JSON event that holds no output, but may hold counts, an error or the end. */
    void dataWithoutOutput(ByteBuffer bytes, int from, int to) throws BadReply {
        parser.skipOutput(true);
        try {
            data(bytes, from, to, -1, -1);
        } finally {
            parser.skipOutput(false);
        }
    }

    /** Records that a custom API sent plain text, as a token event if the reply is a stream. */
    void addPlainText(boolean isStreamed) {
        if (isStreamed) {
            addOtherEvent();
            tokens.add(nowNanos);
        }
        if (!hasOutput) {
            row.firstAnswerNanos = nowNanos;
            hasOutput = true;
        }
    }

    /** Records an event that is no token. */
    void addOtherEvent() {
        lastEventNanos = nowNanos;
        if (row.firstEventNanos == RequestRow.ABSENT) {
            row.firstEventNanos = nowNanos;
        }
    }

    /** Records the marker that ends a stream. */
    void markDone() {
        lastEventNanos = nowNanos;
        done = true;
        tokenTemplate = null;
    }

    /** Records an event of a reply with several choices. An empty text counts as a token only in a choice that is under
     * way.
     */
    private void addChoices(Event event) {
        event.emptyChoices.and(openChoices);
        if (!event.emptyChoices.isEmpty()) {
            reconciliation.addEmptyEvent();
        }
        event.choicesWithOutput.or(event.emptyChoices);
        for (int choice = event.choicesWithOutput.nextSetBit(0);
                choice >= 0;
                choice = event.choicesWithOutput.nextSetBit(choice + 1)) {
            tokens.add(nowNanos, choice);
        }
        openChoices.or(event.choicesWithOutput);
        openChoices.andNot(event.finishedChoices);
    }

    private Event parse(ByteBuffer bytes, int from, int to, boolean learning) throws BadReply {
        try {
            Event event = parser.parse(bytes, from, to, learning, row.choices > 1);
            for (int value = 0; activeKeptText != null && value < event.values.count(); value++) {
                if (event.values.role(value).isOutput()) {
                    activeKeptText.append(
                            event.values.role(value), bytes, event.values.start(value), event.values.end(value));
                }
            }
            if (answer != null && event.hasToolCall) {
                toolCallBytes += to - from;
                if (toolCallBytes > MAX_WHOLE_BODY_BYTES) {
                    throw BadReply.malformed("the reply's tool calls take more than 64 MiB");
                }
                byte[] json = new byte[to - from];
                bytes.get(from, json);
                parser.dialect().addToolCalls(Json.parse(json), answer);
            }
            return event;
        } catch (IOException e) {
            String advice = custom == null ? "" : custom.adviceOnBadJson();
            throw BadReply.malformed(advice + "the reply holds bad JSON (" + Json.problemWithoutLocation(e) + "): "
                    + Bytes.text(bytes, from, to));
        }
    }

    /** An empty text in mid-stream may be a special token, but an empty opening or finishing event is not a token. */
    private boolean mayBeToken(Event event) {
        boolean opener = event.hasRole && tokens.events() == 0;
        boolean finished = event.finishReason != null || row.finishReason != null;
        return event.hasChoice && !opener && !finished;
    }

    private void recordEvent(Event event, ByteBuffer bytes, int from, int to) throws BadReply {
        if (event.hasAnswer && row.firstAnswerNanos == RequestRow.ABSENT) {
            row.firstAnswerNanos = nowNanos;
        }
        hasOutput |= event.hasAnswer || event.hasReasoning;
        hasChoice |= event.hasChoice;
        row.reasoned |= event.hasReasoning;
        if (event.finishReason != null) {
            row.finishReason = event.finishReason;
        }
        usage.add(event);
        if (event.hasError) {
            error(Bytes.text(bytes, from, to));
        }
        if (custom != null && event.hasAnswer && event.kind != null) {
            custom.requireOneKind(event.kind);
        }
        if ("abort".equals(event.finishReason) || "error".equals(event.finishReason)) {
            throw new BadReply(
                    FailureKind.SERVER_ERROR, "the server gave the finish reason \"" + event.finishReason + "\"");
        }
    }

    @Override
    public void error(String data) throws BadReply {
        throw ErrorBodies.failure(data);
    }

    /**
     * Garbage before the first event is allowed, because the body may be a web page and not a stream. Such a reply is
     * reported with its first bytes once it ends.
     */
    @Override
    public void garbage(String line) throws BadReply {
        if (!done && row.firstEventNanos != RequestRow.ABSENT) {
            throw BadReply.malformed("the stream holds a line that is no part of an event: " + line);
        }
    }

    /**
     * Throws unless the reply succeeded. {@code disconnect} says how the connection was lost, or is null if the body
     * ended first.
     */
    private void checkOutcome(@Nullable String disconnect) throws BadReply {
        if (body == Body.ERROR) {
            throw statusFailure();
        }
        if (pooled != null) {
            pooled.checkOutcome(row, collected.text());
            return;
        }
        if (body == Body.WHOLE_JSON && disconnect == null) {
            ByteBuffer whole = collected.buffer();
            int end = SseFramer.trimEnd(whole, 0, collected.length());
            recordEvent(parse(whole, 0, end, false), whole, 0, end);
            if (custom != null) {
                custom.addDocument(whole, 0, end);
            }
            done = true;
        } else if (body == Body.EVENTS || body == Body.LINES || body == Body.CUSTOM) {
            readUnterminatedEvent();
        }
        if (custom != null) {
            checkCustomOutcome(custom, disconnect);
            return;
        }
        boolean needsClosing = parser.dialect().needsClosingEvent();
        boolean finished = done || (row.finishReason != null && openChoices.isEmpty() && !needsClosing);
        if (!finished && (disconnect != null || tokens.events() > 0 || row.finishReason != null)) {
            throw truncated(
                    disconnect == null ? "the stream ended" : disconnect,
                    needsClosing ? ", with no closing event" : ", with no finish reason or [DONE]");
        }
        // An end-of-sequence token alone has no text, but the server counts it.
        boolean hasNoToken = tokens.events() == 0
                ? row.finishReason == null || usage.outputTokens() <= 0
                : usage.outputTokens() == 0;
        if (!hasOutput && hasNoToken) {
            String start = collected.length() == 0 ? "" : "; it starts: " + collected.text();
            throw new BadReply(FailureKind.EMPTY, "the reply had status 200 and no output" + start);
        }
    }

    private void checkCustomOutcome(CustomReply reply, @Nullable String disconnect) throws BadReply {
        if (!done && (disconnect != null || (hasOutput && reply.requiredEnd().isPresent()))) {
            throw truncated(
                    disconnect == null ? "the stream ended" : disconnect,
                    reply.requiredEnd()
                            .map(marker -> ", without the end marker " + marker)
                            .orElse(""));
        }
        if (!hasOutput) {
            String start = collected.length() == 0 ? "" : "; it starts: " + collected.text();
            throw new BadReply(
                    FailureKind.EMPTY,
                    "the reply had status " + status.code() + " and no text" + reply.placeOfText() + start);
        }
    }

    private void readUnterminatedEvent() throws BadReply {
        try {
            sse.end();
            lines.end();
            if (custom != null) {
                custom.end();
            }
        } catch (BadReply e) {
            // Half an event means a truncated stream, and not bad JSON.
            throw e.kind().equals(FailureKind.MALFORMED) ? truncated("the stream ended inside an event,", "") : e;
        }
    }

    private BadReply truncated(String how, String more) {
        return new BadReply(FailureKind.TRUNCATED, how + " after " + Text.count(tokens.events(), "token event") + more);
    }

    public BadReply statusFailure() {
        FailureKind kind = FailureKind.HTTP_STATUS;
        if (status.code() == 429) {
            kind = FailureKind.RATE_LIMITED;
        } else if (ErrorBodies.isOverflow(collected.text())) {
            kind = FailureKind.CONTEXT_OVERFLOW;
        }
        return new BadReply(kind, ErrorBodies.describe(status, collected.text()));
    }
}
