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

/** What is served while a load runs, for every command that sends one. */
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

    /** Null if none were asked for. {@code told} gets their address. */
    public @Nullable LiveMetrics serve(Consumer<String> told) throws IOException {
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
            told.accept("Serving metrics at http://" + (name.contains(":") ? "[" + name + "]" : name) + ":"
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
