# How many prefill and how many decode workers does this traffic need? Each split of at most 8 GPUs is measured,
# and the report names the one with the most throughput that meets the objectives.
#   ./streamgauge run examples/recipes/prefill-decode.yaml --out split
warmup-iterations: 0
iterations: 1

tune: {maximize: outputThroughput, starts: 24}
slo: {ttft.p90: 2s, tpot.p50: 30ms}

matrix:
  prefill: [2, 1, 3]
  decode: [2, 1, 3]
  concurrency: [64, 128, 256]

servers:
  fleet:
    max-gpus: 8
    router: {engine: vllm-router, policy: round_robin}
    prefill: {count: "${prefill}", engine: vllm, model: openai/gpt-oss-120b, args: --tensor-parallel-size 2 --max-model-len 8192}
    decode: {count: "${decode}", engine: vllm, model: openai/gpt-oss-120b, args: --tensor-parallel-size 2 --max-model-len 8192}

workloads:
  chat:
    random-input-len: 4096
    random-output-len: 256
    max-concurrency: ${concurrency}
    num-prompts: ${concurrency * 4}
