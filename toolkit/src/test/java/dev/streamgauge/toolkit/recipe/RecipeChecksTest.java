package dev.streamgauge.toolkit.recipe;

import static dev.streamgauge.toolkit.recipe.Plans.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.result.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The mistakes that planning finds before any server starts. */
class RecipeChecksTest {
    @TempDir
    Path folder;

    private Path recipe(String server, String rest) throws IOException {
        String workloads = rest.contains("workloads:")
                ? ""
                : "\nworkloads: {w: {random-input-len: 8, random-output-len: 8, num-prompts: 2}}";
        String text =
                "forks: 1\nwarmup-iterations: 0\niterations: 1\nservers: {s: {" + server + "}}\n" + rest + workloads;
        return Files.writeString(folder.resolve("r.yaml"), text.replace("@", "VLLM_ROCM_USE_AITER"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            env: {VLLM_ROCM_USE_AITTER: 1}       | did you mean VLLM_ROCM_USE_AITER?
            env: {@: 1, @_RMS_NORM: 1}           | did you mean VLLM_ROCM_USE_AITER_RMSNORM?
            env: {@: "on"}                       | is "on", which would turn it off
            env: {@: on}                         | is "on", which would turn it off
            args: [--tensor-parallel-size 2]     | "--tensor-parallel-size 2" is one word
            args: [--api-key sk-private-1]       | "--api-key <redacted>" is one word
            """)
    void aSettingThatWouldBeMisreadIsRefused(String settings, String message) throws IOException {
        assertRefused(recipe("engine: vllm, model: m, " + settings, "")).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            env: {@: 1, @_MOEE: 1}               | may have no effect; did you mean VLLM_ROCM_USE_AITER_MOE?
            env: {@: off}                        | takes only 1 or true for on
            env: {@_MOE: 1}                      | has no effect, because it needs VLLM_ROCM_USE_AITER=1
            image: a/b, env: {@_MOE: 1}          | which only the image can have set
            platform: cuda, env: {@: 1}          | it is for ROCm, and the platform is CUDA
            """)
    void aSettingThatMayHaveNoEffectIsNamed(String settings, String message) throws IOException {
        assertThat(Plans.text(recipe("engine: vllm, model: m, " + settings, "")))
                .contains(message);
    }

    @Test
    void aSweepWithNoEffectIsRefused() throws IOException {
        assertRefused(recipe(
                        "engine: vllm, model: m, args: '-tp ${tp}', env: {@_MOE: '${moe}'}",
                        "matrix: {moe: [0, 1], tp: [1, 2]}"))
                .hasMessageContainingAll("differ in moe would run the same server", "needs VLLM_ROCM_USE_AITER=1");
    }

    @Test
    void aGridWithSomeEffectIsPlanned() throws IOException {
        assertThat(Plans.points(recipe(
                        "engine: vllm, model: m, env: {@: '${all}', @_MOE: '${moe}'}",
                        "matrix: {moe: [0, 1], all: [0, 1]}")))
                .hasSize(4);
    }

    @Test
    void aSweepWithNoEffectIsPlannedIfNothingIsCompared() throws IOException {
        assertThat(Plans.points(
                        recipe("engine: vllm, model: m, env: {@_MOE: '${moe}'}", "matrix: {moe: [0, 1]}\ncompare: []")))
                .hasSize(2);
    }

    private Path withLongPrompts(String server) throws IOException {
        return recipe(server, "workloads: {w: {random-input-len: 16000, random-output-len: 100}}");
    }

    @Test
    void aPromptThatTensorRtLlmWouldRefuseIsFound() throws IOException {
        assertRefused(withLongPrompts("engine: trtllm, model: m, options: {max_seq_len: 20000}"))
                .hasMessageContainingAll("16000 tokens", "8192", "raise max_num_tokens");
        assertThat(Plans.points(withLongPrompts("engine: trtllm, model: m, options: {max_num_tokens: 16000}")))
                .hasSize(1);
        assertThat(Plans.points(withLongPrompts("engine: trtllm, model: m, options: {enable_chunked_prefill: true}")))
                .hasSize(1);
    }

    @Test
    void aTightFitOnSglangDependsOnItsVersion() throws IOException {
        assertThat(Plans.of(withLongPrompts("engine: sglang, model: m, args: --context-length 16100"))
                        .findings())
                .filteredOn(finding -> finding.kind().equals(Finding.Kind.SETUP))
                .anyMatch(finding -> finding.message().contains("engine's version"));
        assertRefused(withLongPrompts("engine: sglang, model: m, version: 0.5.9, args: --context-length 16100"));
    }

    @Test
    void aUvEnvironmentCanBeHeldToADate() throws IOException {
        String server = "engine: vllm, model: m, uv: {requirements: [vllm==0.8.3], exclude-newer: %s}";

        assertThat(Plans.text(recipe(server.formatted("2025-04-10"), "")))
                .contains("--exclude-newer 2025-04-10T23:59:59Z vllm==0.8.3");
        assertRefused(recipe(server.formatted("10/04/2025"), "")).hasMessageContainingAll("10/04/2025", "year first");
    }
}
