package dev.streamgauge.result;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.plan.GoodputLimits;
import dev.streamgauge.internal.samples.RequestRow;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * The latency limits that a request must meet to count towards goodput. A latency that equals its limit passes.
 * Immutable.
 */
public final class Goodput extends SpecHolder<GoodputLimits> {
    private static final Goodput NONE = new Goodput(new GoodputLimits(Map.of()));

    private Goodput(GoodputLimits spec) {
        super(spec);
    }

    /** No limits yet: every successful request passes. */
    public static Goodput limits() {
        return NONE;
    }

    /** A reply with no TTFT is held to this limit by its E2EL, since nothing came sooner. */
    public Goodput ttft(Duration limit) {
        return new Goodput(spec().with("ttft", limit));
    }

    /** A reply with one token event passes, as in vLLM. One whose events do not account for its tokens is held to this limit by the mean gap between its events. */
    public Goodput tpot(Duration limit) {
        return new Goodput(spec().with("tpot", limit));
    }

    /** From the send to the last token event. */
    public Goodput e2el(Duration limit) {
        return new Goodput(spec().with("e2el", limit));
    }

    /** Whether the request meets every limit. A failed request never does. */
    public boolean isMetBy(RequestResult request) {
        Checks.notNull("request", request);
        return request.isSuccessful()
                && isWithin(request.ttft().or(request::e2el), "ttft")
                && isWithin(request instanceof RequestRow row ? row.tpotOrUpperBound() : request.tpot(), "tpot")
                && isWithin(request.e2el(), "e2el");
    }

    private boolean isWithin(Optional<Duration> measured, String latency) {
        Duration limit = spec().byLatency().get(latency);
        return limit == null || measured.isEmpty() || measured.get().compareTo(limit) <= 0;
    }
}
