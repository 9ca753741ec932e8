package dev.streamgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.streamgauge.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The flags of {@code run} reach the planner, whose own tests are in the toolkit. */
class RunFlagsTest {
    private static final String TRT =
            "server_configs: [{name: s, model_name: gpt_oss_120b_fp4, client_configs: [{name: a, isl: 8, osl: 8}, {name: b, isl: 9, osl: 8}]}]";
    private static final String CLIENT = "vllm bench serve --model m --num-prompts 4";

    @TempDir
    Path folder;

    private Path recipe(String text) throws IOException {
        return Files.writeString(folder.resolve("recipe"), text);
    }

    private List<?> points(String text, String flags) throws IOException {
        Call call = Call.of("run --dry-run --json " + flags, recipe(text));
        assertThat(call.status()).as(call.err()).isZero();
        return (List<?>) Json.parse(call.out());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --models-root /models       | trtllm-serve, /models/gpt_oss/gpt-oss-120b,
            --model gpt_oss_120b_fp4=/x | trtllm-serve, /x,
            --place program:/opt/serve  | [/opt/serve,
            --server-arg=--added=1      | --added=1
            --env ADDED=1               | ADDED=1
            --devices 5,6               | VISIBLE_DEVICES=5,6
            """)
    void aFlagChangesTheServer(String flag, String expected) throws IOException {
        assertThat(Json.at(points(TRT, flag).get(0), "server")).asString().contains(expected);
    }

    @Test
    void onlyKeepsThePointsThatMatch() throws IOException {
        assertThat(points(TRT, "--only s-b"))
                .extracting(point -> Json.at(point, "name"))
                .containsExactly("s-b");
    }

    @ParameterizedTest
    @CsvSource({
        "--filter-name tw, 2",
        "--filter-group ll --filter-rocprofv3 kernel, 2",
        "--filter-benchmark baseline, 1"
    })
    void aFilterKeepsSomeJobs(String flags, int kept) throws IOException {
        String jobs = """
                defaults:
                  rocprofv3: {kernel: [--kernel-trace], all-kernel: [--sys-trace]}
                  benchmark: [baseline, sdk-buffer-overhead]
                jobs:
                - {name: one, group: [llm], command: [work]}
                - {name: two, group: [other], command: [rest], benchmark: [tool-runtime-overhead]}
                """;

        assertThat(points(jobs, flags)).hasSize(kept);
    }

    @Test
    void aDryRunPrintsThePlansWarnings() throws IOException {
        Call call = Call.of("run --dry-run", recipe("vllm serve other\n" + CLIENT));

        assertThat(call.status()).isZero();
        assertThat(call.out()).containsPattern("warning .* names the model m");
    }

    @Test
    void aRefusedRecipeIsABadCallThatNamesTheLine() throws IOException {
        Call call = Call.of("run --dry-run", recipe("# notes\nvllm serve m --x $ELSEWHERE\n" + CLIENT));

        assertThat(call.status()).isEqualTo(2);
        assertThat(call.err()).containsPattern("^error: .*recipe, line 2: ");
    }

    @Test
    void aSecretTypedAsAWordOfItsOwnIsNotRepeated() throws IOException {
        assertThat(Call.of("run --dry-run --env HF_TOKEN planted", recipe(CLIENT), "more")
                        .err())
                .startsWith("error: ")
                .doesNotContain("planted");
        assertThat(Call.of("run --dry-run", recipe(CLIENT), "--env", "HF_TOKEN", "planted")
                        .err())
                .contains("did not expect")
                .doesNotContain("planted");
    }
}
