package dev.streamgauge.internal.servermetrics;

import java.util.List;

/**
 * Lists the metrics that are read from a server's Prometheus page: first the gauges, then the counters, and then the histograms. Each has the
 * names that vLLM, SGLang, TensorRT-LLM, llama.cpp and Dynamo give it, because a server that is already running may be any of them.
 */
public enum ServerMetric {
    RUNNING(
            "vllm:num_requests_running sglang:num_running_reqs trtllm_num_requests_running llamacpp:requests_processing"),
    QUEUE("vllm:num_requests_waiting sglang:num_queue_reqs trtllm_num_requests_waiting llamacpp:requests_deferred"),
    KV_CACHE_USE("vllm:kv_cache_usage_perc vllm:gpu_cache_usage_perc sglang:token_usage trtllm_kv_cache_utilization"),
    ACCEPTANCE_LENGTH("sglang:spec_accept_length trtllm_spec_decode_acceptance_length"),
    ACCEPTANCE_RATE("sglang:spec_accept_rate"),
    CACHE_HITS("vllm:prefix_cache_hits_total vllm:gpu_prefix_cache_hits_total sglang:cached_tokens_total"
            + " trtllm_prompt_cached_tokens_total dynamo_frontend_cached_tokens_sum"),
    CACHE_QUERIES("vllm:prefix_cache_queries_total vllm:gpu_prefix_cache_queries_total sglang:prompt_tokens_total"
            + " trtllm_prompt_tokens_total dynamo_frontend_input_sequence_tokens_sum"),
    INPUT_TOKENS("vllm:prompt_tokens_total sglang:prompt_tokens_total trtllm_prompt_tokens_total"
            + " llamacpp:prompt_tokens_total dynamo_frontend_input_sequence_tokens_sum"),
    OUTPUT_TOKENS("vllm:generation_tokens_total sglang:generation_tokens_total trtllm_generation_tokens_total"
            + " llamacpp:tokens_predicted_total dynamo_frontend_output_tokens_total"),
    /** The finished requests, for a page that has no histogram of them. */
    REQUESTS(
            "dynamo_component_requests_total{dynamo_endpoint=\"generate\"} dynamo_frontend_output_sequence_tokens_count"),
    PREEMPTIONS("vllm:num_preemptions_total sglang:num_retracted_requests_total"),
    /** The number of drafts that were verified, for an engine that does not count the tokens accepted from them. */
    VERIFICATIONS("sglang:spec_verify_calls_total"),
    /** TensorRT-LLM does not count drafts, but every draft has a first token. */
    DRAFTS("vllm:spec_decode_num_drafts_total trtllm_spec_decode_drafted_tokens_total{token_position=\"0\"}"),
    /**
     * TensorRT-LLM's counters by position cover whole requests, and those named "num" cover one rank's steps. The two kinds stand in the
     * same order here and in the next constant, so that one is never divided by the other.
     */
    DRAFT_TOKENS("vllm:spec_decode_num_draft_tokens_total trtllm_spec_decode_drafted_tokens_total"
            + " trtllm_spec_decode_num_draft_tokens_total"),
    ACCEPTED_TOKENS("vllm:spec_decode_num_accepted_tokens_total trtllm_spec_decode_accepted_tokens_total"
            + " trtllm_spec_decode_num_accepted_tokens_total"),

    /** From a request's arrival in the queue until it is first scheduled. */
    QUEUE_TIME("vllm:request_queue_time_seconds sglang:queue_time_seconds trtllm_request_queue_time_seconds"),
    PREFILL_TIME("vllm:request_prefill_time_seconds trtllm_request_prefill_time_seconds"),
    DECODE_TIME("vllm:request_decode_time_seconds trtllm_request_decode_time_seconds"),
    TTFT("vllm:time_to_first_token_seconds sglang:time_to_first_token_seconds trtllm_time_to_first_token_seconds"),
    E2EL("vllm:e2e_request_latency_seconds sglang:e2e_request_latency_seconds trtllm_e2e_request_latency_seconds");

    private final String names;

    ServerMetric(String names) {
        this.names = names;
    }

    /** An engine's newest name comes first. A name may end in one {@code {label="value"}}. */
    public List<String> names() {
        return List.of(names.split(" ", -1));
    }

    boolean isGauge() {
        return compareTo(CACHE_HITS) < 0;
    }

    boolean isHistogram() {
        return compareTo(QUEUE_TIME) >= 0;
    }
}
