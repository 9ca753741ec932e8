package dev.streamgauge.toolkit.offline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.bench.Point;
import dev.streamgauge.bench.Profiler;
import dev.streamgauge.bench.Results;
import dev.streamgauge.result.Metric;
import dev.streamgauge.server.Place;
import dev.streamgauge.server.StandIn;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.toolkit.StandInPrograms;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A shell script stands in for {@code vllm bench throughput}. */
class OfflineThroughputTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"0.13.0, false", "0.14.0, true", "0.35.0, true", "0.1.dev1, true"})
    void theLengthFlagsAreThoseThatTheVersionObeys(String version, boolean both) throws IOException {
        Vllm engine = Vllm.serve("m")
                .args("-tp", "2", "--dtype", "float16")
                .in(Place.program(StandInPrograms.vllm(folder, version)));
        OfflineThroughput.of(engine, Dataset.random(10, 20))
                .requests(2)
                .forks(2)
                .out(folder.resolve("out"))
                .onProgress(line -> {})
                .run();

        assertThat(StandIn.notes(folder, "calls")).hasSize(2).allSatisfy(line -> {
            assertThat(line)
                    .startsWith("bench throughput --model m -tp 2 --dtype float16")
                    .contains("--input-len 10 --output-len 20 --num-prompts 2");
            assertThat(line.contains("--random-input-len 10 --random-output-len 20"))
                    .isEqualTo(both);
        });
        Point point = Results.load(folder.resolve("out")).point();
        assertThat(point.estimate(Metric.OUTPUT_THROUGHPUT).orElseThrow()).hasToString("10.00 +/- 0.00 tok/s");
        assertThat(point.estimate(Metric.TOKENS_PER_GPU).orElseThrow().mean()).isEqualTo(7.5);
    }

    @Test
    void aProfiledRunIsSmallExtraAndSpelledForAnOldVllm() throws IOException {
        Vllm engine = Vllm.serve("m").port(1234).in(Place.program(StandInPrograms.vllm(folder, "0.11.0")));
        Path file = Files.writeString(folder.resolve("chats.json"), "[]");
        Point point = OfflineThroughput.of(engine, Dataset.shareGpt(file))
                .requests(100)
                .forks(1)
                .profiler(Profiler.torch())
                .out(folder.resolve("out"))
                .onProgress(line -> {})
                .run();

        assertThat(point.forks()).hasSize(1);
        assertThat(point.profiles().get(0).files()).hasSize(1);
        assertThat(StandIn.notes(folder, "calls").get(0))
                .contains("--dataset-name sharegpt --dataset-path " + file)
                .doesNotContain("-len", "--port");
        assertThat(StandIn.notes(folder, "calls").get(1))
                .contains("--output-len 32 --num-prompts 8", "--profile ", "STACK=0")
                .doesNotContain("--profiler-config");
    }

    @Test
    void aDatasetThatTheEngineCannotMakeIsRefused() {
        for (Dataset dataset : List.of(
                Dataset.random(8, 4).inputTokens(4, 8),
                Dataset.random(8, 4).sharedPrefix(2),
                Dataset.jsonl(folder),
                Dataset.shareGpt(folder).inFileOrder(),
                Dataset.of(List.of(Request.ofText("a", 1))))) {
            assertThatThrownBy(() -> OfflineThroughput.of(Vllm.serve("m"), dataset))
                    .hasMessageContainingAll(dataset.description(), "takes only");
        }
        assertThat(OfflineThroughput.of(
                                Vllm.serve("m"), Dataset.shareGpt(folder).outputTokens(7))
                        .plan()
                        .command())
                .containsSequence("--output-len", "7");
    }
}
