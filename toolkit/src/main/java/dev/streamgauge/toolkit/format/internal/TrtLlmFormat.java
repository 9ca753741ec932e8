package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.cuda.TensorRtLlm;
import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.result.Finding;
import dev.streamgauge.toolkit.internal.ShellLine;
import dev.streamgauge.toolkit.internal.Spelling;
import dev.streamgauge.toolkit.plan.internal.RangeRatio;
import dev.streamgauge.toolkit.yaml.internal.Value;
import dev.streamgauge.toolkit.yaml.internal.Yaml;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.RandomDataset;
import dev.streamgauge.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads TensorRT-LLM's perf YAML into a {@link RecipeDraft}. The file lists servers, each with its engine options and
 * its clients. Each client becomes a point with the workload that TensorRT-LLM's harness would send, and model names
 * are resolved to local paths or names on the Hub.
 */
final class TrtLlmFormat {
    /** TensorRT-LLM's harness reads these keys itself, and passes every other key to the engine. */
    private static final Set<String> HARNESS_KEYS = Set.of(("name model_name backend gpus gpus_per_node match_mode"
                    + " server_env_var extra_llm_api_config_path client_configs mode concurrency disagg_run_type")
            .split(" ", -1));

    private static final Map<String, KnownModel> MODELS = Map.of(
            "gpt_oss_120b_fp4", new KnownModel("gpt_oss/gpt-oss-120b", "openai/gpt-oss-120b"),
            "deepseek_r1_0528_fp8", new KnownModel("DeepSeek-R1/DeepSeek-R1-0528", "deepseek-ai/DeepSeek-R1-0528"),
            "deepseek_r1_0528_fp4_v2",
                    new KnownModel("DeepSeek-R1/DeepSeek-R1-0528-FP4-v2", "nvidia/DeepSeek-R1-0528-FP4-v2"));

    private final RecipeDraft draft;
    private final Optional<Path> root;

    private record KnownModel(String underRoot, String onHub) {}

    TrtLlmFormat(RecipeDraft draft) {
        this.draft = draft;
        this.root = Optional.ofNullable(draft.options.modelsRoot())
                .or(() -> Optional.ofNullable(System.getenv("LLM_MODELS_ROOT"))
                        .filter(path -> !path.isBlank())
                        .map(Path::of));
    }

    void read(Value file) {
        List<Value> unread = file.otherKeys("server_configs metadata hardware");
        for (Value entry : file.get("server_configs").nonEmptyList()) {
            String model = entry.find("model_name")
                    .or(() -> file.find("metadata").flatMap(metadata -> metadata.find("model_name")))
                    .orElseGet(() -> entry.get("model_name"))
                    .text();
            DraftServer server = new DraftServer(Specs.of(entry.locating(() -> server(entry, model))));
            for (Value client : entry.get("client_configs").nonEmptyList()) {
                List<Value> unreadOfClient = client.otherKeys(
                        "name concurrency iterations isl osl random_range_ratio backend streaming use_chat_template dataset_file trust_remote_code");
                DraftPoint point = new DraftPoint(
                        entry.get("name").text() + "-" + client.get("name").text(), client.place());
                point.server = server;
                point.warnOfUnread(Copies.joined(unread, unreadOfClient));
                point.metadata.put("model", model);
                point.workload = client.locating(() -> workload(client, point));
                if (draft.renamed(model).isEmpty() && !MODELS.containsKey(model)) {
                    point.findings.add(Finding.note(
                            Finding.Kind.SETUP,
                            "The model name " + model + " is not one that we know, so it is passed as it is; --model "
                                    + model + "=PATH resolves it."));
                }
                draft.add(point);
            }
        }
    }

