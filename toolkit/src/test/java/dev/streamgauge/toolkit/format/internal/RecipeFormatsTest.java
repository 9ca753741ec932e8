package dev.streamgauge.toolkit.format.internal;

import static dev.streamgauge.toolkit.format.internal.RecipeOptions.NONE;
import static dev.streamgauge.toolkit.recipe.Plans.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.streamgauge.internal.Json;
import dev.streamgauge.toolkit.ResultFixtures;
import dev.streamgauge.toolkit.recipe.Plans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each format plans. Nothing is started. */
class RecipeFormatsTest {
    private static final String TRT = """
            server_configs:
            - name: big
              model_name: gpt_oss_120b_fp4
              gpus: 2
              match_mode: scenario
              server_env_var: "A=1 B=two"
              tensor_parallel_size: 2
              max_seq_len: 300
              trust_remote_code: yes
              kv_cache_config: {dtype: "no", fraction: 0.85, rate: 1e-5, sizes: [1, 1_000]}
              speculative_config: {speculative_model: draft/small}
              client_configs:
              - {name: c4, concurrency: 4, iterations: 10, isl: 100, osl: 50, random_range_ratio: 0.125}
              - {name: c1, isl: 10, osl: 5, use_chat_template: true}
            """;

    private static final String INFERENCEX = """
            fast:
              image: some/image:v1
              model: org/model
              runner: mi300x
              framework: %s
              multinode: false
              seq-len-configs:
              - isl: 1024
                osl: 100
                search-space:
                - { tp: 4, conc-start: 4, conc-end: 48 }
                - { tp: 8, ep: 8, dp-attn: true, spec-decoding: mtp, conc-list: [2] }
                - { tp: 8, spec-decoding: draft_model, conc-list: [2] }
            far:
              framework: sglang-disagg
              multinode: true
            """;

    private static final String JOBS = """
            defaults:
              rocprofv3: {kernel: [--kernel-trace], all-kernel: [--sys-trace]}
              benchmark: [baseline, sdk-buffer-overhead]
              group: [llm]
            jobs:
            - {name: one, command: [work, --n=1], launcher: [numactl, -N0], environment: {A: 1}}
            - {name: two, group: [other], command: [rest], benchmark: [tool-runtime-overhead], rocprofv3: [[--hip-trace], [--hsa-trace]]}
            """;

    @TempDir
    Path folder;

    private Path recipe(String text) throws IOException {
        return Files.writeString(folder.resolve("my recipe"), text);
    }

    private String dryRun(String text) throws IOException {
        return Plans.text(recipe(text));
    }

    private List<?> points(String text) throws IOException {
        return points(text, NONE);
    }

    private List<?> points(String text, RecipeOptions options) throws IOException {
        return Plans.points(recipe(text), options);
    }

    private static RecipeOptions only(String regex) {
        return NONE.withOnly(List.of(regex));
    }

    private static RecipeOptions keeping(
            List<String> names, List<String> groups, List<String> flagSets, List<String> modes) {
        return NONE.withJobFilters(new RecipeOptions.JobFilters(names, groups, flagSets, modes));
    }

