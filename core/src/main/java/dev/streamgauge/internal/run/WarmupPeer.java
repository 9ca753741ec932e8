package dev.streamgauge.internal.run;

import java.io.IOException;
import java.net.InetSocketAddress;

/**
 * A private server on loopback against which {@link JvmWarmup} runs the client. It answers every request with the next
 * of its scripted replies.
 */
interface WarmupPeer extends AutoCloseable {
    InetSocketAddress address() throws IOException;

    @Override
    void close();
}
