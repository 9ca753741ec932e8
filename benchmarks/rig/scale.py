#!/usr/bin/env python3
"""Runs Streamgauge at sizes that would break a careless client, and prints a verdict for each."""

import argparse
import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import measure
from compare import STREAMGAUGE
from measure import Scenario

Verdict = tuple[bool, str]


@dataclass(frozen=True)
class Outcome:
    result: dict
    samples: list[measure.Sample]
    first_request_s: float

    def cpu_s(self) -> float:
        return max(cpu for _, cpu, _ in self.samples)

    def peak_mb(self) -> float:
        return max(mb for _, _, mb in self.samples)

    def blames_the_client(self) -> bool:
        return any("[client-bottleneck]" in finding for finding in self.result["streamgauge_findings"])


def run(folder: Path, scenario: Scenario, heap: str = "", flags: tuple[str, ...] = (), limit_s: int = 600) -> Outcome:
    """Raises RuntimeError if any request fails."""
    command = ["env", f"JAVA_OPTS={heap and '-Xmx' + heap}", str(STREAMGAUGE), "bench", "serve"]
    with measure.refserver(str(folder / "refserver"), scenario.ttft_ms, scenario.itl_ms, limit_s + 30) as port:
        own = measure.client_flags(scenario, port, folder)
        if "--trace" in flags:  # it says itself how many requests there are
            del own[own.index("--num-prompts") : own.index("--num-prompts") + 2]
        samples = measure.run_client([*command, *own, *flags], folder / "log", limit_s)
        first_ns = min(request[0] for request in measure.read_truth(port)["requests"])
    return Outcome(json.loads((folder / "result.json").read_text()), samples, first_ns / 1e9 - samples[0][0])


def tokens(folder: Path, _: str) -> Verdict:
    outcome = run(folder, Scenario(1, 0, prompts=12_500, input_len=32, output_len=8000, concurrency=64), "128m")
    count = outcome.result["total_output_tokens"]
    return count == 100_000_000, f"{count:,} tokens through a 128 MB heap, {outcome.peak_mb():.0f} MB resident"


def requests(folder: Path, _: str) -> Verdict:
    scenario = Scenario(1, 0, prompts=1_000_000, input_len=256, output_len=4, concurrency=64)
    outcome = run(folder, scenario, "384m", ("--out", str(folder / "own")))
    count, resident = outcome.result["completed"], outcome.peak_mb()
    return count == 1_000_000 and resident <= 512, f"{count:,} requests in a 384 MB heap, {resident:.0f} MB resident"


def timed(heap: str, folder: Path, *words: object) -> float:
    """Seconds that a command took in this heap. Raises RuntimeError if it fails."""
    samples = measure.run_client(
        ["env", f"JAVA_OPTS=-Xmx{heap}", str(STREAMGAUGE), *map(str, words)], folder / "log", 1800
    )
    return samples[-1][0] - samples[0][0]


def soak(folder: Path, _: str) -> Verdict:
    """Its journal takes 7 GB of disk."""
    scenario = Scenario(1, 0, prompts=20_000_000, input_len=8, output_len=2, concurrency=256)
    outcome = run(folder, scenario, "256m", ("--out", str(folder / "soak")), 3600)
    seconds = timed("256m", folder, "report", folder / "soak", "-o", folder / "soak.html")
    count, page_mb = outcome.result["completed"], (folder / "soak.html").stat().st_size / 1e6
    report = f"{count:,} requests in a 256 MB heap, {outcome.peak_mb():.0f} MB resident"
    return count == 20_000_000 and page_mb < 5, f"{report}; a report of {page_mb:.1f} MB in {seconds:.0f} s"


