package dev.streamgauge.internal.http;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.function.LongSupplier;

/**
 * A Netty handler that records the time of each socket read, before TLS decryption and HTTP/2 framing add their delay.
 */
final class ReadClock extends ChannelInboundHandlerAdapter {
    private final LongSupplier clock;
    private long nanos;

    private ReadClock(LongSupplier clock) {
        this.clock = clock;
    }

    /**
     * Adds a clock to a socket's pipeline. The handlers after it keep a partial record or frame for the next read, so
     * this socket cannot use the {@link SharedReadBuffer}.
     */
    static ReadClock addTo(Channel socket, LongSupplier clock) {
        ReadClock first = new ReadClock(clock);
        socket.config()
                .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(1024, 2048, 128 << 10).maxMessagesPerRead(1));
        socket.pipeline().addLast(first);
        return first;
    }

    long lastReadNanos() {
        return nanos;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        nanos = clock.getAsLong();
        context.fireChannelRead(message);
    }
}
