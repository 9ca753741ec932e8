package dev.streamgauge.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.compare.PointData;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Launcher;
import dev.streamgauge.server.LlamaCpp;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.RealEngines;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("llamacpp")
class RealEngineBenchmarkTest {
    @Fork(2)
    @Warmup(iterations = 1)
    @Measurement(iterations = 1)
    public static class Smol {
        @Param({"1", "2"})
        int concurrency;

        @Benchmark
        public Scenario serve() {
            Launcher llama = LlamaCpp.serve(RealEngines.installed("gguf/smol.gguf"))
                    .in(Place.program(RealEngines.installed("llama/bin/llama-server")))
                    .contextSize(1024)
                    .slots(2)
                    .threads(1)
                    .prefixCaching(false)
                    .args("--offline");
            return Scenario.of(
                    llama,
                    Workload.of(Dataset.random(8, 8))
                            .requests(2)
                            .maxConcurrency(concurrency)
                            .ignoreEos());
        }
    }

    @Test
    void anAnnotatedBenchmarkRunsOnLlamaCppAndIsReusedWithoutStartingIt(@TempDir Path folder) {
        Results results = Runner.of(Smol.class).out(folder).run();
        List<String> second = new ArrayList<>();
        Runner.of(Smol.class).out(folder).reuse().onProgress(second::add).run();

        assertThat(results.points()).hasSize(2).allSatisfy(point -> {
            assertThat(point.estimate(Metric.OUTPUT_THROUGHPUT).orElseThrow().count())
                    .isEqualTo(2);
            point.runs().forEach(RealEngines::checked);
        });
        assertThat(results.points().stream()
                        .flatMap(PointData::runsOf)
                        .map(run -> run.metadata().get("server.log"))
                        .distinct())
                .hasSize(2);
        assertThat(second).noneMatch(line -> line.startsWith("# Starting"));
    }
}
