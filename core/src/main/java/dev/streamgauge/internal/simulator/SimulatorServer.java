package dev.streamgauge.internal.simulator;

import static dev.streamgauge.internal.plan.SimulatorSettings.SIMULATOR_HOST;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.fleet.FleetSpec;
import dev.streamgauge.internal.fleet.Placement;
import dev.streamgauge.internal.http.Transport;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Starts the simulator's HTTP server, passes each connection's requests to {@link Routes}, and stops the server when it
 * is closed. One thread serves every connection and runs the engine, so nothing needs a lock.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class SimulatorServer {
    private static final int MAX_REQUEST_BYTES = 256 << 20;
    private static final int BACKLOG = 16_384;

    private SimulatorServer() {}

    public static RunningServer start(SimulatorSpec settings) {
        return start(
                settings,
                settings.planned(),
                loop -> new SimulatedRouter(List.of(new SimulatedWorker(Role.WORKER, settings, loop)), null));
    }

    /** Serves a fleet whose workers are all simulators at one address, with a simulated router in place of its own. */
    public static RunningServer startInPlaceOf(FleetSpec fleet) {
        return start(
                Specs.of((Simulator) fleet.servingLauncher()),
                fleet.planned(),
                loop -> new SimulatedRouter(
                        Placement.of(fleet).slots().stream()
                                .map(slot ->
                                        new SimulatedWorker(slot.role(), Specs.of((Simulator) slot.launcher()), loop))
                                .toList(),
                        fleet.policy()));
    }

    private static RunningServer start(
            SimulatorSpec settings, Settings planned, Function<EventLoop, SimulatedRouter> router) {
        EventLoopGroup loop = Transport.loops("streamgauge-simulator", 1);
        Routes routes = new Routes(settings, router.apply(loop.next()));
        io.netty.channel.ChannelFactory<ServerChannel> listeners = Transport::newServerChannel;
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channelFactory(listeners)
                .option(ChannelOption.SO_BACKLOG, BACKLOG)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(new HttpRequestDecoder(), new Aggregator(), new ConnectionHandler(routes));
                    }
                })
                .bind(new InetSocketAddress(settings.get(SIMULATOR_HOST), settings.port()))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            Transport.shutDown(loop);
            throw new LaunchException(
                    "The simulator cannot listen on " + settings.get(SIMULATOR_HOST) + ":" + settings.port() + ": "
                            + Text.reason(bound.cause()) + ". Choose another host or port; port 0 takes a free one",
                    bound.cause());
        }
        InetSocketAddress address = (InetSocketAddress) bound.channel().localAddress();
        InetAddress host =
                address.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address.getAddress();
        String url = "http://" + NetUtil.toSocketAddressString(host.getHostAddress(), address.getPort());
        Endpoint endpoint = Specs.wrap(Specs.of(Endpoint.of(url)).withLaunch(planned), Endpoint.class);
        return RunningServer.of(settings.apiKey() == null ? endpoint : endpoint.apiKey(settings.apiKey()), () -> {
            // Close the listener first, or Netty logs a stack trace for a connection that arrives as the loop ends.
            bound.channel().close().awaitUninterruptibly(10, TimeUnit.SECONDS);
            Transport.shutDown(loop);
        });
    }

    /** Netty's own "100 Continue" is an object, and this pipeline has no encoder for it. */
    private static final class Aggregator extends HttpObjectAggregator {
        Aggregator() {
            super(MAX_REQUEST_BYTES);
        }

        @Override
        protected @Nullable Object newContinueResponse(
                HttpMessage start, int maxContentLength, ChannelPipeline pipeline) {
            return HttpUtil.is100ContinueExpected(start)
                    ? Unpooled.copiedBuffer("HTTP/1.1 100 Continue\r\n\r\n", US_ASCII)
                    : null;
        }
    }

    private static final class ConnectionHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
        private final Routes routes;
        private @Nullable Generation current;

        ConnectionHandler(Routes routes) {
            this.routes = routes;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            if (request.decoderResult().isFailure() || current != null) {
                context.close();
                return;
            }
            boolean keepAlive = HttpUtil.isKeepAlive(request);
            Runnable onAnswered = () -> {
                current = null;
                if (!keepAlive) {
                    context.executor()
                            .execute(() -> context.writeAndFlush(Unpooled.EMPTY_BUFFER)
                                    .addListener(ChannelFutureListener.CLOSE));
                }
            };
            current = routes.handle(context.channel(), request, onAnswered);
            if (current == null) {
                onAnswered.run();
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            if (current != null && context.channel().isWritable()) {
                context.executor().execute(current::write);
            }
        }

        /** A client that disconnects is not an error. Closing the channel drops its sequence from the batch. */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
