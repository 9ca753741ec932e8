package dev.streamgauge.toolkit.vllm.internal;

import static dev.streamgauge.internal.setting.SettingValues.set;

import dev.streamgauge.internal.Checks;
import dev.streamgauge.internal.Fronts;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.setting.SettingValues;
import dev.streamgauge.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What else goes with each request. Sampling settings are left to the server unless given. */
final class BodyFlags {
    @Option(names = "--ignore-eos", description = "Generate every token asked for. Always on for the random dataset.")
    boolean ignoreEos;

    @Option(names = "--temperature", paramLabel = "X")
    private @Nullable Double temperature;

    @Option(names = "--top-p", paramLabel = "X")
    private @Nullable Double topP;

    @Option(names = "--top-k", paramLabel = "N")
    private @Nullable Integer topK;

    @Option(names = "--min-p", paramLabel = "X")
    private @Nullable Double minP;

    @Option(names = "--frequency-penalty", paramLabel = "X")
    private @Nullable Double frequencyPenalty;

    @Option(names = "--presence-penalty", paramLabel = "X")
    private @Nullable Double presencePenalty;

    @Option(names = "--repetition-penalty", paramLabel = "X", description = "On the completions route, default 1.0.")
    private @Nullable Double repetitionPenalty;

    @Option(names = "--logprobs", paramLabel = "N", description = "Log probabilities to ask for with each token.")
    private @Nullable Integer logprobs;

    @Option(
            names = "--extra-body",
            paramLabel = "JSON",
            description =
                    "Fields that replace all others; a null removes one. {\"stream\": false} turns streaming off.")
    String extraBody = "{}";

    @Option(names = "--chat-template-kwargs", paramLabel = "JSON", description = "Given to the server's chat template.")
    private @Nullable String templateArguments;

    @Option(
            names = "--lora-modules",
            arity = "1..*",
            paramLabel = "NAME",
            description = "LoRA adapters to share the requests among.")
    List<String> adapters = new ArrayList<>();

    @Option(names = "--lora-assignment", paramLabel = "NAME", description = "random (the default) or round-robin.")
    String assignment = "random";

    @Option(
            names = "--request-id-prefix",
            paramLabel = "TEXT",
            description = "Send and keep an X-Request-Id that starts with this.")
    private @Nullable String requestIdPrefix;

    @Option(
            names = "--retries",
            paramLabel = "N",
            description = "Send a request again after a 429, 503 or 529, with its clock running. Default 0.")
    int retries;

    Workload applyTo(Workload base, Protocol api, boolean asVllm) {
        Workload workload = Fronts.around(Fronts.specOf(base).withApi(api.name()), Workload.class);
        // vLLM's client always overrides a model's own repetition penalty here, and a penalty costs time.
        workload =
                asVllm && api.equals(Protocols.COMPLETIONS) ? workload.extraBody("repetition_penalty", 1.0) : workload;
        workload = ignoreEos ? workload.ignoreEos() : workload;
        boolean inTurn = SettingValues.oneOf("--lora-assignment", assignment, "random", "round-robin")
                .equals("round-robin");
        workload = set(
                workload,
                "--lora-modules",
                adapters.isEmpty() ? null : adapters,
                inTurn ? Workload::adaptersInTurn : Workload::adapters);
        workload = set(workload, "--request-id-prefix", requestIdPrefix, Workload::requestIdPrefix);
        workload = set(workload, "--retries", retries, Workload::retries);
        workload = templateArguments == null
                ? workload
                : workload.extraBody(
                        "chat_template_kwargs", SettingValues.jsonObject("--chat-template-kwargs", templateArguments));
        workload = set(workload, "--temperature", temperature, Workload::temperature);
        workload = set(workload, "--top-p", topP, Workload::topP);
        workload = set(workload, "--top-k", topK, Workload::topK);
        workload = field(workload, "min_p", minP);
        workload = field(workload, "frequency_penalty", frequencyPenalty);
        workload = field(workload, "presence_penalty", presencePenalty);
        workload = field(workload, "repetition_penalty", repetitionPenalty);
        if (logprobs != null) {
            int count = Checks.atLeast("--logprobs", logprobs, 0);
            workload = api.takesMessages()
                    ? workload.extraBody("logprobs", true).extraBody("top_logprobs", count)
                    : workload.extraBody("logprobs", count);
        }
        for (Map.Entry<?, ?> field :
                SettingValues.jsonObject("--extra-body", extraBody).entrySet()) {
            String name = String.valueOf(field.getKey());
            workload = set(workload, "--extra-body", name, (all, key) -> all.extraBody(key, field.getValue()));
        }
        return workload;
    }

    private static Workload field(Workload workload, String name, @Nullable Double value) {
        return set(workload, "--" + name.replace('_', '-'), value, (before, number) -> before.extraBody(name, number));
    }
}
