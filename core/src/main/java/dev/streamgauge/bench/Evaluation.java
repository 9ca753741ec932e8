package dev.streamgauge.bench;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import java.util.function.Function;

/** A check of a server that is not a load, such as an accuracy. {@code LmEval} is one. */
public interface Evaluation {
    /** Your own check, under a {@link #description}. */
    static Evaluation of(String description, Function<RunningServer, ? extends Summary> check) {
        requireNonNull(check, "check");
        return new Evaluation() {
            @Override
            public Summary run(RunningServer server) {
                return check.apply(server);
            }

            @Override
            public String description() {
                return description;
            }
        };
    }

    /**
     * Its scores join the point's, and cannot replace a measured one. If it throws, the point gets a warning and loses
     * nothing.
     */
    Summary run(RunningServer server);

    /** It should hold every setting, since scores are reused and compared only while it stays the same. */
    String description();
}
