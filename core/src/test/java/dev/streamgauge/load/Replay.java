package dev.streamgauge.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.result.Latencies;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.result.internal.Audit;
import dev.streamgauge.result.internal.FailureRow;
import dev.streamgauge.result.internal.MeasuredRun;
import dev.streamgauge.result.internal.RequestRow;
import dev.streamgauge.result.internal.RunData;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Feeds a reply to the reader at scripted times, with no socket and no clock. */
final class Replay {
    static final String HEAD =
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";

    private final ReplyReader reader;
    private final RequestRow row = new RequestRow();
    private final Tally tally;
    private boolean over;

    Replay(boolean keepDetails, Tally tally) {
        this(keepDetails, tally, new ReplyRoom());
    }

    Replay(boolean keepDetails, Tally tally, ReplyRoom room) {
        this.tally = tally;
        reader = new ReplyReader(new HeadDecoder(), new EventParser(), room, keepDetails);
        row.maxOutputTokens = 512;
        reader.start(row);
    }

    static Replay raw() {
        return new Replay(false, new Tally());
    }

    static Replay stream() {
        return raw().bytes(0, HEAD);
    }

    static String text(String text) {
        return "{\"choices\":[{\"index\":0,\"text\":\"" + text + "\",\"finish_reason\":null}]}";
    }

    static String delta(String fields) {
        return "{\"choices\":[{\"index\":0,\"delta\":{" + fields + "},\"finish_reason\":null}]}";
    }

    static String finish(String reason) {
        return "{\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"" + reason + "\"}]}";
    }

    static String usage(int input, int output) {
        return "{\"choices\":[],\"usage\":{\"prompt_tokens\":" + input + ",\"completion_tokens\":" + output + "}}";
    }

    static String chunk(String body) {
        return Integer.toHexString(body.getBytes(UTF_8).length) + "\r\n" + body + "\r\n";
    }

    static String events(String... data) {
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
            ByteBuffer buffer = ByteBuffer.wrap(Arrays.copyOfRange(bytes, from, to));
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
        reader.finish(millis * 1_000_000, tally);
    }

    boolean isReusable() {
        return reader.isReusable();
    }

    Latencies itl() {
        return tally.gaps().toSamples();
    }

    RunResult result() {
        RunData data = new RunData(
                Instant.EPOCH,
                row.endNanos,
                true,
                Map.of(),
                Map.of(),
                List.of(),
                tally.gaps().toSamples(),
                tally.tokensPerSecond(),
                tally.rows());
        return new MeasuredRun(data.plus(Map.of(), Map.of(), Audit.of(data, new Audit.Plan(false, false, true, 0))));
    }
}
