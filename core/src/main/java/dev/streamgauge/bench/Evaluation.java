package dev.streamgauge.bench;

import dev.streamgauge.result.Summary;
import dev.streamgauge.server.RunningServer;

/** A check of a server that is not a load, such as an accuracy. {@code LmEval} is one, and you may implement your own. */
@FunctionalInterface
public interface Evaluation {
    /** Its scores join those of the point. If it throws, the point gets a warning and loses nothing. */
    Summary run(RunningServer server);

    /** It should hold every setting, since scores are reused and compared only while it stays the same. */
    default String description() {
        return "custom";
    }
}
