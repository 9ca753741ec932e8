package dev.streamgauge.server;

import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.servermetrics.NamedPage;
import dev.streamgauge.load.Observer;

/**
 * Chooses the Prometheus pages from which a run gets its server's figures, such as the time in its queue, its cache hits and its
 * preemptions. Pass the choice to {@code LoadTest.observe}. Without one, a run reads the page of the server that it loads.
 */
public final class ServerMetrics {
    private ServerMetrics() {}

    /**
     * Names a page by its URL, or by its route on the server under load. Observe one for each worker behind a router, and their figures
     * are added up. The endpoint's key and headers are sent only to the endpoint's own servers.
     */
    public static Observer at(String page) {
        return new NamedPage(page);
    }

    /** Keeps a run from reading any page. */
    public static Observer none() {
        return new NamedPage(ClientSettings.NO_SERVER_METRICS);
    }
}
