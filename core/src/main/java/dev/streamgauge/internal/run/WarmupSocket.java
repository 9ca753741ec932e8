package dev.streamgauge.internal.run;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one connection of {@link WarmupServer}, with or without TLS. A write returns only when all of its
 * bytes have been sent.
 */
final class WarmupSocket {
    private static final int BYTES = 40 << 10;

    private final SocketChannel socket;
    private final @Nullable SSLEngine tls;

    /** The bytes of a TLS record that has only partly arrived. */
    private final ByteBuffer partial;

    private final ByteBuffer encrypted;

    /** {@code encrypted} is a scratch buffer for writes, which all of the server's connections share. */
    WarmupSocket(SocketChannel socket, @Nullable SSLEngine tls, ByteBuffer encrypted) {
        this.socket = socket;
        this.tls = tls;
        this.partial = ByteBuffer.allocate(tls == null ? 0 : BYTES);
        this.encrypted = encrypted;
    }

    /** Returns how many bytes of a request it put in the buffer, or -1 if the client has gone. */
    int read(ByteBuffer into) throws IOException {
        if (tls == null) {
            return socket.read(into);
        }
        if (socket.read(partial) < 0) {
            return -1;
        }
        partial.flip();
        for (boolean advanced = true; advanced; ) {
            SSLEngineResult step = tls.unwrap(partial, into);
            advanced = answerHandshake(tls) || step.bytesConsumed() + step.bytesProduced() > 0;
        }
        partial.compact();
        return into.position();
    }

    private boolean answerHandshake(SSLEngine engine) throws IOException {
        boolean answered = false;
        for (; !engine.isOutboundDone(); answered = true) {
            if (engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP) {
                encryptAndSend(engine, ByteBuffer.allocate(0));
            } else {
                break;
            }
        }
        return answered;
    }

    void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            if (tls == null) {
                socket.write(bytes);
            } else if (encryptAndSend(tls, bytes) == SSLEngineResult.Status.CLOSED) {
                throw new ClosedChannelException();
            }
        }
    }

    private SSLEngineResult.Status encryptAndSend(SSLEngine engine, ByteBuffer bytes) throws IOException {
        SSLEngineResult.Status status = engine.wrap(bytes, encrypted.clear()).getStatus();
        for (encrypted.flip(); encrypted.hasRemaining(); ) {
            socket.write(encrypted);
        }
        return status;
    }

    void close() {
        IOUtils.closeQuietly(socket);
    }
}
