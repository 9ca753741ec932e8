package dev.streamgauge.load;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Promise;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens connections to one resolved address, through any proxy and TLS. */
final class Connector {
    private final EndpointSettings endpoint;
    private final InetSocketAddress address;
    private final @Nullable SslContext tls;

    Connector(EndpointSettings endpoint, InetSocketAddress address, @Nullable SslContext tls) {
        this.endpoint = endpoint;
        this.address = address;
        this.tls = tls;
    }

    /** One for each address that the host has. Names are resolved here, once, and never on an event loop. */
    static List<Connector> resolve(EndpointSettings endpoint) throws UnknownHostException {
        SslContext tls = endpoint.address.tls() ? TlsContexts.forEndpoint(endpoint) : null;
        Address first = endpoint.proxy != null ? endpoint.proxy : endpoint.address;
        return Arrays.stream(InetAddress.getAllByName(first.bareHost()))
                .map(host -> new Connector(endpoint, new InetSocketAddress(host, first.port()), tls))
                .toList();
    }

    boolean isTls() {
        return tls != null;
    }

    /**
     * Connects a new channel whose pipeline ends with what reads replies; TLS goes in just before {@code reader}.
     * Call it on the loop.
     *
     * @param ready completed when a request can be written; on failure the caller closes the channel
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    void connect(EventLoop loop, Channel channel, ChannelHandler reader, Promise<@Nullable Void> ready) {
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        channel.config()
                .setConnectTimeoutMillis((int) Math.min(Integer.MAX_VALUE, endpoint.connectTimeout.toMillis() + 1));
        ChannelFuture registered = loop.register(channel);
        if (registered.cause() != null) {
            ready.tryFailure(registered.cause());
            return;
        }
        channel.connect(address).addListener(connected -> {
            if (!connected.isSuccess()) {
                ready.tryFailure(connected.cause());
            } else if (tls == null) {
                ready.trySuccess(null);
            } else if (endpoint.proxy == null) {
                handshake(channel, reader, ready);
            } else {
                ProxyTunnel.open(channel, endpoint, ready, () -> handshake(channel, reader, ready));
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void handshake(Channel channel, ChannelHandler reader, Promise<@Nullable Void> ready) {
        SslHandler handler =
                requireNonNull(tls).newHandler(channel.alloc(), endpoint.address.bareHost(), endpoint.address.port());
        handler.setHandshakeTimeoutMillis(endpoint.connectTimeout.toMillis() + 1);
        handler.handshakeFuture().addListener(shaken -> {
            if (shaken.isSuccess()) {
                ready.trySuccess(null);
            } else {
                ready.tryFailure(shaken.cause());
            }
        });
        channel.pipeline().addBefore(channel.pipeline().context(reader).name(), null, handler);
    }
}
