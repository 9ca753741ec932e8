package dev.streamgauge.internal.http;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.reading.BadReply;
import dev.streamgauge.internal.reading.ReplyReader;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.util.concurrent.Promise;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Connection} that speaks HTTP/2. It holds one slot on a shared {@link Http2Socket}, and sends each request
 * there as a new stream.
 */
public final class StreamSlot extends Connection {
    private static final byte[] NO_HEAD = new byte[0];

    private final Http2Sockets sockets;
    private final SharedReadBuffer readBuffer;
    private @Nullable Http2Socket socket;
    private @Nullable Stream stream;

    public StreamSlot(Owner loop, ReplyReader reader, Http2Sockets sockets, SharedReadBuffer readBuffer) {
        super(loop, reader);
        this.sockets = sockets;
        this.readBuffer = readBuffer;
    }

    @Override
    void connect(Promise<@Nullable Void> connected) {
        Http2Socket joined = sockets.join();
        socket = joined;
        joined.ready().addListener(outcome -> {
            if (outcome.cause() != null) {
                connected.tryFailure(outcome.cause());
            } else if (!isClosed() && sockets.isOverfull(joined)) {
                sockets.leave(joined);
                connect(connected);
            } else {
                connected.trySuccess(null);
            }
        });
    }

    @Override
    Runnable prepare(RequestHeads.Head head, Exchange exchange) {
        Stream next = new Stream(requireNonNull(socket));
        ByteBuf body = exchange.toBuffer(next.streamSocket.allocator(), NO_HEAD);
        stream = next;
        return () -> next.id = next.streamSocket.send(head, body, next);
    }

    @Override
    boolean isReusable() {
        return stream == null && socket != null && socket.isUsable();
    }

    /** When a socket closes, only the slots that have a stream on it are told, so an idle slot must check. */
    @Override
    public boolean isStale() {
        return !isReusable();
    }

    /**
     * Retires the socket. The whole socket may have gone silent, and would then fail every request that it was given.
     */
    @Override
    void timedOut() {
        if (socket != null) {
            socket.retire();
        }
    }

    @Override
    void disconnect() {
        if (stream != null) {
            stream.streamSocket.cancel(stream.id);
            stream = null;
        }
        if (socket != null) {
            sockets.leave(socket);
        }
    }

    private final class Stream implements Http2Socket.Receiver {
        final Http2Socket streamSocket;
        int id;

        Stream(Http2Socket streamSocket) {
            this.streamSocket = streamSocket;
        }

        @Override
        public void head(HttpResponse head) {
            try {
                reader.readHead(head, streamSocket.lastReadNanos());
            } catch (BadReply e) {
                fail(e, streamSocket.lastReadNanos());
            }
        }

        @Override
        public void data(ByteBuf bytes) {
            try {
                reader.readBody(readBuffer.bytesOf(bytes), 0, bytes.readableBytes(), streamSocket.lastReadNanos());
            } catch (BadReply e) {
                fail(e, streamSocket.lastReadNanos());
            }
        }

        @Override
        public void end() {
            if (detach()) {
                try {
                    reader.readEnd();
                    finish(streamSocket.lastReadNanos());
                } catch (BadReply e) {
                    fail(e, streamSocket.lastReadNanos());
                }
            }
        }

        @Override
        public void lost(String how, boolean isUnprocessed) {
            if (detach()) {
                if (isUnprocessed) {
                    refused(how);
                } else {
                    StreamSlot.this.lost(how);
                }
            }
        }

        /**
         * Detaches this stream from the slot, and returns whether it was still the current stream. A stream's last call
         * is queued, and a timeout or a stop may have ended its request meanwhile.
         */
        private boolean detach() {
            boolean isCurrent = this.equals(stream);
            if (isCurrent) {
                stream = null;
            }
            return isCurrent;
        }
    }
}
