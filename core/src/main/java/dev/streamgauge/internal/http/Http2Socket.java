package dev.streamgauge.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.streamgauge.internal.reading.HeadDecoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.HttpConversionUtil;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AsciiString;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Manages one HTTP/2 connection and the streams that are open on it, using Netty's codec. Only its event loop uses it.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Http2Socket {
    /**
     * The window is so large that flow control never delays a token. Data is consumed as it arrives, so the window
     * costs no memory.
     */
    private static final int WINDOW_BYTES = 1 << 30;

    /**
     * Streams on one socket wait for each other's bytes, so more sockets are opened even if the server allows more
     * streams.
     */
    private static final int MAX_STREAMS = 100;

    private static final Set<String> HTTP_1_ONLY_HEADERS =
            Set.of("host", "connection", "keep-alive", "transfer-encoding", "upgrade");

    /** Receives one reply. It gets no more calls after the reply has ended, been lost or been cancelled. */
    public interface Receiver {
        void head(HttpResponse head);

        void data(ByteBuf bytes);

        void end();

        /**
         * {@code isUnprocessed} is true if the server did not process the request, so that it is safe to send again.
         */
        void lost(String how, boolean isUnprocessed);
    }

    private final Connector connector;
    private final Consumer<Throwable> onCrash;
    private final Channel channel = Transport.newChannel();
    private final ReadClock clock;
    private final Promise<@Nullable Void> ready;
    private final Http2ConnectionHandler codec;
    private final IntObjectMap<Receiver> streams = new IntObjectHashMap<>();
    private String whyClosed = "the connection closed";
    private boolean retired;

    /**
     * Starts to connect, and must be called on the event loop. {@code onCrash} is given any exception that a receiver
     * throws.
     */
    public Http2Socket(Connector connector, EventLoop loop, LongSupplier nanoClock, Consumer<Throwable> onCrash) {
        this.connector = connector;
        this.onCrash = onCrash;
        this.ready = loop.newPromise();
        this.clock = ReadClock.addTo(channel, nanoClock);
        this.codec = new Http2ConnectionHandlerBuilder()
                .server(false)
                .gracefulShutdownTimeoutMillis(0)
                .frameListener(new FrameListener())
                .initialSettings(new Http2Settings()
                        .pushEnabled(false)
                        .initialWindowSize(WINDOW_BYTES)
                        .maxHeaderListSize(HeadDecoder.MAX_BYTES))
                .build();
        codec.connection().addListener(new Http2ConnectionAdapter() {
            @Override
            public void onStreamClosed(Http2Stream stream) {
                Http2Connection connection = codec.connection();
                lose(
                        stream.id(),
                        whyClosed,
                        connection.goAwayReceived()
                                && stream.id() > connection.local().lastStreamKnownByPeer());
            }
        });
        ChannelHandler last = new ErrorHandler();
        channel.pipeline().addLast(last);
        Promise<@Nullable Void> connected = loop.newPromise();
        connected.addListener(outcome -> {
            if (outcome.cause() != null) {
                ready.tryFailure(outcome.cause());
            } else {
                startHttp2(last);
            }
        });
        ready.addListener(outcome -> {
            if (!outcome.isSuccess()) {
                close();
            }
        });
        connector.connect(loop, channel, last, connected);
    }

    private void startHttp2(ChannelHandler last) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls != null && !ApplicationProtocolNames.HTTP_2.equals(tls.applicationProtocol())) {
            ready.tryFailure(new NotHttp2());
            return;
        }
        channel.pipeline().addBefore(channel.pipeline().context(last).name(), null, codec);
        channel.flush();
        Future<?> timer = channel.eventLoop()
                .schedule(() -> ready.tryFailure(new NotHttp2()), connector.timeoutMillis(), TimeUnit.MILLISECONDS);
        ready.addListener(settled -> timer.cancel(false));
    }

    /** Returns a promise that is completed once the server's settings have arrived. */
    public Promise<@Nullable Void> ready() {
        return ready;
    }

    /**
     * Returns how many requests this socket may carry at once. Until the server's settings arrive, it assumes the
     * maximum.
     */
    int capacity() {
        return ready.isSuccess()
                ? Math.max(1, Math.min(MAX_STREAMS, codec.connection().local().maxActiveStreams()))
                : MAX_STREAMS;
    }

    /** Returns whether this socket takes new requests, or will once it is ready. */
    boolean isUsable() {
        if (retired) {
            return false;
        }
        return !ready.isDone()
                || (ready.isSuccess()
                        && channel.isActive()
                        && !codec.connection().goAwayReceived());
    }

    /**
     * Stops this socket from taking new requests. Its current requests continue, and it is closed after the last one.
     */
    void retire() {
        retired = true;
    }

    long lastReadNanos() {
        return clock.lastReadNanos();
    }

    public ByteBufAllocator allocator() {
        return channel.alloc();
    }

    /** Sends a request and returns its stream's id. The receiver is never called before this method has returned. */
    public int send(RequestHeads.Head head, ByteBuf body, Receiver receiver) {
        int id = codec.connection().local().incrementAndGetNextStreamId();
        if (!isUsable() || !codec.connection().local().canOpenStream()) {
            streams.put(id, receiver);
            body.release();
            channel.eventLoop().execute(() -> lose(id, "the server took no more requests on the connection", true));
            return id;
        }
        Http2Headers headers = new DefaultHttp2Headers(false)
                .method(head.method())
                .scheme(connector.isTls() ? "https" : "http")
                .authority(head.headers().get("host"))
                .path(head.target());
        head.headers().forEach((name, value) -> {
            if (!HTTP_1_ONLY_HEADERS.contains(name)) {
                headers.add(name, new AsciiString(value, UTF_8));
            }
        });
        ChannelHandlerContext context = channel.pipeline().context(codec);
        ChannelFuture written = codec.encoder().writeHeaders(context, id, headers, 0, false, context.newPromise());
        codec.encoder().writeData(context, id, body, 0, true, context.newPromise());
        codec.flush(context);
        streams.put(id, receiver);
        if (written.cause() != null || codec.connection().stream(id) == null) {
            String how = written.cause() == null
                    ? whyClosed
                    : "the request could not be written (" + Connection.describe(written.cause()) + ")";
            // A server cannot have processed a request whose headers never left.
            boolean isUnprocessed = written.cause() != null;
            channel.eventLoop().execute(() -> lose(id, how, isUnprocessed));
        }
        return id;
    }

    /** Tells the server that the rest of a reply is not wanted. */
    void cancel(int id) {
        streams.remove(id);
        ChannelHandlerContext context = channel.pipeline().context(codec);
        if (context != null && codec.connection().stream(id) != null) {
            codec.resetStream(context, id, Http2Error.CANCEL.code(), context.newPromise());
            codec.flush(context);
        }
    }

    public void close() {
        if (channel.isRegistered()) {
            channel.close();
        }
    }

    private void lose(int id, String how, boolean isUnprocessed) {
        Receiver receiver = streams.remove(id);
        if (receiver != null) {
            runLater(() -> receiver.lost(how, isUnprocessed));
        }
    }

    /**
     * Queues a call on the event loop. The codec counts a stream as open until its listener has returned, so a request
     * that was sent from the listener could not yet take the stream's place.
     */
    private void runLater(Runnable call) {
        channel.eventLoop().execute(() -> {
            try {
                call.run();
            } catch (RuntimeException | Error e) {
                onCrash.accept(e);
            }
        });
    }

    private final class FrameListener extends Http2FrameAdapter {
        @Override
        public void onSettingsRead(ChannelHandlerContext context, Http2Settings settings) throws Http2Exception {
            if (!ready.isDone()) {
                codec.connection()
                        .local()
                        .flowController()
                        .incrementWindowSize(codec.connection().connectionStream(), WINDOW_BYTES);
                runLater(() -> ready.trySuccess(null));
            }
        }

        @Override
        public void onHeadersRead(
                ChannelHandlerContext context,
                int id,
                Http2Headers headers,
                int dependency,
                short weight,
                boolean exclusive,
                int padding,
                boolean isLast)
                throws Http2Exception {
            Receiver receiver = streams.get(id);
            // Trailers have no status, and a status of 100 to 199 comes before the real one.
            if (receiver != null
                    && headers.status() != null
                    && !headers.status().toString().startsWith("1")) {
                receiver.head(HttpConversionUtil.toHttpResponse(id, headers, false));
            }
            endIf(isLast, id);
        }

        @Override
        public int onDataRead(ChannelHandlerContext context, int id, ByteBuf data, int padding, boolean isLast) {
            int length = data.readableBytes();
            Receiver receiver = streams.get(id);
            if (receiver != null && length > 0) {
                receiver.data(data);
            }
            endIf(isLast, id);
            return length + padding;
        }

        private void endIf(boolean isLast, int id) {
            Receiver receiver = isLast ? streams.remove(id) : null;
            if (receiver != null) {
                runLater(receiver::end);
            }
        }

        @Override
        public void onRstStreamRead(ChannelHandlerContext context, int id, long code) {
            Http2Error error = Http2Error.valueOf(code);
            lose(
                    id,
                    "the server reset the stream (" + (error == null ? code : error) + ")",
                    error == Http2Error.REFUSED_STREAM);
        }
    }

    private final class ErrorHandler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelInactive(ChannelHandlerContext context) {
            if (context.pipeline().context(codec) != null) {
                ready.tryFailure(new NotHttp2());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            whyClosed = "the connection broke (" + Connection.describe(cause) + ")";
            // With TLS 1.3, a server turns a client's certificate down only after the handshake.
            if (cause.getCause() instanceof SSLException refusal) {
                ready.tryFailure(refusal);
            }
            context.close();
        }
    }
}
