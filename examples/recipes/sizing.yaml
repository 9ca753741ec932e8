# Finds the highest rate that one small, simulated replica can keep up. It has 16 sequences of about
# 90 ms each, so it cannot serve more than 180 requests a second.
search: {rate: [40, 640]}
slo: {ttft.p90: 250ms}
budget-requests: 15000

servers:
  small: {engine: simulator, max-num-seqs: 16}

workloads:
  chat: {random-input-len: 64, random-output-len: 20, num-prompts: 400}