    @SuppressWarnings("unchecked")
    private static String command(Object point) {
        return String.join(" ", (List<String>) Json.at(point, "server", "command"));
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> map(Object point, Object... path) {
        return (Map<String, Object>) Json.at(point, path);
    }

    @Test
    void trtLlmKeysReachTheEngineAsPyYamlReadsThem() throws IOException {
        List<?> points = points(TRT, NONE.withModelsRoot(Path.of("/models")));

        assertThat(points).extracting(point -> Json.at(point, "name")).containsExactly("big-c4", "big-c1");
        assertThat(command(points.get(0))).startsWith("trtllm-serve /models/gpt_oss/gpt-oss-120b --backend pytorch");
        assertThat(map(points.get(0), "server", "env")).contains(entry("A", "1"), entry("B", "two"));
        assertThat(map(points.get(0), "server", "files").values()).containsExactly("""
                return_perf_metrics: true
                enable_iter_perf_stats: true
                tensor_parallel_size: 2
                max_seq_len: 300
                trust_remote_code: true
                kv_cache_config:
                  dtype: "no"
                  fraction: 0.85
                  rate: "1e-5"
                  sizes:
                  - 1
                  - 1000
                speculative_config:
                  speculative_model: /models/draft/small
                """);
        assertThat(map(points.get(0), "workload"))
                .contains(
                        entry("requests", 40),
                        entry("maxConcurrency", 4),
                        entry("inputTokens", Map.of("min", 87, "max", 112)));
        assertThat(map(points.get(0), "workload", "body"))
                .contains(entry("temperature", 0.0), entry("ignore_eos", true));
        assertThat((String) Json.at(points.get(0), "workload", "dataset")).endsWith("as token ids");
        assertThat(Json.at(points.get(1), "workload", "route")).isEqualTo("chat");
        assertThat(command(points(TRT, NONE.withModels(List.of("gpt_oss_120b_fp4=/x")))
                        .get(0)))
                .startsWith("trtllm-serve /x ");
        assertThat(dryRun(TRT)).contains("2 points, 41 requests measured, 1 server start");
    }

    @Test
    void inferenceXDoublesConcurrencyAndHasItsOwnRatio() throws IOException {
        List<?> points = points(
                INFERENCEX.formatted("vllm"),
                NONE.withServerArgs(List.of("--block_size 64")).withVariables(List.of("VLLM_ROCM_USE_AITER=1")));

        assertThat(points)
                .extracting(point -> Json.at(point, "workload", "maxConcurrency"))
                .containsExactly(4, 8, 16, 32, 48, 2);
        assertThat(map(points.get(0), "workload"))
                .contains(
                        entry("requests", 40),
                        entry("warmups", 8),
                        entry("inputTokens", Map.of("min", 819, "max", 1024)));
        assertThat(command(points.get(0)))
                .startsWith("docker run")
                .contains(
                        "/dev/kfd",
                        "some/image:v1 serve org/model --max-model-len 1380 --tensor-parallel-size 4 --block_size 64");
        assertThat(Json.at(points.get(0), "findings")).isEqualTo(List.of());
        assertThat(command(points.get(5)))
                .contains(
                        "--tensor-parallel-size 1 --data-parallel-size 8 --enable-expert-parallel --speculative-config");
        assertThat(Json.at(points.get(5), "server", "gpus")).isEqualTo(8);
    }

    @Test
    void inferenceXSaysWhatItCannotRunOrKnow() throws IOException {
        String later = INFERENCEX
                .formatted("sglang")
                .replace("  seq-len-configs:", "  scenarios:\n   agentic-coding: [x]\n   fixed-seq-len:")
                .replaceAll("(?m)^  (- isl|  osl|  search|  - \\{)", "   $1");

        assertThat(Plans.text(recipe(later), NONE.withPlace("path")))
                .contains(
                        "python3 -m sglang.launch_server",
                        "--enable-dp-attention --ep-size 8 --max-running-requests 8 --speculative-algorithm",
                        "Nothing sets AITER",
                        "not in this file",
                        "Skipped far: it needs several nodes",
                        "does not name the draft model",
                        "fast[agentic-coding]")
                .doesNotContain("docker");
        assertThat(points(INFERENCEX.formatted("trt").replace("mi300x", "b200-trt"), only("mtp")))
                .singleElement()
                .asString()
                .contains("--gpus", "enable_attention_dp: true", "decoding_type: MTP");
    }

    @Test
    void aShellNoteIsReadAsAShellWouldAndTheRestIsListed() throws IOException {
        String note = """
                #!/bin/bash
                Don't forget: it's the "second node.
                export HF_TOKEN=hf_planted123 KEPT='a b'
                MODEL=/models/m
                LOCAL=1
                $ HIP_VISIBLE_DEVICES=3 \\
                  vllm serve "$MODEL" --port 9000 \\\s
                    --compilation-config='{"a": ["b c"]}' --x a\\ b &   # in the background
                sleep 60
                vllm bench serve --port 9000 --model $MODEL --num_prompts 7 --request-rate "inf" --save-result
                python3 -m sglang.launch_server --model-path ${MODEL} --port 9000 --tp 2
                vllm bench serve --port 9000 --num-prompts 7
                llama-server -m unused.gguf
                ====== pasted (output) | here
                """;
        List<?> points = points(note);

        assertThat(points)
                .extracting(point -> Json.at(point, "name"))
                .containsExactly("my recipe[server=1]", "my recipe[server=2]");
        assertThat(Json.at(points.get(0), "server", "command"))
                .isEqualTo(List.of(
                        "vllm",
                        "serve",
                        "/models/m",
                        "--compilation-config={\"a\": [\"b c\"]}",
                        "--x",
                        "a b",
                        "--host",
                        "127.0.0.1",
                        "--port",
                        "9000"));
        assertThat(map(points.get(0), "server", "env"))
                .contains(entry("KEPT", "a b"), entry("HIP_VISIBLE_DEVICES", "3"), entry("HF_TOKEN", "<redacted>"))
                .doesNotContainKeys("LOCAL", "MODEL");
        assertThat(map(points.get(1), "server", "env")).containsKey("KEPT").doesNotContainKey("HIP_VISIBLE_DEVICES");
        assertThat(map(points.get(0), "workload", "body")).doesNotContainKey("temperature");
        assertThat(map(points(note, NONE.withDevices(List.of(5, 6))).get(0), "server", "env"))
                .containsEntry("HIP_VISIBLE_DEVICES", "5,6");
        assertThat(dryRun(note))
                .contains(
                        "Ignored line 2: Don't",
                        "Ignored line 9: sleep ...",
                        "Ignored lines 13 to 14: a server that no")
                .doesNotContain("hf_planted123");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "vllm serve $(touch ran)",
                "vllm serve `touch ran`",
                "vllm serve m --x $ELSEWHERE",
                "X=$(touch ran) vllm serve m --x 1",
                "export X=$INHERITED_BY_TESTS:y; vllm serve m",
                "for n in 1 2; do",
                "vllm serve m --x 'open",
                "vllm serve --port 1",
                "cat > x.sh <<EOF",
                "fi",
                "vllm bench serve --num-promts 5"
            })
    void whatWouldNeedAShellIsRefusedWithItsLine(String line) throws IOException {
        assertRefused(recipe("# notes\n" + line + "\nvllm bench serve --num-prompts 5\n"))
                .hasMessageContaining("my recipe, line 2: ");
        assertThat(Path.of("ran")).doesNotExist();
    }

