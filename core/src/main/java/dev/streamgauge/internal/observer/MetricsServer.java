package dev.streamgauge.internal.observer;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Waits;
import dev.streamgauge.internal.measure.MeasuredRun;
import dev.streamgauge.result.RunResult;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.IOUtils;

/**
 * Serves a run's live metrics over HTTP for Prometheus to scrape. When it is closed, it waits for a regular scraper to
 * collect the last totals.
 */
public final class MetricsServer {
    private static final Duration MAX_WAIT = Duration.ofMinutes(1);
    private static final Duration TIME_TO_SEND = Duration.ofMillis(250);
    private static final int WARMUP_SCRAPES = 20;

    private final MetricsPage page = new MetricsPage();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final HTTPServer http;
    private int scrapes;
    private long scrapedAtNanos;
    private long intervalNanos;
    private boolean isUnread;

    public MetricsServer(InetSocketAddress address) throws IOException {
        if (address.isUnresolved()) {
            throw new IOException("Cannot serve metrics on " + address.getHostString()
                    + ": there is no such host; use an address of this machine");
        }
        PrometheusRegistry registry = new PrometheusRegistry();
        registry.register((MultiCollector) this::scrape);
        try {
            http = HTTPServer.builder()
                    .inetAddress(address.getAddress())
                    .port(address.getPort())
                    .registry(registry)
                    .buildAndStart();
        } catch (IOException e) {
            throw new IOException(
                    "Cannot serve metrics on " + address.getHostString() + " port " + address.getPort() + ": "
                            + Text.reason(e) + "; choose another",
                    e);
        }
        warmUp(address.getAddress().isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address.getAddress());
    }

    /** The first scrapes load classes for a tenth of a second, which must not fall in a measurement. */
    private void warmUp(InetAddress host) {
        try {
            for (int i = 0; i < WARMUP_SCRAPES; i++) {
                URI uri = new URI("http", null, host.getHostAddress(), port(), "/metrics", null, null);
                IOUtils.toByteArray(uri.toURL().openConnection(Proxy.NO_PROXY));
            }
        } catch (IOException | URISyntaxException e) {
            System.getLogger(MetricsServer.class.getName())
                    .log(System.Logger.Level.DEBUG, "The page was not warmed up", e);
        }
        synchronized (this) {
            scrapes = 0;
        }
    }

    public int port() {
        return http.getPort();
    }

    public synchronized void add(RunResult window) {
        page.add((MeasuredRun) window);
        isUnread = true;
    }

    private synchronized MetricSnapshots scrape() {
        long now = System.nanoTime();
        intervalNanos = scrapes++ == 0 ? 0 : now - scrapedAtNanos;
        scrapedAtNanos = now;
        isUnread = false;
        return page.snapshots();
    }

    private synchronized boolean isRead() {
        return !isUnread;
    }

    /**
     * Returns how long to wait for one more scrape. A single earlier scrape shows no interval, and may have come from a
     * person, so it causes no wait.
     */
    private synchronized Duration finalScrapeWait() {
        long untilOverdue = scrapes < 2 ? 0 : scrapedAtNanos + 2 * intervalNanos - System.nanoTime();
        return Duration.ofNanos(Math.max(0, Math.min(MAX_WAIT.toNanos(), untilOverdue)));
    }

    public void close() {
        if (closed.compareAndSet(false, true)) {
            Duration finalScrapeWait = finalScrapeWait();
            if (!finalScrapeWait.isZero() && Waits.until(this::isRead, finalScrapeWait)) {
                Waits.sleep(TIME_TO_SEND);
            }
            http.stop();
        }
    }
}
