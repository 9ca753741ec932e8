package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.samples.RequestRow;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Date;

/** Reads from a throttled reply's headers how long the server asks the client to wait before it retries. */
final class RetryAfter {
    private RetryAfter() {}

    /**
     * Returns {@link RequestRow#ABSENT} if the server did not say. Azure and OpenAI send a header in milliseconds
     * besides the standard one.
     */
    static int millisIn(HttpHeaders headers) {
        String millis = headers.get("retry-after-ms", "").strip();
        String standard = headers.get(HttpHeaderNames.RETRY_AFTER, "").strip();
        String number = "\\d{1,12}(\\.\\d*)?";
        if (millis.matches(number)) {
            return (int) Double.parseDouble(millis);
        }
        if (standard.matches(number)) {
            return (int) (1000 * Double.parseDouble(standard));
        }
        Date until = DateFormatter.parseHttpDate(standard);
        if (until == null) {
            return RequestRow.ABSENT;
        }
        // The server's own date is used where there is one, since the two clocks may differ.
        Date now = DateFormatter.parseHttpDate(headers.get(HttpHeaderNames.DATE, ""));
        long nowMillis =
                now == null ? System.currentTimeMillis() : now.toInstant().toEpochMilli();
        return (int) Math.min(Integer.MAX_VALUE, Math.max(0, until.toInstant().toEpochMilli() - nowMillis));
    }
}
