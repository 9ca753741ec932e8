package dev.streamgauge.internal.control;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.Threads;
import dev.streamgauge.internal.http.EndpointRefusal;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.spec.RenewedKey;
import dev.streamgauge.result.Finding;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Renews an endpoint's expiring API key for the length of a run, on a thread of its own. It keeps the renewed keys out
 * of the result, and warns if a renewal failed.
 */
public final class KeyRenewal implements AutoCloseable {
    private static final Duration PAUSE_AFTER_A_FAILURE = Duration.ofSeconds(1);

    private final StopSignal ended = new StopSignal();
    private final AtomicInteger failures = new AtomicInteger();
    private volatile String lastFailure = "";

    /** Starts the renewals. It does nothing if the endpoint's key does not expire. */
    public KeyRenewal(EndpointSpec endpoint, RunAnnotations annotations) {
        RenewedKey key = endpoint.renewedKey();
        if (key != null) {
            annotations.alsoHide(key::recent);
            require(endpoint);
            annotations.addLater(() -> failureWarning(annotations));
            Threads.start("streamgauge-key", () -> keepFresh(key));
        }
    }

    private Optional<Finding> failureWarning(RunAnnotations annotations) {
        int count = failures.get();
        if (count == 0) {
            return Optional.empty();
        }
        return Optional.of(Finding.warning(
                Finding.Kind.SETUP,
                "The API key could not be renewed " + Text.count(count, "time") + ", so an older one was sent: "
                        + annotations.clean(lastFailure)));
    }

    /** Renews the key if it is due, also for calls outside a run. It throws only if there is no key at all. */
    static void require(EndpointSpec endpoint) {
        RenewedKey key = endpoint.renewedKey();
        try {
            if (key != null) {
                key.renewIfDue();
            }
        } catch (RuntimeException e) {
            if (endpoint.apiKey().isEmpty()) {
                throw new EndpointRefusal(false, "Cannot get an API key: " + Secrets.redactText(Text.reason(e)));
            }
        }
    }

    private void keepFresh(RenewedKey key) {
        try {
            while (!ended.isRaised()) {
                ended.sleep(key.untilDue());
                if (!renew(key)) {
                    ended.sleep(PAUSE_AFTER_A_FAILURE);
                }
            }
        } catch (CancellationException runIsOver) {
            ended.raise();
        }
    }

    private boolean renew(RenewedKey key) {
        try {
            key.renewIfDue();
            return true;
        } catch (Throwable e) {
            lastFailure = Text.reason(e);
            failures.incrementAndGet();
            return false;
        }
    }

    @Override
    public void close() {
        ended.raise();
    }
}
