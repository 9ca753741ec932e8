package dev.streamgauge.bench;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;
import java.util.function.Function;

/**
 * Checks something other than a server's speed, such as its accuracy. Add one with {@link Scenario#evaluate}; {@code LmEval} is an example.
 */
public interface Evaluation {
    /** Your own check, under a {@link #description}. */
    static Evaluation of(String description, Function<RunningServer, ? extends Summary> check) {
        Checks.notNull("check", check);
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
     * Runs the check. Its scores are added to the point's, and cannot replace a measured score. If it throws, the point gets a warning and
     * keeps its measurements.
     */
    Summary run(RunningServer server);

    /** Describes the check. Include every setting, since scores are reused and compared only while the description stays the same. */
    String description();
}