    @Test
    void aVariableThatWouldBeLostIsRefused() throws IOException {
        String client = "\nvllm bench serve\n";

        assertRefused(recipe("A=1 \\\n# B=0 \\\nC=1 \\\nvllm serve m" + client))
                .hasMessageContainingAll("line 2: this comment ends the command");
        assertRefused(recipe("N=$(nproc)\nexport N\nvllm serve m" + client))
                .hasMessageContainingAll("line 3: the value of N cannot be known", "(line 1)", "--env N=VALUE");
    }

    @Test
    void anIgnoredLineIsListedWithoutItsPassword() throws IOException {
        assertThat(dryRun("docker login -p planted # or vllm serve m --x\nvllm serve m\nvllm bench serve\n"))
                .contains("Ignored line 1: docker ...")
                .doesNotContain("planted");
    }

    @Test
    void aClientsOtherHostIsNamed() throws IOException {
        assertThat(dryRun("vllm serve m\nvllm bench serve --host elsewhere"))
                .contains("calls elsewhere, which is taken for this machine");
    }

    @Test
    void aCommentAmongArgumentsHidesNoFlag() throws IOException {
        String own =
                "workloads: {w: {num-prompts: 1}}\nservers:\n  a:\n    engine: vllm\n    model: m\n    args: %s\n      --a 1 # small\n      --tensor-parallel-size 8\n";

        assertThat(dryRun(own.formatted("|"))).contains("Server on 8 GPUs");
        assertRefused(recipe(own.formatted(">"))).hasMessageContainingAll("the # would hide the flags after it");
    }

    @Test
    void aNumberAsAKeyReachesTheEngine() throws IOException {
        assertThat(dryRun(TRT.replace("sizes: [1, 1_000]", "schedule: {1: 4}"))).contains("    1: 4");
    }

    @Test
    void aClientOnAnotherPortIsAMistake() throws IOException {
        assertRefused(recipe("vllm serve m --port 1234\nvllm bench serve\n"))
                .hasMessageContainingAll("line 2", "port 8000", "listens on 1234");
    }

    @Test
    void aClientWithNoServerMeasuresWhatIsRunning() throws IOException {
        assertThat(dryRun("vllm bench serve --port 1234\n"))
                .contains("http://127.0.0.1:1234, which is already running", "0 server starts");
    }

