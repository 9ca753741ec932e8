package org.example.toy;

import dev.streamgauge.sim.Simulator;
import dev.streamgauge.spi.Engine;
import dev.streamgauge.spi.Launch;
import java.nio.file.Path;
import java.util.List;

/** An engine as a stranger would add it. Its program is this class, which serves the simulator on the port that it is given. */
public final class ToyEngine implements Engine {
    @Override
    public String name() {
        return "Toy";
    }

    @Override
    public String key() {
        return "toy";
    }

    @Override
    public List<String> program() {
        return List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    }

    @Override
    public String commandPattern() {
        return "toy-serve";
    }

    @Override
    public String healthRoute() {
        return "/v1/models";
    }

    @Override
    public void write(Launch launch) {
        launch.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        launch.arguments().addAll(0, List.of(ToyEngine.class.getName(), launch.model(), "" + launch.port()));
    }

    @Override
    public int gpus(Launch launch) {
        return launch.flagNumber("--cards").orElse(1);
    }

    public static void main(String[] args) throws InterruptedException {
        Simulator.create().model(args[0]).port(Integer.parseInt(args[1])).start();
        Thread.sleep(120_000);
        System.exit(0);
    }
}