def multiply_rows(file: Path, dice: random.Random) -> None:
    """Gives a run of one request 1,000 rows, whose latencies differ."""
    stored = json.loads(file.read_text())
    first = stored.pop("requests")[0]
    later = ("firstEventNanos", "firstTokenNanos", "firstAnswerNanos", "lastTokenNanos", "endNanos")
    row = json.dumps(first | dict.fromkeys(("index", *later), "%d"), separators=(",", ":")).replace('"%d"', "%d")
    rows = []
    for index in range(1000):
        token = first["sentNanos"] + dice.randrange(10**7, 10**8)
        end = token + dice.randrange(10**6, 10**7)
        rows.append(row % (index, token, token, token, end, end))
    file.write_text(f'{json.dumps(stored)[:-1]},"requests":[{",".join(rows)}]}}')


def sweep(folder: Path, _: str) -> Verdict:
    """1,000 simulated points of one request are measured, and each run's file is then given 1,000 rows."""
    recipe, out = folder / "sweep.yaml", folder / "sweep"
    load = {"num-prompts": 1, "prompt-token-ids": True, "input-len": 8, "output-len": 2, "max-concurrency": "${cap}"}
    plan = {"forks": 3, "iterations": 3, "warmup-iterations": 0, "matrix": {"cap": list(range(1, 1001))}}
    recipe.write_text(json.dumps(plan | {"servers": {"a": {"engine": "vllm", "model": "m"}}, "workloads": {"w": load}}))
    timed("256m", folder, "run", recipe, "--simulate", "--out", out)
    dice = random.Random(1)
    for file in sorted(out.glob("*/fork-*.json")):
        multiply_rows(file, dice)
    jar = STREAMGAUGE.parent / ".build/streamgauge.jar"
    subprocess.run(["java", "-cp", jar, measure.HERE / "SaveAgain.java", out], check=True)
    reported = timed("256m", folder, "report", out, "-o", folder / "sweep.html")
    resumed = timed("256m", folder, "run", recipe, "--simulate", "--reuse", "--out", out)
    reused = "Reusing 9,000 iterations" in (folder / "log").read_text()
    page_mb = (folder / "sweep.html").stat().st_size / 1e6
    times = f"a report of {page_mb:.1f} MB in {reported:.0f} s; resumed in {resumed:.0f} s"
    return reused, f"9 million requests in a 256 MB heap: {times}"


def streams(folder: Path, _: str) -> Verdict:
    result = run(folder, Scenario(500, 200, prompts=18_000, input_len=32, output_len=32, concurrency=9000)).result
    peak = result["max_concurrent_requests"]
    return peak == 9000, f"{peak:,} streams at once, {result['completed']:,} requests, {result['failed']} failed"


def write_sharegpt(file: Path, size: int) -> None:
    """Made-up conversations of 2 to 12 turns, with short questions and longer replies."""
    rng = random.Random(0)
    words = "the of and to in is you that it for on are as with they café naïve function return value\n".split(" ")
    texts = [[" ".join(rng.choices(words, k=rng.randint(3, most))) for _ in range(500)] for most in (200, 700)]
    with file.open("w", encoding="utf-8") as out:
        while out.tell() < size:
            turns = [
                {"from": ("human", "gpt")[turn % 2], "value": rng.choice(texts[turn % 2])}
                for turn in range(2 * rng.randint(1, 6))
            ]
            out.write(("," if out.tell() else "[") + json.dumps({"conversations": turns}, indent=2, ensure_ascii=False))
        out.write("]")


def sharegpt(folder: Path, tokenizer: str) -> Verdict:
    file = folder / "sharegpt.json"
    write_sharegpt(file, 650_000_000)
    flags = ("--dataset-name", "sharegpt", "--dataset-path", str(file), "--tokenizer", tokenizer)
    outcome = run(folder, Scenario(1, 0, prompts=1000, input_len=1, output_len=1, concurrency=64), "256m", flags)
    seconds = outcome.first_request_s
    return seconds < 15, f"1,000 requests from 650 MB in a 256 MB heap; the first was sent after {seconds:.1f} s"


