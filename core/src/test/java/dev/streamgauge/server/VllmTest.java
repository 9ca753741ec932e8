package dev.streamgauge.server;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.load.LoadTest;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Metric;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real vLLM server and scheduler, with workers that sleep in place of a model. */
@Tag("vllm")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class VllmTest {
    @TempDir
    static Path folder;

    private static RunningServer vllm;

    @BeforeAll
    @Timeout(value = 12, unit = TimeUnit.MINUTES)
    static void start() {
        vllm = RealEngines.vllm()
                .servedModelName("smol")
                .maxModelLen(4096)
                .tensorParallelSize(3)
                .stopGrace(ofSeconds(10))
                .logFolder(folder)
                .start();
    }

    @AfterAll
    static void stop() {
        vllm.close();
    }

    private static RunResult run(Workload workload) {
        return RealEngines.checked(vllm.run(workload.ignoreEos()));
    }

    @Test
    void randomPromptsHaveTheirExactLengthAndMissThePrefixCacheUntilRepeated() {
        Workload load = Workload.of(Dataset.random(4000, 16))
                .requests(16)
                .maxConcurrency(8)
                .ignoreEos();
        LoadTest test = vllm.loadTest(load.seed(1));
        RunResult result = RealEngines.checked(test.run());

        assertThat(result.metadata())
                .contains(entry("tokenizer", RealEngines.MODEL), entry("server.version", "0.35.0"));
        assertThat(List.of(result.inputTokens(), result.outputTokens())).containsExactly(64_000L, 256L);
        assertThat(result.peakConcurrency()).isEqualTo(8);
        assertThat(result.scores().get(Metric.PREFIX_CACHE_HIT_RATE)).hasValue(0);
        assertThat(test.run().has(Finding.Kind.PREFIX_CACHE)).isTrue();
        assertThat(run(load).has(Finding.Kind.PREFIX_CACHE)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void chatTotalsEqualTheServersOwn(boolean streaming) throws IOException {
        assertThat(run(Workload.of(RealEngines.shareGpt(folder))
                                .chat()
                                .streaming(streaming)
                                .requests(3))
                        .ttft()
                        .count())
                .isEqualTo(streaming ? 3 : 0);
    }

    @Test
    void aTemplatedCompletionIsAsLongAsTheSameChat() {
        Workload load = Workload.of(Dataset.of(List.of(Request.ofMessages(List.of(Message.user("Say hi.")), 2))));

        assertThat(run(load).inputTokens()).isEqualTo(run(load.chat()).inputTokens());
    }

    @Test
    void aWrongModelAndAnOverlongRequestAreRefusedBeforeTheRun() {
        assertThatThrownBy(LoadTest.of(vllm.endpoint().model("other"), StandIn.hello(1))::run)
                .hasMessageContaining("it serves smol");
        assertThatThrownBy(() -> run(Workload.of(Dataset.random(4000, 97)).requests(1)))
                .hasMessageContaining("max_model_len is 4096");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void workersOutliveAKilledApiServerButNotClose() throws InterruptedException {
        ProcessHandle apiServer = vllm.process().orElseThrow();
        List<ProcessHandle> workers = apiServer.descendants().toList();

        apiServer.destroyForcibly();
        Thread.sleep(3000);

        assertThat(workers).filteredOn(RealEngines::isRunning).hasSizeGreaterThanOrEqualTo(4);
        vllm.close();
        assertThat(workers).noneMatch(RealEngines::isRunning);
    }
}
