package dev.streamgauge.internal.run;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The server that the JIT warm-up uses over HTTP/1.1. It sends scripted replies on loopback with plain NIO, so that
 * Netty's code is compiled for the client's use alone.
 */
final class WarmupServer implements WarmupPeer {
    private static final byte LAST_BYTE = '}';

    private final List<List<byte[]>> scripts;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(64 << 10);
    private final Deque<PendingReply> pending = new ArrayDeque<>();
    private final Selector selector = Selector.open();
    private final java.nio.channels.ServerSocketChannel listener = java.nio.channels.ServerSocketChannel.open();
    private final Thread thread = new Thread(this::serve, "streamgauge-warm-up");
    private final ByteBuffer encrypted = ByteBuffer.allocateDirect(64 << 10);
    private final @Nullable SslContext tls;
    private int served;

    private record PendingReply(WarmupSocket socket, Iterator<byte[]> writes) {}

    WarmupServer(List<List<String>> replies, @Nullable SslContext tls) throws IOException {
        this.scripts = WarmupReplies.asHttp1(replies);
        this.tls = tls;
        listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024)
                .configureBlocking(false);
        listener.register(selector, SelectionKey.OP_ACCEPT);
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns a request body whose end this server can see without parsing. */
    static byte[] body(int bytes) {
        return ("{" + " ".repeat(bytes) + (char) LAST_BYTE).getBytes(US_ASCII);
    }

    @Override
    public InetSocketAddress address() throws IOException {
        return (InetSocketAddress) listener.getLocalAddress();
    }

    private void serve() {
        try (selector;
                listener) {
            while (!thread.isInterrupted()) {
                if (pending.isEmpty()) {
                    selector.select(this::handle);
                } else {
                    selector.selectNow(this::handle);
                }
                for (int left = pending.size(); left > 0; left--) {
                    writeNext(pending.remove());
                }
                // On one core, this lets the client read events singly, as it will from a real server.
                LockSupport.parkNanos(1);
            }
            for (SelectionKey key : selector.keys()) {
                key.channel().close();
            }
        } catch (IOException e) {
            System.getLogger(WarmupServer.class.getName()).log(System.Logger.Level.DEBUG, "The warm-up ended early", e);
        }
    }

    private void handle(SelectionKey key) {
        try {
            if (key.attachment() instanceof WarmupSocket socket) {
                int read = socket.read(buffer.clear());
                if (read < 0) {
                    socket.close();
                } else if (read > 0 && buffer.get(read - 1) == LAST_BYTE) {
                    pending.add(new PendingReply(
                            socket, scripts.get(served++ % scripts.size()).iterator()));
                }
            } else {
                for (var socket = listener.accept(); socket != null; socket = listener.accept()) {
                    socket.setOption(StandardSocketOptions.TCP_NODELAY, true)
                            .configureBlocking(false)
                            .register(
                                    selector,
                                    SelectionKey.OP_READ,
                                    new WarmupSocket(
                                            socket,
                                            tls == null ? null : tls.newEngine(ByteBufAllocator.DEFAULT),
                                            encrypted));
                }
            }
        } catch (IOException e) {
            IOUtils.closeQuietly(key.channel());
        }
    }

    private void writeNext(PendingReply reply) {
        try {
            reply.socket().write(buffer.clear().put(reply.writes().next()).flip());
            if (reply.writes().hasNext()) {
                pending.add(reply);
            }
        } catch (IOException e) {
            reply.socket().close();
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
