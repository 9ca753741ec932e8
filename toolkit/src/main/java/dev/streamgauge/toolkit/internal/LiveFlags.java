package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.load.LiveMetrics;
import dev.streamgauge.load.LoadTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Declares the flags that serve Prometheus metrics while a load runs, starts the metrics server, and attaches it to the
 * load test. Every command that sends a load includes these flags.
 */
public final class LiveFlags {
    @Option(
            names = "--metrics-port",
            paramLabel = "PORT",
            description = "Serve Prometheus metrics there while the load runs; 0 picks a free port.")
    private @Nullable Integer port;

    @Option(
            names = "--metrics-host",
            paramLabel = "ADDRESS",
            description = "Where they are served, such as 0.0.0.0. Default: loopback.")
    private @Nullable String host;

    /**
     * Starts serving the metrics and passes their address to {@code notes}. Returns null if no metrics were asked for.
     */
    public @Nullable LiveMetrics serve(Consumer<String> notes) throws IOException {
        if (port == null) {
            if (host != null) {
                throw SettingValues.bad("--metrics-host", host, "it needs --metrics-port too");
            }
            return null;
        }
        String name = host == null ? InetAddress.getLoopbackAddress().getHostAddress() : host;
        try {
            LiveMetrics metrics =
                    LiveMetrics.serve(new InetSocketAddress(name, Checks.between("--metrics-port", port, 0, 65_535)));
            notes.accept("Serving metrics at http://" + (name.contains(":") ? "[" + name + "]" : name) + ":"
                    + metrics.port() + "/metrics");
            return metrics;
        } catch (IOException e) {
            throw new IOException("--metrics-port: " + Text.reason(e), e);
        }
    }

    public static LoadTest observing(LoadTest test, @Nullable LiveMetrics metrics) {
        return metrics == null ? test : test.observe(metrics);
    }
}
