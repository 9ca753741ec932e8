package dev.streamgauge.toolkit.accuracy.internal;

import static dev.streamgauge.internal.plan.ServerSettings.GPU_COUNT;
import static dev.streamgauge.internal.plan.ServerSettings.VERSION;
import static dev.streamgauge.internal.plan.WorkloadSettings.API;

import dev.streamgauge.internal.Copies;
import dev.streamgauge.internal.Folders;
import dev.streamgauge.internal.Specs;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.Preflight;
import dev.streamgauge.internal.deploy.Command;
import dev.streamgauge.internal.deploy.CommandPlanner;
import dev.streamgauge.internal.deploy.InstallLocation;
import dev.streamgauge.internal.deploy.LaunchRecord;
import dev.streamgauge.internal.deploy.LaunchSpec;
import dev.streamgauge.internal.deploy.ToolRun;
import dev.streamgauge.internal.engine.Arguments;
import dev.streamgauge.internal.measure.Summaries;
import dev.streamgauge.internal.plan.RunPlan;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.setting.Settings;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.load.Endpoint;
import dev.streamgauge.result.Finding;
import dev.streamgauge.result.Summary;
import dev.streamgauge.server.LaunchException;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.toolkit.imported.internal.JsonResults;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs lm_eval once for {@code LmEval}, either against a server or with lm_eval loading the model itself. It first asks
 * the server for its model and checks the context length, or else translates vLLM's launch flags into lm_eval's model
 * arguments. It then builds the command, runs it and reads the scores into a {@link Summary}.
 */
public final class EvalRun {

    /** Matches the flags of vLLM's server that are also arguments of its Python library and have plain values. */
    private static final Pattern CARRIED_OVER =
            Pattern.compile("--(?:(?:tensor|pipeline|data)-parallel-size|max-model-len|max-num-(?:seqs|batched-tokens)"
                    + "|gpu-memory-utilization|dtype|kv-cache-dtype|quantization|block-size|attention-backend|revision|tokenizer|seed"
                    + "|trust-remote-code|enforce-eager|enable-expert-parallel|(?:no-)?enable-prefix-caching)");

    private static final Map<String, String> LONG_FLAGS =
            Map.of("-tp", "--tensor-parallel-size", "-pp", "--pipeline-parallel-size", "-dp", "--data-parallel-size");

    private final EvalSpec spec;
    private final Map<String, String> modelArgs = new LinkedHashMap<>();
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private final List<Finding> findings = new ArrayList<>();

    public EvalRun(EvalSpec spec) {
        this.spec = spec;
    }

    public Summary against(Endpoint endpoint) {
        EndpointSpec target = Specs.of(endpoint);
        Map<?, ?> listed;
        try {
            listed = Preflight.listedModel(target);
        } catch (IOException e) {
            throw new LaunchException(
                    "The server at " + endpoint + " does not answer, so it cannot be evaluated: " + Text.reason(e), e);
        }
        if (listed.get("max_model_len") instanceof Integer context) {
            spec.requireFit(OptionalInt.of(context));
            modelArgs.put("max_length", context.toString());
        }
        Optional<String> name = endpoint.model().or(() -> Optional.ofNullable((String) listed.get("id")));
        if (name.isEmpty()) {
            throw new IllegalArgumentException(endpoint + " lists no model; name one on the endpoint");
        }
        modelArgs.put("model", name.get());
        String route = (spec.chatTemplate() ? Protocols.CHAT : Protocols.COMPLETIONS).route();
        modelArgs.put("base_url", target.address().origin() + target.loadPath(route));
        modelArgs.put("num_concurrent", Integer.toString(spec.maxConcurrency()));
        modelArgs.put("tokenizer_backend", "none");
        modelArgs.put("tokenized_requests", "False");
        Map<String, String> key =
                target.apiKey().map(it -> Map.of("OPENAI_API_KEY", it)).orElse(Map.of());
        LaunchSpec launch = LaunchSpec.of(EvalSpec.PROGRAM, "").plusVariables(key);
        return run(launch, spec.chatTemplate() ? "local-chat-completions" : "local-completions");
    }

    public Summary offline(Vllm launcher) {
        LaunchSpec server = Specs.of(launcher);
        // Translate the settings for the installed vLLM, so that lm_eval tests the kernels that the server ran.
        Settings found =
                server.settings().withIfGiven(VERSION, launcher.identify().get("server.version"));
        Command translated = new CommandPlanner(
                        server.withSettings(found).withLocation(InstallLocation.Installed.ON_PATH))
                .command();
        findings.addAll(translated.findings());
        metadata.putAll(LaunchRecord.droppedMetadata(translated.dropped()));
        Map<String, String> variables = new LinkedHashMap<>(translated.environment());
        variables.keySet().removeIf(name -> name.endsWith("_VISIBLE_DEVICES"));
        LaunchSpec launch = server.withEngine(EvalSpec.PROGRAM)
                .withSettings(
                        found.without(VERSION).withIfGiven(GPU_COUNT, translated.gpus() > 0 ? translated.gpus() : null))
                .plusVariables(variables)
                .withArguments(List.of("--batch_size", "auto"));
        Path local = Path.of(server.model()).toAbsolutePath();
        modelArgs.put("pretrained", Files.exists(local) ? local.toString() : server.model());
        carryOver(new Arguments(translated.words()));
        return run(Files.exists(local) ? launch.plusMount(local) : launch, "vllm");
    }

