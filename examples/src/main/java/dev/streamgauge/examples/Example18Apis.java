package dev.streamgauge.examples;

import dev.streamgauge.server.RunningServer;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.util.List;

/**
 * Servers speak several APIs besides OpenAI's. This sends the same load through four of them.
 *
 * <p>Notice that only {@code api(...)} changes, and that each API gives the same count of tokens.
 *
 * <p>Run it from the root of a clone:
 *
 * <pre>mvn -q -pl examples -am compile -Dquick -Dexample=Example18Apis</pre>
 */
public class Example18Apis {
    public static void main(String[] args) {
        Workload load = Workload.of(Dataset.random(64, 8)).requests(10);
        try (RunningServer server = Simulator.create().start()) {
            for (Api api : List.of(Api.CHAT, Api.RESPONSES, Api.MESSAGES, Api.OLLAMA)) {
                System.out.println(api + ": " + server.run(load.api(api)).outputTokens() + " tokens");
            }
        }
    }
}
