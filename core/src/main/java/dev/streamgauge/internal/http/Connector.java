package dev.streamgauge.internal.http;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.OptionalLibraries;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.internal.spec.EndpointSpec;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.proxy.HttpProxyHandler;
import io.netty.handler.proxy.ProxyConnectException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a server's name and opens connections to it, through a proxy and with TLS if the endpoint has them. Each
 * instance connects to one resolved address.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Connector {
    /**
     * Runs the slow steps of TLS handshakes. Checking a certificate takes milliseconds, which on an event loop would be
     * added to the latencies of other streams.
     */
    private static final Executor HANDSHAKES = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("streamgauge-handshake", true));

    private final EndpointSpec endpoint;
    private final InetSocketAddress address;
    private final @Nullable SslContext tls;
    private final int timeoutMillis;

    public Connector(EndpointSpec endpoint, InetSocketAddress address, @Nullable SslContext tls) {
        this.endpoint = endpoint;
        this.address = address;
        this.tls = tls;
        this.timeoutMillis =
                (int) Math.min(Integer.MAX_VALUE, endpoint.connectTimeout().toMillis() + 1);
    }

    /** Returns a connector for each address of the host. Names are resolved here, once, and never on an event loop. */
    public static List<Connector> resolve(EndpointSpec endpoint) throws UnknownHostException {
        if (endpoint.http2() && !OptionalLibraries.has("io.netty.handler.codec.http2.Http2Stream")) {
            throw new EndpointRefusal(
                    false, "HTTP/2 needs one more library; add the dependency io.netty:netty-codec-http2");
        }
        SslContext tls = endpoint.address().tls() ? TlsContexts.forEndpoint(endpoint) : null;
        Address first = endpoint.proxy() != null ? endpoint.proxy() : endpoint.address();
        return Arrays.stream(InetAddress.getAllByName(first.bareHost()))
                .map(host -> new Connector(endpoint, new InetSocketAddress(host, first.port()), tls))
                .toList();
    }

    public InetAddress host() {
        return address.getAddress();
    }

    int timeoutMillis() {
        return timeoutMillis;
    }

    public boolean isTls() {
        return tls != null;
    }

    /**
     * Connects a new channel, whose pipeline must already have the handler that reads replies. TLS is inserted just
     * before that {@code reader}. It must be called on the event loop.
     *
     * @param ready completed when a request can be written; on failure the caller closes the channel
     */
    public void connect(EventLoop loop, Channel channel, ChannelHandler reader, Promise<@Nullable Void> ready) {
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        channel.config().setConnectTimeoutMillis(timeoutMillis);
        ChannelFuture registered = loop.register(channel);
        if (registered.cause() != null) {
            ready.tryFailure(registered.cause());
            return;
        }
        Future<?> connected = (tls != null || endpoint.http2()) && endpoint.proxy() != null
                ? tunnel(channel, ready)
                : channel.connect(address);
        connected.addListener(outcome -> {
            if (outcome.cause() instanceof ProxyConnectException refusal) {
                // Netty's message starts with the addresses, which the caller's message already has.
                ready.tryFailure(new IOException(
                        "the proxy refused a tunnel: " + Text.reason(refusal).replaceFirst(".* => \\S+, ", "")));
            } else if (!outcome.isSuccess()) {
                ready.tryFailure(outcome.cause());
            } else if (tls == null) {
                ready.trySuccess(null);
            } else {
                handshake(channel, reader, ready);
            }
        });
    }

    /** Only TLS and HTTP/2 need a tunnel. A plain request names its server in its first line, and the proxy forwards it. */
    private Future<Channel> tunnel(Channel channel, Promise<@Nullable Void> ready) {
        HttpHeaders headers = new DefaultHttpHeaders();
        requireNonNull(endpoint.proxy())
                .basicAuthorization()
                .ifPresent(value -> headers.set(HttpHeaderNames.PROXY_AUTHORIZATION, value));
        HttpProxyHandler proxy = new HttpProxyHandler(address, headers);
        proxy.setConnectTimeoutMillis(timeoutMillis);
        channel.pipeline().addFirst(proxy);
        // The server's name is left for the proxy to resolve. The handler does not report a proxy that is not there.
        channel.connect(InetSocketAddress.createUnresolved(
                        endpoint.address().bareHost(), endpoint.address().port()))
                .addListener(reached -> {
                    if (!reached.isSuccess()) {
                        ready.tryFailure(reached.cause());
                    }
                });
        return proxy.connectFuture();
    }

    private void handshake(Channel channel, ChannelHandler reader, Promise<@Nullable Void> ready) {
        Address server = endpoint.address();
        SslHandler handler =
                requireNonNull(tls).newHandler(channel.alloc(), server.bareHost(), server.port(), HANDSHAKES);
        handler.setHandshakeTimeoutMillis(timeoutMillis);
        handler.handshakeFuture().addListener(outcome -> {
            if (outcome.isSuccess()) {
                ready.trySuccess(null);
            } else {
                ready.tryFailure(outcome.cause());
            }
        });
        channel.pipeline().addBefore(channel.pipeline().context(reader).name(), null, handler);
    }
}
