package dev.streamgauge.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Asks an HTTP proxy for a tunnel, and then steps out of the pipeline. */
@SuppressWarnings("FutureReturnValueIgnored")
final class ProxyTunnel extends SimpleChannelInboundHandler<ByteBuf> {
    private final StringBuilder reply = new StringBuilder();
    private final Promise<@Nullable Void> ready;
    private final Runnable onOpen;

    private ProxyTunnel(Promise<@Nullable Void> ready, Runnable onOpen) {
        this.ready = ready;
        this.onOpen = onOpen;
    }

    /** A refusal fails {@code ready}. */
    static void open(Channel channel, EndpointSettings endpoint, Promise<@Nullable Void> ready, Runnable onOpen) {
        String target = endpoint.address.host() + ":" + endpoint.address.port();
        String credentials = requireNonNull(endpoint.proxy)
                .basicAuthorization()
                .map(value -> "proxy-authorization: " + value + "\r\n")
                .orElse("");
        channel.pipeline().addFirst(new ProxyTunnel(ready, onOpen));
        channel.writeAndFlush(Unpooled.copiedBuffer(
                "CONNECT " + target + " HTTP/1.1\r\nhost: " + target + "\r\n" + credentials + "\r\n", US_ASCII));
        java.util.concurrent.Future<?> timer = channel.eventLoop()
                .schedule(
                        () -> ready.tryFailure(new IOException("the proxy did not open a tunnel in time")),
                        endpoint.connectTimeout.toNanos(),
                        TimeUnit.NANOSECONDS);
        ready.addListener(settled -> timer.cancel(false));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
        reply.append(bytes.toString(ISO_8859_1));
        if (reply.indexOf("\r\n\r\n") < 0 && reply.length() < HeadDecoder.MAX_BYTES) {
            return;
        }
        String statusLine = reply.toString().lines().findFirst().orElse("");
        context.pipeline().remove(this);
        if (statusLine.matches("HTTP/\\S+ 2\\d\\d.*")) {
            onOpen.run();
        } else {
            ready.tryFailure(new IOException("the proxy refused a tunnel: " + statusLine));
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        ready.tryFailure(new IOException("the proxy closed the connection"));
        context.fireChannelInactive();
    }
}
