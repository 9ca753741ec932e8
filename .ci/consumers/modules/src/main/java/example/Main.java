package example;

import dev.streamgauge.bench.Benchmark;
import dev.streamgauge.bench.Param;
import dev.streamgauge.bench.Results;
import dev.streamgauge.bench.Runner;
import dev.streamgauge.bench.Scenario;
import dev.streamgauge.cuda.TensorRtLlm;
import dev.streamgauge.rocm.Rocm;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.sim.Simulator;
import dev.streamgauge.toolkit.recipe.Recipe;
import dev.streamgauge.toolkit.report.Report;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Uses each library from the module path, and prints what it got. */
public class Main {
    @Param({"1", "2"})
    int users;

    @Benchmark
    public Scenario serve() {
        return Scenario.of(
                Simulator.create(),
                Workload.of(Dataset.random(8, 4).images(1, 1)).requests(4).maxConcurrency(users));
    }

    public static void main(String[] args) throws IOException {
        Results results = Runner.of(Main.class)
                .forks(2)
                .iterations(1)
                .out(Path.of("runs"))
                .run();
        System.out.println("module " + Runner.class.getModule().getName() + ", automatic: "
                + Runner.class.getModule().getDescriptor().isAutomatic());
        System.out.println(
                "transport " + results.points().get(0).runs().get(0).metadata().get("client.transport"));
        System.out.println("clean "
                + results.points().stream().filter(point -> point.isClean()).count());
        for (String format : new String[] {"html", "csv", "jmh"}) {
            System.out.println(
                    format + " " + !Report.load(Path.of("runs")).render(format).isEmpty());
        }
        System.out.println(Vllm.serve("m").on(Rocm.allDevices()).plan().command() + " "
                + TensorRtLlm.serve("m").plan().command());
        Path recipe = Files.writeString(Path.of("recipe.yaml"), """
                servers:
                  trt: {engine: trtllm, model: m}
                workloads:
                  short: {num-prompts: 4}
                """);
        System.out.println(Recipe.load(recipe).dryRun());
    }
}
