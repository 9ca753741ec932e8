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
 * @param route its API's usual one
 * @param headers those of this request alone
 * @param body in pieces that other requests may share
 * @param answer where to keep what the reply says; null if nothing needs it
 */
public record Exchange(
        String route,
        Map<String, String> headers,
        List<byte[]> body,
        RequestRow row,
        @Nullable AssistantReply answer) {
    /** The body, after these bytes. */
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
