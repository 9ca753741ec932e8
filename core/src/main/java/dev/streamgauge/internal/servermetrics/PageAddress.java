package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.control.KnownServer;
import dev.streamgauge.internal.metric.Role;
import dev.streamgauge.internal.plan.ClientSettings;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.internal.spec.EndpointSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Says where a Prometheus page is and how to reach it, and chooses the pages that a run reads.
 *
 * @param server the server that has the page, with the headers, TLS and proxy to use for it
 */
public record PageAddress(EndpointSpec server, String path, Role role) {
    private static final String USUAL_ROUTE = "/metrics";

    /** TensorRT-LLM's {@code /metrics} is not a Prometheus page, and reading it takes the statistics away from whoever else wants them. */
    private static final String TENSORRT_LLM_ROUTE = "/prometheus/metrics";

    /** Returns the route of the page of a server whose model has this {@code owned_by}. */
    static String routeOf(String owner) {
        return owner.equals(KnownServer.TENSORRT_LLM.owner) ? TENSORRT_LLM_ROUTE : USUAL_ROUTE;
    }

    /** Returns the page at this route of the endpoint, and that of each of its replicas. */
    static List<PageAddress> ofEveryServer(EndpointSpec endpoint, String route) {
        return endpoint.servers().stream()
                .map(server -> new PageAddress(server, server.sidePath(route), Role.WORKER))
                .toList();
    }

    /** Resolves routes and URLs. {@code ownRoute} is where the endpoint's engine has its page. */
    static List<PageAddress> named(List<String> pages, EndpointSpec endpoint, String ownRoute) {
        Map<String, PageAddress> byUrl = new LinkedHashMap<>();
        for (String page : pages) {
            List<PageAddress> resolved = page.startsWith("/")
                    ? ofEveryServer(endpoint, safeRoute(page, ownRoute))
                    : List.of(ofUrl(page, endpoint, ownRoute));
            resolved.forEach(address -> byUrl.putIfAbsent(address.toString(), address));
        }
        return List.copyOf(byUrl.values());
    }

    private static String safeRoute(String route, String ownRoute) {
        return route.isEmpty() || (route.equals(USUAL_ROUTE) && ownRoute.equals(TENSORRT_LLM_ROUTE)) ? ownRoute : route;
    }

    /** The endpoint's key and headers go only to its own servers. Any other host gets the user and password in its URL, if it has them. */
    static PageAddress ofUrl(String url, EndpointSpec endpoint, String ownRoute) {
        Address address = Address.parse(ClientSettings.SERVER_METRICS.key(), url);
        EndpointSpec server = endpoint.servers().stream()
                .filter(own ->
                        address.userInfo() == null && own.address().origin().equals(address.origin()))
                .findFirst()
                .orElseGet(() -> EndpointSpec.at(address)
                        .withProxy(endpoint.proxy())
                        .withTrustStore(endpoint.trustStore())
                        .withInsecure(endpoint.insecure())
                        .withConnectTimeout(endpoint.connectTimeout()));
        return new PageAddress(server, safeRoute(address.path(), ownRoute), Role.WORKER);
    }

    PageAddress withRole(Role other) {
        return new PageAddress(server, path, other);
    }

    @Override
    public String toString() {
        return server.address().origin() + path;
    }
}
