package dev.streamgauge.internal.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.nio.ByteBuffer;

/**
 * Provides the one buffer into which all of an event loop's plain HTTP/1.1 connections read. It can be shared because
 * each read is consumed before the next one starts.
 */
public final class SharedReadBuffer extends DefaultMaxMessagesRecvByteBufAllocator {
    private static final int BYTES = 128 << 10;

    private final ByteBuf buffer = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(BYTES));
    private ByteBuffer copy = ByteBuffer.allocate(BYTES);

    public SharedReadBuffer() {
        // Each connection gets one read in each pass, so that a flooding stream cannot delay the timestamps of the
        // others.
        super(1);
    }

    @Override
    @SuppressWarnings("deprecation") // Netty's signature returns its own deprecated type.
    public Handle newHandle() {
        return new MaxMessageHandle() {
            @Override
            public ByteBuf allocate(ByteBufAllocator unused) {
                return buffer.clear().retain();
            }

            @Override
            public int guess() {
                return BYTES;
            }
        };
    }

    /**
     * Copies a read into an array, from position 0. Code compiled by C1 reads an array so much faster than native
     * memory that the copy is worth its cost.
     */
    ByteBuffer bytesOf(ByteBuf read) {
        int length = read.readableBytes();
        if (length > copy.capacity()) {
            copy = ByteBuffer.allocate(length);
        }
        read.getBytes(read.readerIndex(), copy.array(), 0, length);
        return copy.clear();
    }
}
