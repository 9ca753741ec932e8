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

/**
 * Reads the parallelism and speculation settings of one item of an InferenceX search space, and translates them into a
 * launcher for vLLM, SGLang or TensorRT-LLM. It also gives the parameters that name the item's points, and says why a
 * combination is not supported.
 */
record InferenceXServer(
        String framework,
        int tensorParallel,
        int expertParallel,
        boolean attentionDataParallel,
        String speculation,
        int pipelineParallel,
        int decodeContextParallel,
        int prefillContextParallel,
        String kvOffloading,
        String router) {
    static final int DRAFT_TOKENS = 3;

    static final String KEYS =
            "tp ep dp-attn spec-decoding pp dcp-size pcp-size conc-start conc-end conc-list kv-offloading kv-offload-backend router";

    static InferenceXServer of(String framework, Value item) {
        return new InferenceXServer(
                framework,
                item.get("tp").whole(1),
                item.whole("ep", 1, 1),
                item.flag("dp-attn", false),
                item.text("spec-decoding").orElse("none").toLowerCase(Locale.ROOT),
                item.whole("pp", 1, 1),
                item.whole("dcp-size", 1, 1),
                item.whole("pcp-size", 1, 1),
                item.text("kv-offloading").orElse("none").toLowerCase(Locale.ROOT),
                item.find("router")
                        .map(router -> router.isMap() ? router.get("name").text() : router.text())
                        .orElse("none"));
    }

    boolean usesMtp() {
        return speculation.equals("mtp");
    }

    /** Returns the parameters that name a point: {@code tp}, and each other setting that is not at its default. */
    Map<String, String> params() {
        Map<String, String> params = new LinkedHashMap<>(Map.of("tp", Integer.toString(tensorParallel)));
        Json.object()
                .with("ep", expertParallel)
                .with("dp-attn", attentionDataParallel)
                .with("spec-decoding", speculation)
                .with("pp", pipelineParallel)
                .with("dcp-size", decodeContextParallel)
                .with("pcp-size", prefillContextParallel)
                .with("kv-offloading", kvOffloading)
                .with("router", router)
                .forEach((name, value) -> {
                    if (!String.valueOf(value).matches("1|false|none")) {
                        params.put(name, String.valueOf(value));
                    }
                });
        return params;
    }

    Optional<String> unsupported() {
        if (!kvOffloading.equals("none")) {
            return Optional.of("it offloads the KV cache to " + Text.oneLine(kvOffloading, 40)
                    + ", by flags that are in InferenceX's scripts and not in this file");
        }
        if (!router.equals("none")) {
            return Optional.of(
                    "it puts " + Text.oneLine(router, 40)
                            + " in front of its data-parallel ranks, by flags that are in InferenceX's scripts and not in this file");
        }
        if (speculation.equals("draft_model")) {
            return Optional.of("spec-decoding is draft_model, and the file does not name the draft model");
        }
        if (!speculation.matches("none|mtp")) {
            return Optional.of("spec-decoding is " + Text.oneLine(speculation, 40) + ", and we set up only mtp");
        }
        if (framework.equals("vllm") && expertParallel > 1 && expertParallel != tensorParallel) {
            return Optional.of("ep is " + expertParallel + " at tp " + tensorParallel
                    + ", and vLLM spreads experts over all of its GPUs or none");
        }
        if (!framework.equals("vllm") && decodeContextParallel * prefillContextParallel > 1) {
            return Optional.of("context parallelism is passed to vLLM only");
        }
        return Optional.empty();
    }

    /** A context length of 0 leaves it to the model. */
    EngineLauncher<?> launcher(String model, int contextLength, int highestConcurrency) {
        boolean hasLength = contextLength > 0;
        return switch (framework) {
            case "vllm" -> vllm(hasLength ? Vllm.serve(model).maxModelLen(contextLength) : Vllm.serve(model));
            case "sglang" ->
                sglang(
                        (hasLength ? Sglang.serve(model).contextLength(contextLength) : Sglang.serve(model))
                                .tensorParallelSize(tensorParallel),
                        highestConcurrency);
            // An agent's prompt is far longer than one step of TensorRT-LLM may be.
            default ->
                tensorRt(
                        (hasLength
                                        ? TensorRtLlm.serve(model).maxSeqLen(contextLength)
                                        : TensorRtLlm.serve(model).option("enable_chunked_prefill", true))
                                .tensorParallelSize(tensorParallel),
                        contextLength);
        };
    }

    private Vllm vllm(Vllm base) {
        Vllm server = attentionDataParallel
                ? base.tensorParallelSize(1).dataParallelSize(tensorParallel)
                : base.tensorParallelSize(tensorParallel);
        if (expertParallel > 1) {
            server = server.expertParallel();
        }
        if (pipelineParallel > 1) {
            server = server.pipelineParallelSize(pipelineParallel);
        }
        if (decodeContextParallel > 1) {
            server = server.args("--decode-context-parallel-size", Integer.toString(decodeContextParallel));
        }
        if (prefillContextParallel > 1) {
            server = server.args("--prefill-context-parallel-size", Integer.toString(prefillContextParallel));
        }
        if (usesMtp()) {
            Object config = Json.object().with("method", "mtp").with("num_speculative_tokens", DRAFT_TOKENS);
            server = server.args("--speculative-config", Json.toText(config));
        }
        return server;
    }

    private Sglang sglang(Sglang base, int highestConcurrency) {
        Sglang server =
                attentionDataParallel ? base.dataParallelSize(tensorParallel).args("--enable-dp-attention") : base;
        if (expertParallel > 1) {
            server = server.expertParallelSize(expertParallel);
        }
        if (pipelineParallel > 1) {
            server = server.args("--pp-size", Integer.toString(pipelineParallel));
        }
        if (!usesMtp()) {
            return server;
        }
        // With speculative decoding, SGLang runs only 48 requests at once by default. Data-parallel attention divides
        // the limit equally among its replicas, so round it up.
        int replicas = attentionDataParallel ? tensorParallel : 1;
        int running = (highestConcurrency + replicas - 1) / replicas * replicas;
        return server.maxRunningRequests(running)
                .args("--speculative-algorithm", "EAGLE")
                .args("--speculative-num-steps", Integer.toString(DRAFT_TOKENS))
                .args("--speculative-eagle-topk", "1")
                .args("--speculative-num-draft-tokens", Integer.toString(DRAFT_TOKENS + 1));
    }

    private TensorRtLlm tensorRt(TensorRtLlm base, int contextLength) {
        TensorRtLlm server = base.expertParallelSize(expertParallel).attentionDataParallel(attentionDataParallel);
        if (pipelineParallel > 1) {
            server = server.pipelineParallelSize(pipelineParallel);
        }
        // A whole prompt must fit one step, with whatever a chat template adds to it.
        if (contextLength > TensorRtLlmEngine.DEFAULT_TOKEN_BUDGET) {
            server = server.maxNumTokens(contextLength);
        }
        if (!usesMtp()) {
            return server;
        }
        // Older releases read only the second name for the length of a draft, and newer ones deprecate it.
        return server.option("speculative_config.decoding_type", "MTP")
                .option("speculative_config.max_draft_len", DRAFT_TOKENS)
                .option("speculative_config.num_nextn_predict_layers", DRAFT_TOKENS);
    }
}
