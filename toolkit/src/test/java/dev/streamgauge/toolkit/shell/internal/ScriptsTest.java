package dev.streamgauge.toolkit.shell.internal;

import static dev.streamgauge.toolkit.format.internal.RecipeOptions.NONE;
import static dev.streamgauge.toolkit.recipe.Plans.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.streamgauge.internal.Json;
import dev.streamgauge.load.ScriptedServer;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.format.internal.RecipeOptions;
import dev.streamgauge.toolkit.recipe.Plans;
import dev.streamgauge.toolkit.recipe.Recipe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts and notes as people really write them. Nothing in them is ever run. */
class ScriptsTest {
    private static final Path CASES = Path.of("src/test/resources/cases");
    private static final String SERVER = "vllm serve m\n";
    private static final String CLIENT = "vllm bench serve --model m --dataset-name random --num-prompts 4";

    @TempDir
    Path folder;

    private Path script(String text) throws IOException {
        return Files.writeString(folder.resolve("s.sh"), text);
    }

    private static RecipeOptions given(String variable) {
        return NONE.withVariables(List.of(variable));
    }

    private List<String> warnings(String text) throws IOException {
        return Plans.warnings(script(text), Finding.Kind.SETUP);
    }

    private static String each(List<?> points, String path) {
        return points.stream()
                .map(point -> String.valueOf(Json.at(point, (Object[]) path.split("\\."))))
                .collect(Collectors.joining(" "));
    }

    @Test
    void aScriptThatLaunchesWaitsAndSweepsPlansThreePoints() throws IOException {
        List<?> points = Plans.points(CASES.resolve("launch-and-sweep.sh"));

        assertThat(each(points, "workload.maxConcurrency")).isEqualTo("1 8 32");
        assertThat(each(points, "workload.requests")).isEqualTo("10 80 320");
        assertThat(each(points, "server.env.VLLM_ROCM_USE_AITER")).isEqualTo("1 1 1");
        assertThat(each(points, "server.command")).contains("acme/tiny, --max-model-len, 4096", "8123");
    }

    @Test
    void aClientGoesToTheServerOfItsModel() throws IOException {
        assertThat(each(Plans.points(CASES.resolve("other-model.txt")), "server.command"))
                .matches("[^]]*big-bf16.*] \\[.*big-fp4.*");
    }

    @Test
    void aModelThatNoServerServesIsWarnedOf() throws IOException {
        assertThat(warnings("vllm serve other\n" + CLIENT)).anyMatch(message -> message.contains("the model m,"));
    }

