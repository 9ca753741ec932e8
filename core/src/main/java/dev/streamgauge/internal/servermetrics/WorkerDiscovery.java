package dev.streamgauge.internal.servermetrics;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.control.ControlClient;
import dev.streamgauge.internal.spec.Address;
import dev.streamgauge.internal.spec.EndpointSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** Asks a server that someone else started whether it is a router, and finds its workers' pages. */
public record WorkerDiscovery(EndpointSpec endpoint, List<String> allowedHosts) {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127\\.0\\.0\\.1|::1");

    /** Returns no workers if the server lists none. */
    List<ListedWorker> listed() {
        try (ControlClient control = new ControlClient(endpoint, new StopSignal())) {
            return ListedWorker.in(
                    control.get(endpoint.sidePath(ListedWorker.ROUTE), TIMEOUT).json());
        } catch (IOException notARouter) {
            return List.of();
        }
    }

    /** Returns the hosts of these workers that the user has neither named nor allowed. A router's word is no reason to call a host. */
    List<String> forbiddenHosts(List<ListedWorker> workers) {
        List<String> allowed = Copies.plus(allowedHosts, endpoint.address().bareHost());
        return workers.stream()
                .map(worker -> Address.parse("a worker's URL", worker.url()).bareHost())
                .filter(host -> allowed.stream()
                        .noneMatch(name -> name.equalsIgnoreCase(host)
                                || (LOOPBACK.matcher(name).matches()
                                        && LOOPBACK.matcher(host).matches())))
                .distinct()
                .toList();
    }

    List<PageAddress> pagesOf(List<ListedWorker> workers, String route) {
        return workers.stream()
                .map(worker ->
                        PageAddress.ofUrl(worker.url() + route, endpoint, route).withRole(worker.role()))
                .toList();
    }

    /** Gives each page that the user named the role of the worker that serves it. */
    List<PageAddress> withRoles(List<PageAddress> named) {
        List<ListedWorker> workers = listed();
        return named.stream()
                .map(page -> workers.stream()
                        .filter(worker -> page.toString().startsWith(worker.url() + "/"))
                        .findFirst()
                        .map(worker -> page.withRole(worker.role()))
                        .orElse(page))
                .toList();
    }
}
