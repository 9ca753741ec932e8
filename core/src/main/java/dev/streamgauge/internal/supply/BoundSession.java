package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link SessionTemplate} with the parts that belong to one session alone: its id, its user's headers, and a custom API's routes and bodies. */
record BoundSession(SessionTemplate template, Map<String, String> sessionHeader, List<OwnParts> requests)
        implements SessionTemplate {
    private static final int BYTES_PER_REQUEST = 200;

    /**
     * What one request has of its own.
     *
     * @param route null unless the API is custom, in which case the body replaces the template's too
     * @param sendsLimit whether the request carries its token limit
     */
    record OwnParts(
            Map<String, String> userHeaders, @Nullable String route, List<byte[]> body, boolean sendsLimit) {
        long bytes() {
            return BYTES_PER_REQUEST
                    + Exchange.lengthOf(body)
                    + (route == null ? 0 : route.length())
                    + userHeaders.values().stream().mapToLong(String::length).sum();
        }
    }

    @Override
    public long bytesHeld() {
        return template.bytesHeld()
                + requests.stream().mapToLong(OwnParts::bytes).sum();
    }

    @Override
    public long recordedNanos() {
        return template.recordedNanos();
    }

    @Override
    public List<Draft> drafts() {
        return template.drafts();
    }

    @Override
    public void plan(RequestRow first) {
        template.plan(first);
    }

    @Override
    public ActiveSession begin(RequestRow first, long runSeed) {
        ActiveSession session = template.begin(first, runSeed);
        return new ActiveSession() {
            @Override
            public Exchange first() {
                return completed(session.first());
            }

            @Override
            public List<Exchange> after(RequestRow ended) {
                return session.after(ended).stream()
                        .map(BoundSession.this::completed)
                        .toList();
            }
        };
    }

    private Exchange completed(Exchange shared) {
        RequestRow row = shared.row();
        OwnParts own = requests.get(row.turns == 0 ? 0 : row.turn - 1);
        if (!own.sendsLimit()) {
            row.maxOutputTokens = 0;
        }
        return new Exchange(
                shared.route(),
                row.turns == 0 ? Map.of() : sessionHeader,
                own.route() == null ? shared.body() : own.body(),
                row,
                shared.answer(),
                own.route(),
                own.userHeaders());
    }
}
