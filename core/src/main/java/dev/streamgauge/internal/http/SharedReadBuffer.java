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

    private final ByteBuffer memory = ByteBuffer.allocateDirect(BYTES);
    private final ByteBuf buffer = Unpooled.wrappedBuffer(memory.duplicate());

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

    /** Returns the memory of a read, which starts at index 0. Nothing is copied, whether or not the read is in the shared buffer. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal if their contents are.
    ByteBuffer bytesOf(ByteBuf read) {
        return read == buffer ? memory : read.nioBuffer().slice();
    }
}
