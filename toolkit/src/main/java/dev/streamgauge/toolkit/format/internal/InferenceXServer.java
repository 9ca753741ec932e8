package dev.streamgauge.toolkit.format.internal;

import dev.streamgauge.cuda.TensorRtLlm;
import dev.streamgauge.cuda.internal.TensorRtLlmEngine;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.server.EngineLauncher;
import dev.streamgauge.server.Sglang;
import dev.streamgauge.server.Vllm;
import dev.streamgauge.toolkit.yaml.internal.Value;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** One item of an InferenceX search space, and its spelling for each engine. */
record InferenceXServer(
        String framework,
        int tensor,
        int experts,
        boolean attentionData,
        String speculation,
        int pipeline,
        int decodeContext,
        int prefillContext) {
    static final int DRAFT_TOKENS = 3;

    static final String KEYS = "tp ep dp-attn spec-decoding pp dcp-size pcp-size conc-start conc-end conc-list";

    static InferenceXServer of(String framework, Value item) {
        return new InferenceXServer(
                framework,
                item.get("tp").whole(1),
                item.whole("ep", 1, 1),
                item.flag("dp-attn", false),
                item.text("spec-decoding").orElse("none").toLowerCase(Locale.ROOT),
                item.whole("pp", 1, 1),
                item.whole("dcp-size", 1, 1),
                item.whole("pcp-size", 1, 1));
    }

    boolean predictsTokens() {
        return speculation.equals("mtp");
    }

    /** Those that are not at their defaults. */
    Map<String, String> params() {
        Map<String, String> params = new LinkedHashMap<>(Map.of("tp", Integer.toString(tensor)));
        Json.object()
                .with("ep", experts)
                .with("dp-attn", attentionData)
                .with("spec-decoding", speculation)
                .with("pp", pipeline)
                .with("dcp-size", decodeContext)
                .with("pcp-size", prefillContext)
                .forEach((name, value) -> {
                    if (!String.valueOf(value).matches("1|false|none")) {
                        params.put(name, String.valueOf(value));
                    }
                });
        return params;
    }

    Optional<String> unsupported() {
        if (speculation.equals("draft_model")) {
            return Optional.of("spec-decoding is draft_model, and the file does not name the draft model");
        }
        if (!speculation.matches("none|mtp")) {
            return Optional.of("spec-decoding is " + Text.oneLine(speculation, 40) + ", and we set up only mtp");
        }
        if (framework.equals("vllm") && experts > 1 && experts != tensor) {
            return Optional.of("ep is " + experts + " at tp " + tensor
                    + ", and vLLM spreads experts over all of its GPUs or none");
        }
        return Optional.of("context parallelism is passed to vLLM only")
                .filter(why -> !framework.equals("vllm") && decodeContext * prefillContext > 1);
    }

    EngineLauncher<?> launcher(String model, int contextLength, int highestConcurrency) {
        return switch (framework) {
            case "vllm" -> vllm(Vllm.serve(model).maxModelLen(contextLength));
            case "sglang" ->
                sglang(Sglang.serve(model).contextLength(contextLength).tensorParallelSize(tensor), highestConcurrency);
            default ->
                tensorRt(TensorRtLlm.serve(model).maxSeqLen(contextLength).tensorParallelSize(tensor), contextLength);
        };
    }

    private Vllm vllm(Vllm base) {
        Vllm server =
                attentionData ? base.tensorParallelSize(1).dataParallelSize(tensor) : base.tensorParallelSize(tensor);
        server = experts > 1 ? server.expertParallel() : server;
        server = pipeline > 1 ? server.pipelineParallelSize(pipeline) : server;
        server = decodeContext > 1 ? server.args("--decode-context-parallel-size", "" + decodeContext) : server;
        server = prefillContext > 1 ? server.args("--prefill-context-parallel-size", "" + prefillContext) : server;
        Object drafts = Json.object().with("method", "mtp").with("num_speculative_tokens", DRAFT_TOKENS);
        return predictsTokens() ? server.args("--speculative-config", Json.toText(drafts)) : server;
    }

    private Sglang sglang(Sglang base, int highestConcurrency) {
        Sglang server = attentionData ? base.dataParallelSize(tensor).args("--enable-dp-attention") : base;
        server = experts > 1 ? server.expertParallelSize(experts) : server;
        server = pipeline > 1 ? server.args("--pp-size", Integer.toString(pipeline)) : server;
        // When it speculates, SGLang would run only 48 requests at once. Attention's replicas share the limit equally.
        int replicas = attentionData ? tensor : 1;
        int running = (highestConcurrency + replicas - 1) / replicas * replicas;
        return predictsTokens()
                ? server.maxRunningRequests(running)
                        .args("--speculative-algorithm", "EAGLE")
                        .args("--speculative-num-steps", Integer.toString(DRAFT_TOKENS))
                        .args("--speculative-eagle-topk", "1")
                        .args("--speculative-num-draft-tokens", Integer.toString(DRAFT_TOKENS + 1))
                : server;
    }

    private TensorRtLlm tensorRt(TensorRtLlm base, int contextLength) {
        TensorRtLlm server = base.expertParallelSize(experts).attentionDataParallel(attentionData);
        server = pipeline > 1 ? server.pipelineParallelSize(pipeline) : server;
        // A whole prompt must fit one step, with whatever a chat template adds to it.
        server = contextLength > TensorRtLlmEngine.DEFAULT_TOKEN_BUDGET ? server.maxNumTokens(contextLength) : server;
        // Older releases read only the second name for the length of a draft, and newer ones deprecate it.
        return predictsTokens()
                ? server.option("speculative_config.decoding_type", "MTP")
                        .option("speculative_config.max_draft_len", DRAFT_TOKENS)
                        .option("speculative_config.num_nextn_predict_layers", DRAFT_TOKENS)
                : server;
    }
}
