package dev.streamgauge.examples;

import dev.streamgauge.result.RequestResult;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.util.List;

/**
 * Random prompts are not always enough. This sends two conversations of your own.
 *
 * <p>Notice that a request can add fields of its own to its body, and that replies are kept only if you ask for
 * details.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example04OwnRequests</pre>
 */
public class Example04OwnRequests {
    public static void main(String[] args) {
        Message brief = Message.of("system", "Answer in one sentence.");
        Dataset questions = Dataset.of(List.of(
                Request.ofMessages(List.of(brief, Message.user("Why is the sky blue?")), 8),
                Request.ofMessages(List.of(brief, Message.user("Why do rivers bend?")), 8)
                        .extraBody("seed", 7)));
        try (RunningServer server = Simulator.create().start()) {
            RunResult result = server.loadTest(Workload.of(questions).chat().temperature(0))
                    .keepDetails()
                    .run();
            for (RequestResult request : result.requests()) {
                System.out.println("simulated reply " + request.index() + ":"
                        + request.text().orElseThrow());
            }
        }
    }
}
