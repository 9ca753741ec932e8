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

/** Sends your own conversations, and keeps the replies. */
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