    @Test
    void anUnambiguousStartOfAFlagIsThatFlag() throws IOException {
        List<?> points = Plans.points(CASES.resolve("short-flags.txt"));

        assertThat(each(points, "workload.inputTokens.max") + " " + each(points, "workload.outputTokens.max") + " "
                        + each(points, "workload.requests"))
                .isEqualTo("64 16 4");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            for c in 1 2; do CLIENT $c; done                                           # 1 2
            CS=(4 8); for c in "${CS[@]}"; do CLIENT "$c"; done                        # 4 8
            for c in $(seq 2 2 6); do CLIENT $c; done                                  # 2 4 6
            for c in {1..3}; do CLIENT $((2 ** c)); done                               # 2 4 8
            for ((c = 1; c <= 4; c *= 2)); do CLIENT $c; done                          # 1 2 4
            CLIENT ${NOT_SET_ANYWHERE:-7} > "log-$(date +%s)" 2>&1                     # 7
            one() { local c=$1; CLIENT $c | tee out; }; one 3; one 5                   # 3 5
            for c in 1 2 3; do if [ $c -eq 2 ]; then continue; fi; CLIENT $c; done     # 1 3
            for c in 1 2; do case $c in 1) n=9;; *) n=6;; esac; CLIENT $n; done        # 9 6
            until curl -s localhost:8000; do sleep 1; done; CLIENT 2; pkill -f vllm    # 2
            """)
    void theShellsOwnFormsAreUnderstood(String line, String caps) throws IOException {
        Path file = script(SERVER + line.replace("CLIENT", CLIENT + " --max-concurrency"));

        assertThat(each(Plans.points(file), "workload.maxConcurrency")).isEqualTo(caps);
    }

    @Test
    void aValueThatCannotBeKnownIsRefusedByLineUntilItIsSupplied() throws IOException {
        Path file = script(
                SERVER + "USERS=$(touch " + folder + "/ran)\n" + CLIENT + " --max-concurrency $CAP_FROM_OUTSIDE\n");

        assertRefused(file).hasMessageContainingAll("line 3", "--env CAP_FROM_OUTSIDE=");
        assertThat(each(Plans.points(file, given("CAP_FROM_OUTSIDE=3")), "workload.maxConcurrency"))
                .isEqualTo("3");
        assertThat(folder.resolve("ran")).doesNotExist();
    }

    @Test
    void aServerInsideDockerRunKeepsItsImageAndVariables() throws IOException {
        List<?> points = Plans.points(
                script("docker run --rm --gpus all -p 9000:8000 -e VLLM_USE_V1=1 vllm/vllm-openai:v0.17.0 --model m\n"
                        + CLIENT + " --port 9000"));

        assertThat(each(points, "server.command")).contains("docker", "vllm/vllm-openai:v0.17.0");
        assertThat(each(points, "server.env.VLLM_USE_V1")).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource({
        "vllm bench serve --model m --num-prompts 4 --dataset-name random --random-range-ratio 0.5, 50 150",
        "python -m sglang.bench_serving --port 8000 --backend vllm --num-prompts 4 --dataset-name random --random-range-ratio 0.5, 50 100",
        "python -m sglang.bench_serving --port 8000 --backend vllm --num-prompts 4 --dataset-name random, 1 100",
        "python benchmarks/benchmark_serving.py --model m --num-prompts 4 --dataset-name random --random-range-ratio 1, 100 100"
    })
    void eachClientHasItsOwnRangeRatio(String client, String lengths) throws IOException {
        List<?> points = Plans.points(script(SERVER + client + " --random-input-len 100"));

        assertThat(each(points, "workload.inputTokens.min") + " " + each(points, "workload.inputTokens.max"))
                .isEqualTo(lengths);
    }

    @Test
    void aRecipeIsFoundInsideAFence() throws IOException {
        assertThat(Plans.points(script("""
                Our recipe:

                ```yaml
                matrix: {tp: [1, 4], concurrency: [1, 8]}
                compare: []
                servers:
                  vllm: {engine: vllm, model: m, args: "--tensor-parallel-size ${tp}"}
                workloads:
                  short: {max-concurrency: "${concurrency}", num-prompts: "${concurrency * 2}"}
                ```
                """))).hasSize(4);
    }

    @Test
    void aTabChangesNothing() throws IOException {
        assertThat(Plans.points(
                        script(SERVER + "for c in 1 2; do\n\t" + CLIENT + " \\\n\t\t--max-concurrency $c\ndone\n")))
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "for c in {1..99999999}; do CLIENT; done",
                "f() { f; CLIENT; }; f",
                "for ((c = 0; c >= 0; c++)); do CLIENT; done",
                "for c in 1; do CLIENT"
            })
    void aScriptWithNoEndIsRefused(String line) throws IOException {
        assertRefused(script(SERVER + line.replace("CLIENT", CLIENT))).hasMessageContaining("line 2");
    }

    @Test
    void aVariableThatEnvTakesAwayDoesNotReachTheServerEvenFromEnvFlag() throws IOException {
        assertThat(each(Plans.points(CASES.resolve("aiter-on-and-off.sh")), "server.env.VLLM_ROCM_USE_AITER"))
                .isEqualTo("1 null");
        assertThat(each(
                        Plans.points(CASES.resolve("aiter-on-and-off.sh"), given("VLLM_ROCM_USE_AITER=1")),
                        "server.env.VLLM_ROCM_USE_AITER"))
                .isEqualTo("1 null");
    }

    @Test
    void aCaseTakesTheArmWhoseBracketsMatch() throws IOException {
        List<?> points = Plans.points(CASES.resolve("pick-by-gpu.sh"));

        assertThat(each(points, "server.gpus") + " " + each(points, "server.env.VLLM_ROCM_USE_AITER"))
                .isEqualTo("8 1");
    }

    @Test
    void aHereDocumentBecomesTensorRtLlmsOptions() throws IOException {
        List<?> points = Plans.points(CASES.resolve("trtllm-options-file.sh"));

        assertThat(points)
                .map(point -> String.valueOf(((Map<?, ?>) Json.at(point, "server", "files")).values()))
                .containsExactly("[stream_interval: 1\n]", "[stream_interval: 10\n]");
        assertThat(each(points, "workload.inputTokens.max") + " " + each(points, "workload.warmups"))
                .isEqualTo("64 64 1 1");
    }

    @Test
    void anOptionsFileIsBuiltUpAsTheScriptAddsToIt() throws IOException {
        Path file = script("""
OPTIONS=$(mktemp)
cat > $OPTIONS << EOF
kv_cache_config:
    dtype: fp8
EOF
if [[ "$DP" == true ]]; then
    cat << EOF >> $OPTIONS
