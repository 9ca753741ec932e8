package dev.streamgauge.internal.servermetrics;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.StopSignal;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.ControlClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one Prometheus page again and again during a run, and notices if it stops being the page of one process. One thread at a time may use it. */
final class ScrapedPage implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    final PageAddress address;

    /** The client has a stop signal of its own, because a cancelled run still gets its server's figures. */
    private final ControlClient client;

    private @Nullable PrometheusPage first;
    private @Nullable PrometheusPage latest;
    private @Nullable String failure;
    private boolean isOfOneProcess = true;

    ScrapedPage(PageAddress address) {
        this.address = address;
        this.client = new ControlClient(address.server(), new StopSignal());
    }

    /** Reads the page, and returns whether that worked. */
    boolean read() {
        try {
            ControlClient.Reply reply = client.get(address.path(), TIMEOUT);
            if (reply.status().code() != 200) {
                failure = "answered HTTP " + reply.status().code();
                return false;
            }
            PrometheusPage page = PrometheusPage.parse(reply.body());
            isOfOneProcess &= latest == null || page.canFollow(latest);
            first = first == null ? page : first;
            latest = page;
            failure = null;
            return true;
        } catch (IOException e) {
            failure = "could not be read (" + Text.oneLine(Text.reason(e), 200) + ")";
            return false;
        }
    }

    /** Returns what is wrong with the latest read, as words to follow the page's address. */
    Optional<String> problem() {
        return Optional.ofNullable(failure)
                .or(() -> latest().declaresKnownMetric()
                        ? Optional.empty()
                        : Optional.of("has no metric of vLLM, SGLang, TensorRT-LLM, llama.cpp or Dynamo"));
    }

    boolean isOfOneProcess() {
        return isOfOneProcess;
    }

    /** Returns the page as it was last read. A read must have worked. */
    PrometheusPage latest() {
        return requireNonNull(latest);
    }

    Optional<Double> increase(Series series) {
        return latest().increaseSince(requireNonNull(first), series);
    }

    @Override
    public void close() {
        client.close();
    }
}
