# Shows how a comparison explains a regression. The second simulated server runs only 8 of the 64 requests at once,
# so the others wait, and the comparison finds the added time in the engine's queue.
#   ./streamgauge run examples/recipes/too-few-sequences.yaml --out seqs
forks: 3
warmup-iterations: 0
iterations: 1

matrix:
  seqs: [64, 8]

servers:
  small: {engine: simulator, max-num-seqs: "${seqs}"}

workloads:
  chat: {random-input-len: 512, random-range-ratio: 0.8, random-output-len: 64, num-prompts: 256, max-concurrency: 64}
