package dev.streamgauge.load;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.OptionalLibraries;
import dev.streamgauge.internal.observer.MetricsServer;
import dev.streamgauge.result.RunResult;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/**
 * Serves Prometheus metrics at {@code /metrics} for the runs that it observes. Its counters go on from one run to the next.
 * It needs {@code io.prometheus:prometheus-metrics-exporter-httpserver}. Thread-safe.
 *
 * <pre>{@code
 * try (LiveMetrics metrics = LiveMetrics.serve(9400)) {
 *     test.observe(metrics).run();
 * }
 * }</pre>
 */
public final class LiveMetrics implements Observer, AutoCloseable {
    private final MetricsServer server;

    private LiveMetrics(MetricsServer server) {
        this.server = server;
    }

    /**
     * Listens on this port of the loopback address. With 0 the system picks a port.
     *
     * @throws IOException if the port is taken
     */
    public static LiveMetrics serve(int port) throws IOException {
        return serve(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), Checks.between("the metrics port", port, 0, 65_535)));
    }

    /** Listens on the given address of this machine. Whoever can reach that address can read the metrics. */
    public static LiveMetrics serve(InetSocketAddress address) throws IOException {
        OptionalLibraries.readClassPath();
        try {
            return new LiveMetrics(new MetricsServer(address));
        } catch (NoClassDefFoundError e) {
            throw new IllegalStateException(
                    "Live metrics need one more library; add the dependency io.prometheus:prometheus-metrics-exporter-httpserver",
                    e);
        }
    }

    /** Returns the port that it listens on. */
    public int port() {
        return server.port();
    }

    @Override
    public Consumer<RunResult> begin(Observation run) {
        run.eachWindow(server::add);
        return result -> {};
    }

    /** If it is being scraped, it first waits for one more scrape, a minute at most, so that the last totals are read. */
    @Override
    public void close() {
        server.close();
    }
}
