package dev.streamgauge.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.streamgauge.result.Finding;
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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real vLLM server and scheduler, with a worker that sleeps in place of a model. */
@Tag("vllm")
class VllmTest {
    @TempDir
    static Path folder;

    private static RealEngine vllm;

    @BeforeAll
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    static void start() throws IOException {
        vllm = new RealEngine(
                folder.resolve("log"),
                RealEngine.installed("vllm/bin/vllm"),
                "serve",
                RealEngine.MODEL,
                "--served-model-name",
                "smol",
                "--max-model-len",
                "4096",
                "--enable-prompt-tokens-details");
    }

    @AfterAll
    static void stop() throws InterruptedException {
        vllm.close();
    }

    private static RunResult run(Workload workload) throws Exception {
        return vllm.runAndCompare(
                vllm.endpoint(), workload.ignoreEos(), "vllm:prompt_tokens_total", "vllm:generation_tokens_total");
    }

    @Test
    void randomPromptsHaveTheirExactLengthAndMissThePrefixCacheUntilRepeated() throws Exception {
        Workload load = Workload.of(Dataset.random(4000, 16)).requests(16).maxConcurrency(8);
        RunResult result = run(load);

        assertThat(result.metadata()).containsEntry("tokenizer", RealEngine.MODEL);
        assertThat(List.of(result.inputTokens(), result.outputTokens())).containsExactly(64_000L, 256L);
        assertThat(result.peakConcurrency()).isEqualTo(8);
        assertThat(result.has(Finding.Kind.PREFIX_CACHE)).isFalse();
        assertThat(run(load).has(Finding.Kind.PREFIX_CACHE)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void chatTotalsEqualTheServersOwn(boolean streaming) throws Exception {
        assertThat(run(Workload.of(RealEngine.shareGpt(folder))
                                .chat()
                                .streaming(streaming)
                                .requests(3))
                        .ttft()
                        .count())
                .isEqualTo(streaming ? 3 : 0);
    }

    @Test
    void aTemplatedCompletionIsAsLongAsTheSameChat() throws Exception {
        Workload load = Workload.of(Dataset.of(List.of(Request.ofMessages(List.of(Message.user("Say hi.")), 2))));

        assertThat(run(load).inputTokens()).isEqualTo(run(load.chat()).inputTokens());
    }

    @Test
    void aWrongModelAndAnOverlongRequestAreRefusedBeforeTheRun() {
        assertThatThrownBy(LoadTest.of(vllm.endpoint().model("other"), ScriptedServer.hello(1))::run)
                .hasMessageContaining("it serves smol");
        assertThatThrownBy(() -> run(Workload.of(Dataset.random(4000, 97)).requests(1)))
                .hasMessageContaining("max_model_len is 4096");
    }
}
