package dev.streamgauge.internal.metric;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.result.RunResult;
import java.util.Locale;
import java.util.Optional;

/**
 * Selects some of a run's requests for a metric, such as one part of a mix or the third turn of every conversation.
 *
 * @param which the name of a part or an adapter, or the number of a turn, a replica or a stage; empty for the steady state
 */
public record Slice(Kind kind, String which) {
    public static final Slice STEADY = new Slice(Kind.STEADY, "");

    public enum Kind {
        PART,
        TURN,
        REPLICA,
        ADAPTER,
        STAGE,
        STEADY,
        /** Only a server's own figures have this slice and the next, since a client cannot tell which worker served a request. */
        WORKER,
        ROLE;

        /** As metric names and stored files spell it. */
        public String key() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Slice named(Kind kind, String name) {
        return new Slice(kind, Checks.notBlank("the name of the " + kind.key(), name));
    }

    public static Slice numbered(Kind kind, int number) {
        return new Slice(kind, Integer.toString(Checks.atLeast(kind.key(), number, 1)));
    }

    /** Whether the slice is an interval of the run's time, and not a selection of requests from the whole run. */
    public boolean isTimeSpan() {
        return kind == Kind.STAGE || kind == Kind.STEADY;
    }

    /**
     * Returns the prefix of this slice's metric names. Dots separate a name's components, so those in an adapter's name become underscores.
     */
    public String prefix() {
        return kind.key() + "." + (which.isEmpty() ? "" : which.replace('.', '_') + ".");
    }

    /** The figures of these requests; empty if the run has no such part, stage, adapter or steady state. */
    public Optional<RunResult> in(RunResult run) {
        return switch (kind) {
            case PART -> run.parts().contains(which) ? Optional.of(run.part(which)) : Optional.empty();
            case STEADY -> run.steady();
            case WORKER, ROLE -> Optional.empty();
            case STAGE ->
                run.stages().stream().skip(Integer.parseInt(which) - 1L).findFirst();
            case TURN -> Optional.of(run.turn(Integer.parseInt(which)));
            case REPLICA -> Optional.of(run.replica(Integer.parseInt(which)));
            case ADAPTER ->
                run.requests().stream()
                        .flatMap(request -> request.adapter().stream())
                        .distinct()
                        .filter(name ->
                                name.equals(which) || name.replace('.', '_').equals(which))
                        .findFirst()
                        .map(run::adapter);
        };
    }

    /** Such as "chat" or "turn 3". */
    @Override
    public String toString() {
        return switch (kind) {
            case PART, ROLE -> which;
            case STEADY -> "steady state";
            default -> kind.key() + " " + which;
        };
    }
}
