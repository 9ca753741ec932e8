package dev.streamgauge.sim;

import dev.streamgauge.internal.Checks;
import java.util.Locale;

/** A way for the simulator to fail a request. Faults in mid-stream strike after half of the tokens. Immutable. */
public final class Fault {
    enum Kind {
        HTTP_STATUS,
        ERROR_EVENT,
        DISCONNECT,
        TRUNCATED,
        STALL,
        EMPTY,
        MALFORMED
    }

    final Kind kind;
    final int status;
    final int period;

    private Fault(Kind kind, int status, int period) {
        this.kind = kind;
        this.status = status;
        this.period = period;
    }

    /** Refuses the request with this status, from 400 to 599. */
    public static Fault httpStatus(int status) {
        return new Fault(Kind.HTTP_STATUS, Checks.between("the fault's status", status, 400, 599), 1);
    }

    /** Sends an error object and then {@code [DONE]}, as vLLM does when its engine dies. */
    public static Fault errorEvent() {
        return new Fault(Kind.ERROR_EVENT, 200, 1);
    }

    /** Closes the connection. */
    public static Fault disconnect() {
        return new Fault(Kind.DISCONNECT, 200, 1);
    }

    /** Ends the reply cleanly, with no finish reason and no {@code [DONE]}. */
    public static Fault truncated() {
        return new Fault(Kind.TRUNCATED, 200, 1);
    }

    /** Goes silent and keeps the connection open. */
    public static Fault stall() {
        return new Fault(Kind.STALL, 200, 1);
    }

    /** Answers 200 with no body. */
    public static Fault empty() {
        return new Fault(Kind.EMPTY, 200, 1);
    }

    /** Sends an event that is not valid JSON. */
    public static Fault malformed() {
        return new Fault(Kind.MALFORMED, 200, 1);
    }

    /** Strikes only the nth completion request, the 2nth and so on. The default is every one. */
    public Fault every(int n) {
        return new Fault(kind, status, Checks.atLeast("every", n, 1));
    }

    /** As {@code simulate --fault} takes it. */
    @Override
    public String toString() {
        return (kind == Kind.HTTP_STATUS
                        ? Integer.toString(status)
                        : kind.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                + ":" + period;
    }
}
