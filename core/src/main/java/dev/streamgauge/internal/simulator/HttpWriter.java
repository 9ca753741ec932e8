package dev.streamgauge.internal.simulator;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.reading.SimulatorMark;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpResponseStatus;

/**
 * Writes the simulator's HTTP responses without Netty's encoder, so that the simulator can outrun a client and can send
 * malformed replies.
 */
final class HttpWriter {
    private static final String SERVER = "server: " + SimulatorMark.IN_THIS_PROCESS + "\r\n";

    private HttpWriter() {}

    static void whole(ByteBuf out, int status, String json) {
        whole(out, status, "application/json", json);
    }

    static void whole(ByteBuf out, int status, String type, String text) {
        byte[] body = text.getBytes(UTF_8);
        head(
                out,
                status,
                (status == 429 ? "retry-after: 1\r\n" : "") + "content-type: " + type + "\r\ncontent-length: "
                        + body.length);
        out.writeBytes(body);
    }

    static void startStream(ByteBuf out, String type) {
        head(out, 200, "content-type: " + type + "\r\ntransfer-encoding: chunked");
    }

    private static void head(ByteBuf out, int status, String headers) {
        String start = "HTTP/1.1 " + HttpResponseStatus.valueOf(status) + "\r\n";
        out.writeCharSequence(start + SERVER + headers + "\r\n\r\n", US_ASCII);
    }

    static void event(ByteBuf out, String framed) {
        byte[] event = framed.getBytes(UTF_8);
        startChunk(out, event.length);
        endChunk(out.writeBytes(event));
    }

    static void startChunk(ByteBuf out, int length) {
        for (int shift = (31 - Integer.numberOfLeadingZeros(length)) & ~3; shift >= 0; shift -= 4) {
            out.writeByte(Character.forDigit((length >> shift) & 15, 16));
        }
        endChunk(out);
    }

    static void endChunk(ByteBuf out) {
        out.writeShort('\r' << 8 | '\n');
    }

    static void endStream(ByteBuf out) {
        out.writeCharSequence("0\r\n\r\n", US_ASCII);
    }
}
