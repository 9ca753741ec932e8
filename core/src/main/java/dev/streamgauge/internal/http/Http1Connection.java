package dev.streamgauge.internal.http;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.reading.BadReply;
import dev.streamgauge.internal.reading.ReplyReader;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A {@link Connection} that speaks HTTP/1.1 over a socket of its own. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Http1Connection extends Connection {
    private final Connector connector;
    private final SharedReadBuffer readBuffer;
    private @Nullable Channel channel;
    private @Nullable ReadClock tlsClock;

    public Http1Connection(Owner loop, ReplyReader reader, Connector connector, SharedReadBuffer readBuffer) {
        super(loop, reader);
        this.connector = connector;
        this.readBuffer = readBuffer;
    }

    @Override
    void connect(Promise<@Nullable Void> connected) {
        Channel socket = Transport.newChannel();
        channel = socket;
        if (connector.isTls()) {
            tlsClock = ReadClock.addTo(socket, loop::nowNanos);
        } else {
            socket.config().setRecvByteBufAllocator(readBuffer);
        }
        ReadHandler reads = new ReadHandler();
        socket.pipeline().addLast(reads);
        connector.connect(loop.executor(), socket, reads, connected);
    }

    @Override
    Runnable prepare(RequestHeads.Head head, Exchange exchange) {
        Channel socket = requireNonNull(channel);
        ByteBuf wire = exchange.toBuffer(socket.alloc(), head.asHttp1());
        return () -> socket.writeAndFlush(wire, socket.voidPromise());
    }

    @Override
    boolean isReusable() {
        return reader.isReusable();
    }

    @Override
    void disconnect() {
        if (channel != null && channel.isRegistered()) {
            channel.close();
        }
    }

    private final class ReadHandler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            long nanos = tlsClock != null ? tlsClock.lastReadNanos() : loop.nowNanos();
            ByteBuf read = (ByteBuf) message;
            try {
                if (!isBusy()) {
                    // A server writes to an idle connection only to close it, as with a 408.
                    lost("the server wrote to an idle connection");
                } else if (reader.read(readBuffer.bytesOf(read), 0, read.readableBytes(), nanos)) {
                    finish(nanos);
                }
            } catch (BadReply e) {
                fail(e, nanos);
            } finally {
                read.release();
            }
        }

        /** No handler follows this one, and passing the call on costs a cache miss for each read. */
        @Override
        public void channelReadComplete(ChannelHandlerContext context) {}

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            lost("the connection closed");
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof IOException || cause.getCause() instanceof IOException) {
                lost("the connection broke (" + describe(cause) + ")");
            } else {
                loop.crashed(cause);
            }
        }
    }
}
