#!/usr/bin/env python3
"""Lets measure.py drive a peer that has flags of its own: `peer.py sglang|aiperf|guidellm ENV_DIR`."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path


def run(command: str) -> None:
    if status := subprocess.call(shlex.split(command), env=os.environ | {"DO_NOT_TRACK": "1"}):
        sys.exit(status)


def sglang(a: argparse.Namespace) -> dict:
    """SGLang's Rust client. Its result keys are vLLM's."""
    load = f"--request-rate {a.request_rate}" if a.request_rate else f"--max-concurrency {a.max_concurrency}"
    run(
        f"{a.env}/bin/python -m sglang.benchmark.rust_client --backend vllm --base-url {a.url} --model {a.model}"
        f" --tokenizer {a.tokenizer} --dataset-name random-ids --random-range-ratio 1 --num-prompts {a.num_prompts}"
        f" --random-input-len {a.random_input_len} --random-output-len {a.random_output_len} {load}"
        f" --warmup-requests 0 --disable-retokenize --disable-tqdm --output-file {a.result_dir}/own.json"
    )
    return json.loads((a.result_dir / "own.json").read_text())


def aiperf(a: argparse.Namespace) -> dict:
    load = f"--request-rate {a.request_rate}" if a.request_rate else f"--concurrency {a.max_concurrency}"
    run(
        f"{a.env}/bin/aiperf profile --url {a.url} --model {a.model} --tokenizer {a.tokenizer} --streaming {load}"
        f" --endpoint-type completions --isl {a.random_input_len} --osl {a.random_output_len}"
        f" --request-count {a.num_prompts} --extra-inputs ignore_eos:true --use-server-token-count --ui none"
        f" --no-gpu-telemetry --no-server-metrics --artifact-dir {a.result_dir}/own"
    )
    own = json.loads((a.result_dir / "own/profile_export_aiperf.json").read_text())
    return {
        "completed": own["request_count"]["avg"],
        "total_input_tokens": own["total_isl"]["avg"],
        "total_output_tokens": own["total_osl"]["avg"],
        "output_throughput": own["output_token_throughput"]["avg"],
        "median_ttft_ms": own["time_to_first_token"]["p50"],
        "p99_ttft_ms": own["time_to_first_token"]["p99"],
    }


def guidellm(a: argparse.Namespace) -> dict:
    load = f"poisson,rate={a.request_rate}" if a.request_rate else f"concurrent,streams={a.max_concurrency}"
    run(
        f"{a.env}/bin/guidellm run --disable-console --profile kind={load}"
        f" --backend kind=openai_http,target={a.url},model={a.model},request_format=/v1/completions"
        f" --tokenizer kind=hf_auto,model={a.tokenizer} --constraint kind=max_requests,count={a.num_prompts}"
        f" --data kind=synthetic_text,prompt_tokens={a.random_input_len},output_tokens={a.random_output_len}"
        f" --output kind=json,path={a.result_dir}/own.json"
    )
    own = json.loads((a.result_dir / "own.json").read_text())["benchmarks"][0]["metrics"]
    ttft = own["time_to_first_token_ms"]["successful"]
    return {
        "completed": own["request_totals"]["successful"],
        "total_input_tokens": own["prompt_token_count"]["successful"]["total_sum"],
        "total_output_tokens": own["output_token_count"]["successful"]["total_sum"],
        "output_throughput": own["output_tokens_per_second"]["successful"]["mean"],
        "median_ttft_ms": ttft["median"],
        "p99_ttft_ms": ttft["percentiles"]["p99"],
    }


def main() -> None:
    peers = {peer.__name__: peer for peer in (sglang, aiperf, guidellm)}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("env", help="the virtual environment that holds the peer")
    parser.add_argument("--result-dir", type=Path)
    for flag in (
        "host port model tokenizer num-prompts random-input-len random-output-len request-rate max-concurrency".split()
    ):
        parser.add_argument(f"--{flag}")
    args = parser.parse_known_args()[0]
    args.url = f"http://{args.host}:{args.port}"
    (args.result_dir / "result.json").write_text(json.dumps(peers[args.peer](args)))


if __name__ == "__main__":
    main()
