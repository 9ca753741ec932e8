package dev.streamgauge.internal.http;

import dev.streamgauge.internal.Secrets;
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
 * @param headers the headers that Streamgauge adds to only this request
 * @param body the body, in pieces that other requests may share; empty for a GET
 * @param answer where to keep the reply's text and tool calls; null if nothing needs them
 * @param ownRoute a custom API's route with its placeholders filled in, in place of the endpoint's; null for any other API
 * @param userHeaders the headers that the user gave to only this request, which replace any others and are secret
 */
public record Exchange(
        String route,
        Map<String, String> headers,
        List<byte[]> body,
        RequestRow row,
        @Nullable AssistantReply answer,
        @Nullable String ownRoute,
        Map<String, String> userHeaders) {
    public Exchange(
            String route,
            Map<String, String> headers,
            List<byte[]> body,
            RequestRow row,
            @Nullable AssistantReply answer) {
        this(route, headers, body, row, answer, null, Map.of());
    }

    /** Returns the same request, with a place for its reply's text if it has none. */
    public Exchange keepingAnswer() {
        return answer != null
                ? this
                : new Exchange(route, headers, body, row, new AssistantReply(), ownRoute, userHeaders);
    }

    /** Removes the values of the user's headers from what a server said, since it may echo them. */
    public String scrub(String text) {
        return userHeaders.isEmpty() ? text : new Secrets(userHeaders.values()).scrub(text);
    }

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
