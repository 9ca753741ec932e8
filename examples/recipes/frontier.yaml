# Tokens/s/user against tokens/s/GPU for gpt-oss-120b on an MI300X node. The image, flags and variables are those of
# the point that InferenceX published for TP 8 at concurrency 1: 248.9 tok/s/user and 61.7 tok/s/GPU.
#   ./streamgauge run examples/recipes/frontier.yaml --out results
streamgauge: 1
forks: 1
warmup-iterations: 0
iterations: 1

matrix:
  tp: [2, 4, 8]
  concurrency: [1, 2, 4, 8, 16]

# No two sizes are set side by side, so a cluster may run each on a node of its own.
compare: []

servers:
  vllm:
    engine: vllm
    model: openai/gpt-oss-120b
    image: vllm/vllm-openai-rocm:v0.17.0
    platform: rocm
    env:
      VLLM_ROCM_USE_AITER: 1
      VLLM_ROCM_QUICK_REDUCE_QUANTIZATION: INT4
      AMDGCN_USE_BUFFER_OPS: 0
    args: >
      --attention-backend ROCM_AITER_UNIFIED_ATTN
      -cc.pass_config.fuse_rope_kvcache=True -cc.use_inductor_graph_partition=True
      --tensor-parallel-size=${tp} --gpu-memory-utilization 0.95 --max-model-len 2248 --block-size=64
      --no-enable-prefix-caching

workloads:
  1k1k:
    random-input-len: 1024
    random-output-len: 1024
    random-range-ratio: 0.8
    range-ratio-style: inferencex
    max-concurrency: ${concurrency}
    num-prompts: ${concurrency * 10}
    num-warmups: ${concurrency * 2}
    temperature: 0
