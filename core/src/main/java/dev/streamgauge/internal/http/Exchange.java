package dev.streamgauge.internal.http;

import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.samples.RequestRow;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request that is ready to write, and the row that will record its reply.
 *
 * @param route the usual route of the request's API
 * @param headers the headers that only this request has
 * @param body the body, in pieces that other requests may share
 * @param answer where to keep the reply's text and tool calls; null if nothing needs them
 */
public record Exchange(
        String route,
        Map<String, String> headers,
        List<byte[]> body,
        RequestRow row,
        @Nullable AssistantReply answer) {
    /** Returns a buffer that holds {@code head} and then the body. */
    ByteBuf toBuffer(ByteBufAllocator allocator, byte[] head) {
        ByteBuf wire = allocator
                .directBuffer(Math.addExact(head.length, lengthOf(body)))
                .writeBytes(head);
        for (int i = 0; i < body.size(); i++) {
            wire.writeBytes(body.get(i));
        }
        return wire;
    }

    public static int lengthOf(List<byte[]> pieces) {
        int length = 0;
        for (int i = 0; i < pieces.size(); i++) {
            length = Math.addExact(length, pieces.get(i).length);
        }
        return length;
    }
}
