package dev.streamgauge.internal.reading;

import static dev.streamgauge.internal.plan.WorkloadSettings.API;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.measure.Audit;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.internal.measure.RunData;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.Event;
import dev.streamgauge.internal.protocol.EventParser;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.protocol.ReplyShape;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.samples.Window;
import dev.streamgauge.internal.samples.WindowAccumulator;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** Feeds a reply to the reader at scripted times, with no socket and no clock. */
public final class Replay implements EventParser.Dialect {
    public static final String HEAD =
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";

    private final ReplyReader reader;
    private final Protocol api;
    private RequestRow row;
    private final LoopSamples tally;
    private boolean over;
    private int parsedEvents;

    Replay(boolean keepDetails, LoopSamples tally) {
        this(keepDetails, tally, new ReplyMemoryBudget());
    }

    Replay(boolean keepDetails, LoopSamples tally, ReplyMemoryBudget room) {
        this(Protocols.COMPLETIONS, keepDetails, true, tally, room);
    }

    /** Jackson reads every event. */
    static Replay reference(LoopSamples tally) {
        return of(Protocols.COMPLETIONS, false, tally);
    }

    static Replay of(Protocol api, boolean learns, LoopSamples tally) {
        return new Replay(api, true, learns, tally, new ReplyMemoryBudget());
    }

    static Replay within(Protocol api, ReplyMemoryBudget room) {
        return new Replay(api, false, true, new LoopSamples(), room);
    }

    private Replay(Protocol api, boolean keepDetails, boolean learns, LoopSamples tally, ReplyMemoryBudget room) {
        this.api = api;
        this.tally = tally;
        reader = new ReplyReader(new ReaderResources(Map.of("", this), learns), room, tally, keepDetails);
        next();
    }

    /** Starts the connection's next reply, which meets the templates that earlier replies have left. */
    Replay next() {
        row = new RequestRow();
        row.inputs = api.generates() ? 0 : 2;
        row.maxOutputTokens = 512;
        over = false;
        parsedEvents = 0;
        reader.start(row, null);
        return this;
    }

    long copiedBytes() {
        return reader.copiedBytes();
    }

    private final WindowAccumulator keeper = new WindowAccumulator();

    static Replay raw() {
        return new Replay(false, new LoopSamples());
    }

    static Replay stream() {
        return raw().bytes(0, HEAD);
    }

    public static String text(String text) {
        return "{\"choices\":[{\"index\":0,\"text\":\"" + text + "\",\"finish_reason\":null}]}";
    }

    static String delta(String fields) {
        return "{\"choices\":[{\"index\":0,\"delta\":{" + fields + "},\"finish_reason\":null}]}";
    }

    public static String finish(String reason) {
        return "{\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"" + reason + "\"}]}";
    }

    public static String usage(int input, int output) {
        return "{\"choices\":[],\"usage\":{\"prompt_tokens\":" + input + ",\"completion_tokens\":" + output + "}}";
    }

    public static String chunk(String body) {
        return Integer.toHexString(body.getBytes(UTF_8).length) + "\r\n" + body + "\r\n";
    }

    public static String events(String... data) {
        return Arrays.stream(data).map(each -> chunk("data: " + each + "\n\n")).collect(Collectors.joining());
    }

    Replay at(long millis, String... data) {
        return bytes(millis, events(data));
    }

    Replay bytes(long millis, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return bytes(millis, bytes, 0, bytes.length);
    }

    Replay bytes(long millis, byte[] bytes, int from, int to) {
        if (!over) {
            // What an earlier read left behind may follow a read in its buffer, and must have no effect.
            byte[] memory = Arrays.copyOfRange(bytes, from, to + (to - from) % 2 * 16);
            Arrays.fill(memory, to - from, memory.length, (byte) "\"7\n}".charAt(to / 2 % 4));
            ByteBuffer buffer = ByteBuffer.wrap(memory);
            try {
                if (reader.read(buffer, 0, to - from, millis * 1_000_000)) {
                    conclude(millis, null);
                }
            } catch (BadReply e) {
                conclude(millis, e);
            }
            // A loop's next read overwrites its buffer, so nothing may point into it.
            Arrays.fill(buffer.array(), (byte) 'x');
        }
        return this;
    }

    RequestRow done(long millis) {
        return at(millis, "[DONE]").end(millis);
    }

    RequestRow end(long millis) {
        return bytes(millis, "0\r\n\r\n").close(millis);
    }

    RequestRow close(long millis) {
        if (!over) {
            try {
                reader.closed("the connection closed", millis * 1_000_000);
                conclude(millis, null);
            } catch (BadReply e) {
                conclude(millis, e);
            }
        }
        return row;
    }

    private void conclude(long millis, BadReply failure) {
        over = true;
        row.failure = failure == null ? null : new FailureRow(failure.kind(), failure.getMessage());
        reader.finish(millis * 1_000_000);
        row.text = row.escapedText == null ? null : Json.unescaped(row.escapedText);
    }

    boolean isReusable() {
        return reader.isReusable();
    }

    Latencies itl() {
        return tally.gaps().itl();
    }

    RunResult result() {
        keeper.add(tally.cut(0, 0));
        Window all = keeper.all().withGapsOf(tally.gaps());
        all.rows().forEach(RequestRow::decodeText);
        RunData data = RunData.of(Instant.EPOCH, true, all, RunPlan.ofWorkload(Settings.of(API, api.name())));
        return new MeasuredRun(data.plus(Map.of(), Map.of(), Audit.byPart(data, Protocols::factsOf)));
    }

    @Override
    public void read(EventParser json, Event event) throws IOException {
        parsedEvents++;
        api.dialect().read(json, event);
    }

    @Override
    public boolean isEndMarker(ByteBuffer bytes, int from, int to) {
        return api.dialect().isEndMarker(bytes, from, to);
    }

    @Override
    public boolean needsClosingEvent() {
        return api.dialect().needsClosingEvent();
    }

    @Override
    public ReplyShape customShape() {
        return api.dialect().customShape();
    }

    @Override
    public boolean isJsonLines() {
        return api.dialect().isJsonLines();
    }

    @Override
    public void addToolCalls(Object event, AssistantReply answer) {
        api.dialect().addToolCalls(event, answer);
    }

    /** Call it before any byte. */
    Replay askingFor(int choices) {
        row.choices = choices;
        return this;
    }

    /** Call it before any byte. */
    AssistantReply keepingAnswer() {
        AssistantReply answer = new AssistantReply();
        reader.start(row, answer);
        return answer;
    }

    /** How many events went to Jackson. */
    int parsedEvents() {
        return parsedEvents;
    }
}
