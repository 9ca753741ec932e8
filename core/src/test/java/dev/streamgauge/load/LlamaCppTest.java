package dev.streamgauge.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("llamacpp")
class LlamaCppTest {
    @TempDir
    static Path folder;

    private static RealEngine llama;

    @BeforeAll
    static void start() throws IOException {
        llama = new RealEngine(
                folder.resolve("log"),
                RealEngine.installed("llama/bin/llama-server"),
                "-m",
                RealEngine.installed("gguf/smol.gguf"),
                "-a",
                "smol",
                "-c",
                "2048",
                "-np",
                "2",
                "-t",
                "1",
                "--metrics",
                "--offline");
    }

    @AfterAll
    static void stop() throws InterruptedException {
        llama.close();
    }

    /** Its input counter leaves out cached tokens, so the cache is off. */
    private static RunResult run(Endpoint endpoint, Workload workload) throws Exception {
        return llama.runAndCompare(
                endpoint,
                workload.requests(3).maxConcurrency(2).extraBody("cache_prompt", false),
                "llamacpp:prompt_tokens_total",
                "llamacpp:tokens_predicted_total");
    }

    @ParameterizedTest
    @CsvSource({"random,false", "random,true", "sharegpt,false", "sharegpt,true"})
    void ourTotalsEqualTheServersOwn(String dataset, boolean chat) throws Exception {
        Workload load = Workload.of(dataset.equals("random") ? Dataset.random(24, 8) : RealEngine.shareGpt(folder))
                .ignoreEos();

        RunResult result = run(llama.endpoint().modelSource(RealEngine.MODEL), chat ? load.chat() : load);

        assertThat(result.metadata()).containsEntry("tokenizer", RealEngine.MODEL);
        assertThat(result.has(Finding.Kind.INPUT_MISMATCH))
                .as("only a chat template adds tokens")
                .isEqualTo(chat);
        assertThat(result.has(Finding.Kind.SHORT_OUTPUTS)).isFalse();
        assertThat(result.ttft().count()).isEqualTo(3);
    }

    @Test
    void theServersOwnTokenizerGivesExactLengths() throws Exception {
        RunResult result =
                run(llama.endpoint(), Workload.of(Dataset.random(24, 4)).streaming(false));

        assertThat(result.metadata()).containsEntry("tokenizer", "the server's /tokenize");
        assertThat(result.inputTokens()).isEqualTo(72);
    }

    @Test
    void aTemplatedCompletionIsAsLongAsTheSameChat() throws Exception {
        Workload load = Workload.of(Dataset.of(List.of(Request.ofMessages(List.of(Message.user("Say hi.")), 2))));

        assertThat(run(llama.endpoint(), load).inputTokens())
                .isEqualTo(run(llama.endpoint(), load.chat()).inputTokens());
    }
}