    private void carryOver(Arguments flags) {
        List<String> unsupported = new ArrayList<>();
        for (int i = 0; i < flags.words().size(); i++) {
            String typed = Arguments.flagOf(flags.words().get(i));
            String flag = LONG_FLAGS.getOrDefault(typed, typed);
            if (CARRIED_OVER.matcher(flag).matches()) {
                modelArgs.put(
                        flag.replaceFirst("--(no-)?", "").replace('-', '_'),
                        flags.valueAt(i).orElse(flag.startsWith("--no-") ? "False" : "True"));
            } else if (!flag.matches("|--host|--port|--api-key|--served-model-name")) {
                unsupported.add(flag);
            }
        }
        if (!unsupported.isEmpty()) {
            findings.add(Finding.warning(
                    Finding.Kind.SETUP,
                    "lm_eval loaded the model without " + String.join(", ", unsupported)
                            + ". Evaluate the running server to have them all."));
        }
    }

    private Summary run(LaunchSpec base, String kind) {
        LaunchSpec launch = spec.applyTo(base);
        try {
            Path results = Files.createTempDirectory(Folders.create(launch.logFolderOrTemporary()), "lm_eval-")
                    .toAbsolutePath();
            Arguments first = new Arguments(List.of("--model", kind, "--model_args", modelArguments()));
            first.set("--tasks", spec.task());
            first.set("--output_path", results);
            launch = launch.plusMount(results).withArguments(Copies.joined(first.words(), launch.arguments()));
            ToolRun.Finished finished = new ToolRun(withTaskFlags(launch)).run();
            Summary scores = scoresIn(results, finished.log());
            metadata.putAll(finished.usage().metadata());
            metadata.putAll(scores.metadata());
            // The source keys mark an imported file with unknown settings, but all settings of this run are known.
            metadata.keySet().removeIf(key -> key.startsWith("source."));
            metadata.put("benchmark", spec.task());
            RunPlan plan = RunPlan.of(scores)
                    .changingWorkloads(tasks -> tasks.with(API, spec.chatTemplate() ? "chat" : "completions"));
            findings.addAll(finished.usage().findings());
            findings.addAll(scores.findings());
            return Summaries.withPlan(Summary.of(scores.scores(), metadata, findings), plan);
        } catch (IOException e) {
            throw new LaunchException("lm_eval gave no scores: " + Text.reason(e), e);
        }
    }

    private String modelArguments() {
        Integer maxOutputTokens = spec.maxOutputTokens();
        if (maxOutputTokens != null) {
            modelArgs.put("max_gen_toks", maxOutputTokens.toString());
        }
        modelArgs.putAll(spec.modelArguments());
        modelArgs.forEach((name, value) -> {
            if (value.contains(",")) {
                throw new IllegalArgumentException("the model argument " + name
                        + " has a comma, at which lm_eval would split it; use a value without one");
            }
        });
        return Text.join(",", modelArgs.entrySet(), Object::toString);
    }

    private LaunchSpec withTaskFlags(LaunchSpec base) {
        Optional<Path> tasks = Optional.ofNullable(spec.includePath()).map(Path::toAbsolutePath);
        return tasks.map(base::plusMount).orElse(base).editingFlags(flags -> {
            flags.setIfGiven("--num_fewshot", spec.fewShot());
            flags.setIfGiven("--limit", spec.limit());
            // The task's own output length would override the one in the model arguments.
            flags.setIf(spec.maxOutputTokens() != null, "--gen_kwargs", "max_gen_toks=" + spec.maxOutputTokens());
            flags.setIfGiven("--include_path", tasks.orElse(null));
            flags.setIf(spec.chatTemplate(), "--apply_chat_template");
        });
    }

    /** Reads lm_eval's result file, which is in a folder named after the model and has a timestamp in its name. */
    private static Summary scoresIn(Path results, Path log) throws IOException {
        try (Stream<Path> files = Files.walk(results)) {
            Optional<Path> file = files.filter(
                            each -> each.getFileName().toString().matches("results_.*\\.json"))
                    .findFirst();
            if (file.isPresent()) {
                for (Summary summary : JsonResults.read(file.get())) {
                    if (!summary.scores().metrics().isEmpty()) {
                        return summary;
                    }
                }
            }
            throw new IOException("it wrote none in " + results + "; its log is " + log);
        }
    }
}