    private TensorRtLlm server(Value entry, String modelName) {
        TensorRtLlm server = TensorRtLlm.serve(resolve(modelName))
                .args("--backend", entry.text("backend").orElse("pytorch"));
        Map<String, Value> options = new LinkedHashMap<>(entry.find("extra_llm_api_config_path")
                .map(TrtLlmFormat::baseOptions)
                .orElse(Map.of()));
        options.putAll(entry.map());
        Optional<Value> speculation =
                Optional.ofNullable(options.get("speculative_config")).filter(Value::isMap);
        if (speculation.isPresent()) {
            // The accepted length is read from the server's metrics page. The file's own keys, set below, can turn the
            // page off again.
            server = server.metrics();
            draft.gatesAcceptance = true;
        }
        for (Map.Entry<String, Value> option : options.entrySet()) {
            String key = option.getKey();
            Value value = option.getValue();
            if (HARNESS_KEYS.contains(key)) {
                continue;
            }
            // The engine would refuse a misspelt harness key too, but only after it had begun to start.
            for (String own : HARNESS_KEYS) {
                if (own.length() > 5 && Spelling.distance(key, own) <= 1) {
                    throw value.error("is not known; did you mean " + own + "?");
                }
            }
            if (key.contains(".")) {
                throw value.error("has a dot, which the engine does not read as nesting; indent it instead");
            }
            boolean isSize = key.matches("(tensor|pipeline|context)_parallel_size|max_seq_len") && !value.isNull();
            server = server.option(key, isSize ? Integer.valueOf(value.whole(1)) : value.plain());
        }
        Optional<String> draftModel =
                speculation.flatMap(config -> config.find("speculative_model")).map(Value::text);
        if (draftModel.isPresent()) {
            server = server.option(
                    "speculative_config.speculative_model",
                    draft.renamed(draftModel.get()).orElseGet(() -> underRoot(draftModel.get())));
        }
        List<String> pairs = entry.text("server_env_var").map(ShellLine::split).orElse(List.of());
        for (Map.Entry<String, String> variable :
                SettingValues.pairs("server_env_var", pairs).entrySet()) {
            server = server.env(variable.getKey(), variable.getValue());
        }
        return entry.find("gpus").isPresent() ? server.gpus(entry.get("gpus").whole(1)) : server;
    }

    private static Map<String, Value> baseOptions(Value path) {
        try {
            RecipeFile file = RecipeFile.load(Path.of(path.text()));
            return Yaml.parse(file.path, file.text).map();
        } catch (IOException e) {
            throw path.error("cannot be used. " + Text.reason(e));
        }
    }

    private String resolve(String name) {
        KnownModel known = MODELS.get(name);
        return draft.renamed(name).orElseGet(() -> {
            if (known != null) {
                return root.isPresent() ? underRoot(known.underRoot()) : known.onHub();
            }
            return Files.exists(Path.of(underRoot(name))) ? underRoot(name) : name;
        });
    }

    private String underRoot(String path) {
        return root.map(folder -> folder.resolve(path).toString()).orElse(path);
    }

    private Workload workload(Value client, DraftPoint point) {
        int concurrency = client.whole("concurrency", 1, 1);
        boolean chat = client.flag("use_chat_template", false)
                || client.choice("backend", "openai", "openai-chat").equals("openai-chat");
        Optional<String> named = client.text("dataset_file").filter(path -> !path.equals("<dataset_file>"));
        Optional<Path> file = named.stream()
                .flatMap(path -> Stream.of(underRoot(path), path))
                .map(Path::of)
                .filter(Files::isRegularFile)
                .findFirst();
        if (named.isPresent() && file.isEmpty()) {
            point.findings.add(Finding.warning(
                    Finding.Kind.DATASET,
                    "The dataset_file " + named.get()
                            + " was not found, so prompts are random, as in TensorRT-LLM's harness."));
        }
        String ratio = client.find("random_range_ratio")
                .map(value -> Text.plain(value.number()))
                .orElse(null);
        RandomDataset random =
                RangeRatio.TRTLLM.dataset(client.whole("isl", 1, 1024), client.whole("osl", 1, 1024), ratio);
        Dataset dataset = random;
        if (file.isPresent()) {
            dataset = Dataset.jsonl(file.get());
        } else if (!chat) {
            dataset = random.asTokenIds();
        }
        Workload workload = Workload.of(dataset)
                .requests((int) Math.min(Integer.MAX_VALUE, (long) concurrency * client.whole("iterations", 1, 1)))
                .maxConcurrency(concurrency)
                .streaming(client.flag("streaming", true))
                .ignoreEos()
                .temperature(0);
        return chat ? workload.chat() : workload.extraBody("repetition_penalty", 1.0);
    }
}