def write_trace(file: Path, rows: int, shuffled: bool) -> None:
    """Made-up requests, 100 a second: in Azure's format, or in Mooncake's if the name ends in .jsonl."""
    with file.open("w") as out:
        out.write("" if file.suffix == ".jsonl" else "TIMESTAMP,ContextTokens,GeneratedTokens\n")
        for second in range(rows // 100):
            at = second * 7919 % (rows // 100) if shuffled else second
            if file.suffix == ".jsonl":
                row = '{"timestamp": %d, "input_length": 900, "output_length": 8, "hash_ids": [0, %d]}\n'
                out.write("".join(row % (1000 * at + 10 * i, 100 * at + i + 1) for i in range(100)))
            else:
                clock = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1_700_000_000 + at))
                out.write("".join(f"{clock}.{i:02}00000,{200 + 7 * i},8\n" for i in range(100)))


def trace(folder: Path, _: str) -> Verdict:
    def start(name: str, rows: int, shuffled: bool = False) -> Outcome:
        write_trace(folder / name, rows, shuffled)
        target = Scenario(1, 0, prompts=1, input_len=1, output_len=1, concurrency=64)
        try:
            return run(folder, target, "384m", ("--trace", str(folder / name), "--duration", "3s"))
        finally:
            (folder / name).unlink()

    few = start("trace.csv", 2_000_000)
    many = {
        "CSV": start("trace.csv", 20_000_000),
        "shuffled CSV": start("trace.csv", 20_000_000, shuffled=True),
        "JSON lines": start("trace.jsonl", 20_000_000),
    }
    met = all(outcome.first_request_s < 60 and outcome.peak_mb() <= 512 for outcome in many.values())
    figures = "; ".join(f"{name} {own.first_request_s:.0f} s, {own.peak_mb():.0f} MB" for name, own in many.items())
    report = f"20 million rows: {figures}. 2 million of CSV: {few.first_request_s:.0f} s, {few.peak_mb():.0f} MB"
    return met and many["CSV"].peak_mb() <= 1.1 * few.peak_mb(), report


def cpu(folder: Path, _: str) -> Verdict:
    few, many = (
        run(folder, Scenario(1, 0, prompts=count, input_len=32, output_len=16, concurrency=64)).cpu_s()
        for count in (100_000, 1_000_000)
    )
    return many <= 11 * few, f"100,000 requests cost {few:.1f} s of CPU and 1,000,000 cost {many:.1f} s"


@contextlib.contextmanager
def busy_neighbours(count: int) -> Iterator[None]:
    """Each has a session of its own, as the client does, because Linux may share a core by session."""
    cores = measure.CPUS[1:] or measure.CPUS
    spin = ["timeout", "300", "sh", "-c", "while :; do :; done"]
    spinners = [subprocess.Popen(["taskset", "-c", str(core), *spin], start_new_session=True) for core in cores * count]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.terminate()
            spinner.wait()


def audit(folder: Path, _: str) -> Verdict:
    quiet = run(folder, measure.SCENARIOS["quiet"])
    with busy_neighbours(3):
        starved = run(folder, measure.SCENARIOS["crowd"])
    report = (
        f"client-bottleneck in `quiet`: {quiet.blames_the_client()}; starved: {starved.result['streamgauge_findings']}"
    )
    return starved.blames_the_client() and not quiet.blames_the_client(), report


def main() -> int:
    checks = {check.__name__: check for check in (tokens, requests, soak, sweep, streams, sharegpt, trace, cpu, audit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=checks, default=list(checks))
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="for the ShareGPT check")
    args = parser.parse_args()
    os.environ["DJL_OFFLINE"] = "true"
    subprocess.run([STREAMGAUGE, "--version"], check=True, stdout=sys.stderr)
    missed = False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure.write_tokenizer(folder / "words")
        measure.build("refserver", folder)
        for check in args.checks:
            try:
                met, report = checks[check](folder, args.tokenizer)
            except RuntimeError as error:
                met, report = False, str(error)
            print("met   " if met else "MISSED", f"{check}: {report}", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
