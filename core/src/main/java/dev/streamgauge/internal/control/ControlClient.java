package dev.streamgauge.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.http.Connector;
import dev.streamgauge.internal.http.Http2Socket;
import dev.streamgauge.internal.http.RequestHeads;
import dev.streamgauge.internal.http.Transport;
import dev.streamgauge.internal.reading.ErrorBodies;
import dev.streamgauge.internal.reading.HeadDecoder;
import dev.streamgauge.internal.spec.EndpointSpec;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpContentException;
import io.netty.util.concurrent.Promise;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Makes the HTTP calls that are not measured, such as checks, tokenizing and metrics scrapes. It makes one call at a
 * time, with the same proxy and TLS as the load but on a thread of its own. It also finds which of the server's
 * addresses accepts connections, so that the load can use that address.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class ControlClient implements AutoCloseable {
    private static final int MAX_REPLY_BYTES =
            (int) Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 8);

    private final EndpointSpec endpoint;
    private final RequestHeads heads;
    private final StopSignal stop;
    private final EventLoopGroup loop = Transport.loops("streamgauge-control", 1);
    private final AtomicInteger calls = new AtomicInteger();
    private List<Connector> resolved = List.of();
    private List<Connector> candidates = List.of();

    public record Reply(HttpResponseStatus status, @Nullable String server, String body) {
        /** Returns the parsed body, or null unless the status is 200 and the body is JSON. */
        @Nullable
        public Object json() {
            try {
                return status.code() == 200 ? Json.parse(body) : null;
            } catch (IOException notJson) {
                return null;
            }
        }

        @Override
        public String toString() {
            return ErrorBodies.describe(status, body);
        }
    }

    /** Thrown when the server accepted the connection but did not answer in time, or sent a reply that is too long. */
    static final class NoReply extends IOException {
        private static final long serialVersionUID = 1;

        NoReply(String instead) {
            super(instead);
        }
    }

    public ControlClient(EndpointSpec endpoint, StopSignal stop) {
        this.endpoint = endpoint;
        this.heads = new RequestHeads(endpoint);
        this.stop = stop;
    }

    public Reply get(String path, Duration timeout) throws IOException {
        return send(() -> heads.get(path), new byte[0], timeout);
    }

    public Reply post(String path, Map<String, ?> body, Duration timeout) throws IOException {
        byte[] json = Json.toText(body).getBytes(UTF_8);
        return send(() -> heads.post(path, json.length), json, timeout);
    }

    /**
     * Returns the connector for the address that accepts connections. "localhost" often has two addresses, of which a
     * server listens on one.
     */
    public Connector connector() throws IOException {
        if (candidates.size() != 1) {
            candidates = resolve();
        }
        if (candidates.size() > 1) {
            open(new CompletableFuture<>()).close().run();
        }
        return candidates.get(0);
    }

    /** Opens a connection and closes it again, with no request. */
    void requireReachable() throws IOException {
        KeyRenewal.require(endpoint);
        open(new CompletableFuture<>()).close().run();
    }

    /** Returns the addresses of the server's name that are in the same family, IPv4 or IPv6, as the address in use. */
    public List<InetAddress> addresses() throws IOException {
        InetAddress used = connector().host();
        return resolved.stream()
                .map(Connector::host)
                .filter(host -> host.getClass().equals(used.getClass()))
                .distinct()
                .toList();
    }

    private List<Connector> resolve() throws IOException {
        resolved = Connector.resolve(endpoint);
        return resolved;
    }

    public int calls() {
        return calls.get();
    }

    private synchronized Reply send(Supplier<RequestHeads.Head> head, byte[] body, Duration timeout)
            throws IOException {
        KeyRenewal.require(endpoint);
        calls.incrementAndGet();
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        Call call = open(reply);
        try {
            call.write().accept(head.get(), body);
            return stop.await(reply.orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException e) {
            if (e.getCause() instanceof TooLongHttpContentException) {
                throw new NoReply("a reply of over " + (MAX_REPLY_BYTES >> 20) + " MiB, which is the limit");
            }
            throw e.getCause() instanceof TimeoutException
                    ? new NoReply("no reply in " + Text.time(timeout.toNanos()))
                    : asIoException(e);
        } finally {
            call.close().run();
        }
    }

    /** A connection that is open for one request. */
    private record Call(BiConsumer<RequestHeads.Head, byte[]> write, Runnable close) {}

    private Call open(CompletableFuture<Reply> reply) throws IOException {
        IOException firstFailure = null;
        for (Connector connector : candidates.isEmpty() ? resolve() : candidates) {
            CompletableFuture<Call> opened = new CompletableFuture<>();
            loop.execute(() -> {
                try {
                    if (endpoint.http2()) {
                        connectHttp2(connector, reply, opened);
                    } else {
                        connect(connector, reply, opened);
                    }
                } catch (RuntimeException | Error e) {
                    opened.completeExceptionally(e);
                }
            });
            try {
                Call call = stop.await(opened);
                candidates = List.of(connector);
                return call;
            } catch (ExecutionException e) {
                if (firstFailure == null || e.getCause() instanceof SSLException) {
                    firstFailure = asIoException(e);
                }
            }
        }
        throw requireNonNull(firstFailure);
    }

    private void connect(Connector connector, CompletableFuture<Reply> reply, CompletableFuture<Call> opened) {
        Channel channel = Transport.newChannel();
        ChannelHandler decoder =
                new HttpResponseDecoder(new HttpDecoderConfig().setMaxHeaderSize(HeadDecoder.MAX_BYTES));
        channel.pipeline().addLast(decoder, new HttpObjectAggregator(MAX_REPLY_BYTES), new Receiver(reply));
        Promise<@Nullable Void> ready = loop.next().newPromise();
        ready.addListener(settled -> {
            if (settled.isSuccess()) {
                opened.complete(new Call(
                        (head, body) -> channel.writeAndFlush(Unpooled.wrappedBuffer(head.asHttp1(), body)),
                        channel::close));
            } else {
                channel.pipeline().remove(Receiver.class);
                channel.pipeline().addLast(new Receiver(new CompletableFuture<>()));
                channel.close();
                opened.completeExceptionally(settled.cause());
            }
        });
        connector.connect(loop.next(), channel, decoder, ready);
    }

    private void connectHttp2(Connector connector, CompletableFuture<Reply> reply, CompletableFuture<Call> opened) {
        Http2Socket socket = new Http2Socket(connector, loop.next(), System::nanoTime, reply::completeExceptionally);
        socket.ready().addListener(settled -> {
            if (settled.isSuccess()) {
                opened.complete(new Call(
                        (head, body) -> loop.execute(
                                () -> socket.send(head, Unpooled.wrappedBuffer(body), new Http2Receiver(reply))),
                        socket::close));
            } else {
                opened.completeExceptionally(settled.cause());
            }
        });
    }

    private static IOException asIoException(ExecutionException wrapper) {
        Throwable cause = requireNonNull(wrapper.getCause());
        return cause instanceof IOException io ? io : new IOException(Text.reason(cause), cause);
    }

    @Override
    public void close() {
        Transport.shutDown(loop);
    }

    private static final class Receiver extends SimpleChannelInboundHandler<FullHttpResponse> {
        private final CompletableFuture<Reply> reply;

        Receiver(CompletableFuture<Reply> reply) {
            this.reply = reply;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
            if (response.decoderResult().isFailure()) {
                reply.completeExceptionally(new IOException("the reply is not valid HTTP"));
            } else if (response.status().code() >= 200) {
                reply.complete(new Reply(
                        response.status(),
                        response.headers().get(HttpHeaderNames.SERVER),
                        response.content().toString(UTF_8)));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            reply.completeExceptionally(new IOException("the connection closed with no reply"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            reply.completeExceptionally(cause);
        }
    }

    private static final class Http2Receiver implements Http2Socket.Receiver {
        private final CompletableFuture<Reply> reply;
        private final ByteArrayOutputStream body = new ByteArrayOutputStream();
        private HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.BAD_GATEWAY);

        Http2Receiver(CompletableFuture<Reply> reply) {
            this.reply = reply;
        }

        @Override
        public void head(HttpResponse received) {
            head = received;
        }

        @Override
        public void data(ByteBuf bytes) {
            if (body.size() > MAX_REPLY_BYTES) {
                reply.completeExceptionally(new TooLongHttpContentException());
            } else {
                body.writeBytes(ByteBufUtil.getBytes(bytes));
            }
        }

        @Override
        public void end() {
            reply.complete(new Reply(head.status(), head.headers().get(HttpHeaderNames.SERVER), body.toString(UTF_8)));
        }

        @Override
        public void lost(String how, boolean isUnprocessed) {
            reply.completeExceptionally(new IOException(how));
        }
    }
}
