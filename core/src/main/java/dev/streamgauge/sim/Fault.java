package dev.streamgauge.sim;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.SpecHolder;
import dev.streamgauge.internal.simulator.FaultSpec;

/** A way for the simulator to fail a request. Faults in mid-stream strike after half of the tokens. Immutable. */
public final class Fault extends SpecHolder<FaultSpec> {

    private Fault(FaultSpec spec) {
        super(spec);
    }

    /** Refuses the request with this status, from 400 to 599. */
    public static Fault httpStatus(int status) {
        return new Fault(
                new FaultSpec(FaultSpec.Kind.HTTP_STATUS, Checks.between("the fault's status", status, 400, 599), 1));
    }

    /** Sends an error object and then {@code [DONE]}, as vLLM does when its engine dies. */
    public static Fault errorEvent() {
        return new Fault(new FaultSpec(FaultSpec.Kind.ERROR_EVENT, 200, 1));
    }

    /** Closes the connection. */
    public static Fault disconnect() {
        return new Fault(new FaultSpec(FaultSpec.Kind.DISCONNECT, 200, 1));
    }

    /** Ends the reply cleanly, with no finish reason and no {@code [DONE]}. */
    public static Fault truncated() {
        return new Fault(new FaultSpec(FaultSpec.Kind.TRUNCATED, 200, 1));
    }

    /** Goes silent and keeps the connection open. */
    public static Fault stall() {
        return new Fault(new FaultSpec(FaultSpec.Kind.STALL, 200, 1));
    }

    /** Answers 200 with no body. */
    public static Fault empty() {
        return new Fault(new FaultSpec(FaultSpec.Kind.EMPTY, 200, 1));
    }

    /** Sends an event that is not valid JSON. */
    public static Fault malformed() {
        return new Fault(new FaultSpec(FaultSpec.Kind.MALFORMED, 200, 1));
    }

    /** Strikes only the nth completion request, the 2nth and so on. The default is every one. */
    public Fault every(int n) {
        return new Fault(new FaultSpec(spec().kind(), spec().status(), Checks.atLeast("every", n, 1)));
    }

    /** As {@code simulate --fault} takes it. */
    @Override
    public String toString() {
        return spec().toString();
    }
}
