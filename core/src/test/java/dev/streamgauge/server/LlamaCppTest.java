package dev.streamgauge.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.streamgauge.result.Finding;
import dev.streamgauge.result.RunResult;
import dev.streamgauge.workload.Api;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Message;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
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

    private static RunningServer llama;

    /** Its input counter leaves out cached tokens, so the cache is off. */
    private static LlamaCpp launcher(String model) {
        return LlamaCpp.serve(RealEngines.installed(model))
                .in(Place.program(RealEngines.installed("llama/bin/llama-server")))
                .contextSize(2048)
                .slots(2)
                .threads(1)
                .gpuLayers(0)
                .servedModelName("smol")
                .prefixCaching(false)
                .args("--offline")
                .logFolder(folder);
    }

    @BeforeAll
    static void start() {
        llama = launcher("gguf/smol.gguf").args("--api-key", "open-sesame").start();
    }

    @AfterAll
    static void stop() {
        llama.close();
        assertThat(llama.process().orElseThrow().isAlive()).isFalse();
    }

    private static RunResult run(Workload workload) {
        return RealEngines.checked(llama.run(workload.requests(3).maxConcurrency(2)));
    }

    @ParameterizedTest
    @CsvSource({"random,false", "random,true", "sharegpt,false", "sharegpt,true"})
    void ourTotalsEqualTheServersOwn(String dataset, boolean chat) throws IOException {
        Workload load = Workload.of(dataset.equals("random") ? Dataset.random(24, 8) : RealEngines.shareGpt(folder))
                .ignoreEos()
                .tokenizer(RealEngines.MODEL);

        RunResult result = run(chat ? load.chat() : load);

        assertThat(result.has(Finding.Kind.INPUT_MISMATCH))
                .as("only a chat template adds tokens")
                .isEqualTo(chat);
        assertThat(result.has(Finding.Kind.SHORT_OUTPUTS)).isFalse();
        assertThat(result.ttft().count()).isEqualTo(3);
    }

    @Test
    void responsesAndMessagesCountAsTheServerDoes() throws IOException {
        for (Api api : List.of(Api.RESPONSES, Api.MESSAGES)) {
            RealEngines.checkApi(llama, api);
            RealEngines.checkToolHistory(llama.endpoint(), api);
        }
    }

    @Test
    void embeddingsCountAsTheServerDoes() {
        try (RunningServer embedder = launcher("gguf/smol.gguf")
                .args("--embeddings", "--pooling", "mean")
                .start()) {
            RunResult result = embedder.run(Workload.of(Dataset.random(24, 1))
                    .api(Api.EMBEDDINGS)
                    .batchSize(3)
                    .requests(2));

            assertThat(result.inputTokens()).as("%s", result).isEqualTo(144);
            assertThat(result.has(Finding.Kind.INPUT_MISMATCH)).isFalse();
        }
    }

    @Test
    void theServersOwnTokenizerGivesExactLengths() {
        RunResult result = run(Workload.of(Dataset.random(24, 4)).streaming(false));

        assertThat(result.metadata()).containsEntry("tokenizer", "the server's /tokenize");
        assertThat(result.inputTokens()).isEqualTo(72);
    }

    @Test
    void aTemplatedCompletionIsAsLongAsTheSameChat() {
        Workload load = Workload.of(Dataset.of(List.of(Request.ofMessages(List.of(Message.user("Say hi.")), 2))));

        assertThat(run(load).inputTokens()).isEqualTo(run(load.chat()).inputTokens());
    }

    @Test
    void itsFailuresToStartAreExplained() {
        // llama.cpp logs from a thread that it does not wait for when it exits, so now and then its log lacks the
        // cause.
        assertThat(Stream.generate(() -> catchThrowable(launcher("none.gguf")::start))
                        .limit(8))
                .allSatisfy(failure -> assertThat(failure).hasMessageContaining("exited with status 1"))
                .anySatisfy(failure -> assertThat(failure).hasMessageContaining("the model was not found"));
        assertThatThrownBy(launcher("gguf/smol.gguf").args("--no-such-flag")::start)
                .hasMessageContainingAll("does not know a flag", "--no-such-flag");
    }

    @Test
    void conversationsAndTracesHitThePrefixCache() throws IOException {
        try (RunningServer caching =
                launcher("gguf/smol.gguf").slots(1).prefixCaching(true).start()) {
            RealEngines.checkPrefixReuse(caching, folder);
        }
    }
}