enable_attention_dp: $DP
EOF
fi
mpirun -n 1 --oversubscribe --allow-run-as-root trtllm-serve m --extra_llm_api_options=$OPTIONS > log 2>&1 &
python -m tensorrt_llm.serve.scripts.benchmark_serving --model m --dataset-name random --random-ids --tokenize-on-client \\
--non-streaming --no-test-input --random-input-len 15 --random-range-ratio 0.1
""");
        List<?> points = Plans.points(file, given("DP=true"));

        assertThat(each(points, "server.files")).contains("dtype: fp8", "enable_attention_dp: true");
        assertThat(each(Plans.points(file), "server.files")).doesNotContain("enable_attention_dp");
        assertThat(each(points, "workload.inputTokens.max") + " " + each(points, "workload.warmups"))
                .isEqualTo("16 0");
        assertThat(each(points, "workload.dataset")).endsWith("as token ids");
    }

    @Test
    void aSourcedFileBesideTheScriptIsRead() throws IOException {
        Files.writeString(folder.resolve("rocm.env"), "export VLLM_ROCM_USE_AITER=1\nTP=4\n");
        List<?> points =
                Plans.points(script("source ./rocm.env\nsource .venv/bin/activate\nvllm serve m -tp $TP\n" + CLIENT));

        assertThat(each(points, "server.gpus") + " " + each(points, "server.env.VLLM_ROCM_USE_AITER"))
                .isEqualTo("4 1");
    }

    @Test
    void aPathAfterCdIsRelativeToThatFolder() throws IOException {
        assertThat(each(
                        Plans.points(
                                script("cd /opt/models\nvllm serve ./m --chat-template t.jinja --served-model-name m\n"
                                        + CLIENT)),
                        "server.command"))
                .contains("serve, /opt/models/m, --chat-template, /opt/models/t.jinja, --served-model-name, m,");
    }

    @Test
    void aSearchPathKeepsWhatTheScriptAddsToIt() throws IOException {
        assertThat(each(
                        Plans.points(script("export PYTHONPATH=/src/vllm:$PYTHONPATH\n" + SERVER + CLIENT)),
                        "server.env.PYTHONPATH"))
                .startsWith("/src/vllm:");
    }

    @Test
    void clientsThatRunAtOnceAreWarnedOf() throws IOException {
        assertThat(warnings(SERVER + CLIENT + " &\n" + CLIENT + " --seed 1 &\nwait"))
                .anyMatch(message -> message.matches(".*line 3.*line 2.*"));
        assertThat(warnings(SERVER + CLIENT + " &\nwait\n" + CLIENT + " --seed 1"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--api-key-command", "--api_key_command"})
    void aCommandForTheKeyIsRefusedAndNotRun(String flag) throws IOException {
        try (ScriptedServer server = ScriptedServer.completions(call -> call.write(ScriptedServer.GOOD_STREAM))) {
            Path file = script(
                    CLIENT + " --base-url " + server.url() + " " + flag + " 'touch " + folder.resolve("ran") + "'");

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Recipe.load(file).run())
                    .withMessageContainingAll("line 1", "a script is never run");
        }
        assertThat(folder.resolve("ran")).doesNotExist();
    }

    @Test
    void anOptionsFileIsTheSameFileByItsAbsolutePath() throws IOException {
        Path file = script(
                "for b in 4 8; do echo \"max_batch_size: $b\" > o.yml\ntrtllm-serve m --extra_llm_api_options $(pwd)/o.yml &\n"
                        + CLIENT + "; done");

        assertThat(each(Plans.points(file), "server.files")).contains("max_batch_size: 4", "max_batch_size: 8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"$ ", "(venv) $ ", "root@node1:/workspace# ", "[me@node1 ~]$ "})
    void aPastedSessionLosesOnlyItsPrompts(String prompt) throws IOException {
        assertThat(each(
                        Plans.points(script(prompt
                                + "vllm serve m \\\n>   --tensor-parallel-size 2\nsource code is at the usual place\n"
                                + prompt + CLIENT)),
                        "server.gpus"))
                .isEqualTo("2");
    }

    @Test
    void pointsThatDifferOnlyInWhatIsNeverRunAreWarnedOf() throws IOException {
        assertThat(warnings("for aiter in 0 1; do X=$aiter ./absent.sh &\n" + CLIENT + "; done"))
                .anyMatch(message -> message.contains("s[aiter=0] and s[aiter=1]"));
        assertThat(Plans.of(script("for run in 0 1; do " + CLIENT + "; done")).findings())
                .noneMatch(Finding::isWarning);
    }

    @Test
    void aGivenVariableMayNotReplaceWhatTheScriptCompares() throws IOException {
        assertRefused(script("for a in 0 1; do X=$a vllm serve m &\n" + CLIENT + "; done"), given("X=1"))
                .hasMessageContaining("--env X would make them the same");
    }

    @Test
    void aSecretInALoopsValueIsNoPartOfAName() throws IOException {
        Path file = script("for set in 'DB_PASS=planted1 X=0' 'DB_PASS=planted1 X=1'; do env $set vllm serve m &\n"
                + CLIENT + "; done");

        assertThat(Plans.text(file)).contains("DB_PASS=<redacted> X=1]").doesNotContain("planted1");
    }
}