    @Test
    void aVariableMultipliesOnlyThePairsThatUseIt() throws IOException {
        List<?> points = points("""
                matrix: {rate: [0.5, 2], gemm: [on, off]}
                servers:
                  a: {engine: vllm, model: m, args: [--gemm, "${gemm}", --config-json, {k: "$${kept}"}]}
                  b: {url: "http://user:planted@127.0.0.1:1"}
                workloads:
                  paced: {request-rate: "${rate}", num-prompts: "${rate * 10}", extra-body: {top_k: 3}}
                  burst: {num-prompts: 3, ignore-eos: true}
                """);

        assertThat(points).hasSize(9).asString().doesNotContain("planted");
        assertThat(Json.at(points.get(0), "name")).isEqualTo("my recipe[server=a, workload=paced, rate=0.5, gemm=on]");
        assertThat(command(points.get(0))).contains("--gemm on --config-json {\"k\":\"${kept}\"}");
        assertThat(points)
                .extracting(point -> Json.at(point, "workload", "requests"))
                .containsExactly(5, 20, 3, 5, 20, 3, 5, 20, 3);
        assertThat(points).extracting(point -> Json.at(point, "forks")).containsExactly(3, 3, 3, 3, 3, 3, 1, 1, 1);
    }

    @Test
    void errorsGiveTheLineTheKeyAndTheNearestSpelling() throws IOException {
        String own =
                "servers:\n  a: {engine: vllm, model: m, args: --max-model-len 2K}\nworkloads:\n  w:\n    num-prompts: 5\n";
        Map<String, String> messages = new LinkedHashMap<>();
        messages.put(
                TRT.replace("concurrency: 4", "concurency: 4"),
                "line 13: concurency is not known here; did you mean concurrency?");
        messages.put(
                TRT.replace("client_configs", "client_config"),
                "line 12: client_config is not known; did you mean client_configs?");
        messages.put(
                TRT.replace("server_configs", "server_config"),
                "line 1: server_config is not a key of any recipe; did you mean server_configs?");
        messages.put(TRT.replace("isl: 100", "isl: lots"), "line 13: isl is \"lots\"; expected a whole number from 1");
        messages.put(
                TRT.replace("isl: 100", "isl: 250"),
                "line 13: big-c4: its longest request needs a context of 337 tokens");
        messages.put(TRT.replace("name: c1", "name: c4"), "line 14: a second point is called big-c4");
        messages.put(
                INFERENCEX.formatted("vllm").replace("conc-end", "conc_end"),
                "line 11: conc_end is not known here; did you mean conc-end?");
        messages.put(own.replace("vllm", "vlm"), "line 2: engine is \"vlm\"; did you mean vllm?");
        messages.put(
                own.replace("num-prompts", "numPrompts"),
                "line 5: numPrompts is not known here; did you mean num-prompts?");
        messages.put(own.replace(": 5", ": ${n}"), "line 5: num-prompts uses ${n}, which is not in the matrix");
        messages.put(
                own + "    random-output-len: 1025\n",
                "needs a context of 2049 tokens (1024 in, 1025 out), and the server's is 2048");
        messages.put(
                own + "accuracy: {task: gsm8k, few-shot: 5, max-output-tokens: 2048}",
                "gsm8k needs a context of about 3248 tokens");
        messages.put(
                own + "slo: {outputThruput: 5}",
                "line 6: outputThruput: the metric is \"outputThruput\"; did you mean outputThroughput?");
        messages.put(own + "    max-concurrency: 0", "line 6: max-concurrency is 0");
        messages.put(own + "servers: {}", "line 6: the key servers is given twice");
        messages.put(own + "name: [unclosed", "this is not valid YAML");
        messages.put(own + "name: !!javax.script.ScriptEngineManager []", "line 6: the tag");
        messages.put(own + "name: " + "[".repeat(5000), "nested more than 50 deep");
        messages.put(
                "a0: &a0 [x, x]\n"
                        + IntStream.range(1, 40)
                                .mapToObj(i -> "a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1))
                                .collect(Collectors.joining()),
                "the aliases pass a limit");
        messages.put("#".repeat(5 << 20), "which is the limit");
        messages.put("a: [&a " + "x".repeat(10_000) + ", *a".repeat(1_000) + "]", "8,388,608 characters");
        messages.put("just words", "this is not a recipe");
        for (Map.Entry<String, String> expected : messages.entrySet()) {
            assertRefused(recipe(expected.getKey())).hasMessageContainingAll("my recipe", expected.getValue());
        }
    }

    @Test
    void aJobsKeyReplacesTheDefault() throws IOException {
        assertThat(points(JOBS))
                .extracting(RecipeFormatsTest::command)
                .containsExactly(
                        "numactl -N0 work --n=1",
                        "numactl -N0 rocprofv3 --benchmark-mode sdk-buffer-overhead --kernel-trace -- work --n=1",
                        "numactl -N0 rocprofv3 --benchmark-mode sdk-buffer-overhead --sys-trace -- work --n=1",
                        "rocprofv3 --benchmark-mode tool-runtime-overhead --hip-trace -- rest",
                        "rocprofv3 --benchmark-mode tool-runtime-overhead --hsa-trace -- rest");
    }

    @Test
    void jobFiltersMatchAtTheStart() throws IOException {
        assertThat(points(JOBS, keeping(List.of(), List.of("ll"), List.of("kernel"), List.of())))
                .hasSize(2);
        assertThat(points(JOBS, keeping(List.of("tw"), List.of(), List.of(), List.of())))
                .hasSize(2);
        assertThat(points(JOBS, keeping(List.of(), List.of(), List.of(), List.of("baseline"))))
                .hasSize(1);
        assertRefused(recipe(JOBS), keeping(List.of(), List.of(), List.of("full"), List.of()))
                .hasMessageContaining("labels are [kernel, all-kernel, 1, 2]");
        assertRefused(recipe(JOBS), keeping(List.of("wo"), List.of(), List.of(), List.of()));
    }

    @Test
    void aProfilerFlagThatWouldSaveEveryVariableIsRefused() throws IOException {
        assertRefused(recipe(JOBS.replace("--hip-trace", "--output-config")))
                .hasMessageContainingAll("line 7", "every variable");
    }

    @Test
    void ourOwnRecipesPlan() throws IOException {
        assertThat(Plans.text(Path.of("../examples/recipes/aiter-ab.yaml")))
                .contains("TRITON_GEMM=0", "TRITON_GEMM=1", "2 points", "6 server starts");
        assertThat(Plans.text(Path.of("../examples/recipes/engine-race.yaml")))
                .contains(
                        "--exclude-newer 2026-03-10T23:59:59Z vllm==0.17.0",
                        "12 points, 27,040 requests measured, 2 server starts");
        assertThat(command(Plans.points(Path.of("../examples/recipes/frontier.yaml"), only("tp=8"))
                        .get(0)))
                .contains(
                        "vllm/vllm-openai-rocm:v0.17.0 serve openai/gpt-oss-120b --attention-backend ROCM_AITER_UNIFIED_ATTN -cc.pass_config.fuse_rope_kvcache=True"
                                + " -cc.use_inductor_graph_partition=True --tensor-parallel-size=8 --gpu-memory-utilization 0.95 --max-model-len 2248 --block-size=64 --no-enable-prefix-caching");
    }

    @Test
    void realRecipesPlan() throws IOException {
        assertThat(Plans.text(ResultFixtures.real("recipes/trtllm-perf.yaml"))).contains("54 points, 23,440 requests");
        assertThat(Plans.points(
                        ResultFixtures.real("samples/inferencex-amd-master-2026-04-20.yaml"),
                        only("gptoss-fp4-mi300x-vllm")))
                .hasSize(38);
        assertThat(Plans.points(ResultFixtures.real("samples/inferencex-amd-master-2026-08-22.yaml")))
                .hasSize(160);
        assertThat(Plans.points(ResultFixtures.real("recipes/aiter-notes.txt"))).hasSize(1);
        assertThat(Plans.points(ResultFixtures.real("recipes/rocprof-jobs.yaml")))
                .hasSize(3);
    }

    @Test
    void aMasterFileWithNewKeysPlansWhatItCanAndListsTheRest() throws IOException {
        Path file = Path.of("src/test/resources/cases/master-with-new-keys.yaml");

        assertThat(Plans.points(file)).hasSize(3);
        assertThat(Plans.text(file))
                .contains("The key srt-recipe (", "small-agents[agentic-coding]", "small-clips[video-generation]")
                .doesNotContain("cpu-power");
    }

    @Test
    void aDryRunSaysThatARecipesKeyCommandWouldRun() throws IOException {
        assertThat(
                        dryRun(
                                "servers: {a: {url: 'http://127.0.0.1:9', api-key-command: echo planted}}\nworkloads: {w: {num-prompts: 1}}"))
                .contains("api-key-command to sh")
                .doesNotContain("planted");
    }
}
