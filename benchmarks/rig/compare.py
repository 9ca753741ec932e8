#!/usr/bin/env python3
"""Runs Streamgauge, the floor and every installed peer in turn, and prints medians and verdicts as Markdown."""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import measure

HERE = Path(__file__).resolve().parent
STREAMGAUGE = HERE.parent.parent / "streamgauge"
OURS, NO_FLAGS, FLOOR, BEST_PEER = "Streamgauge", "Streamgauge, no flags", "floor", "vLLM, Rust"
TIMES_THE_PEER = {
    "long-flood": 12.8,
    "long-flood-usage": 8,
    "long-flood-tls": 8,
    "long-flood-varied": 6,
    "flood-detailed": 4,
}
SHARE_OF_COMPLETIONS = {"long-flood-responses": 0.5, "long-flood-messages": 0.5, "long-flood-text": 1}
OTHER_APIS = list(SHARE_OF_COMPLETIONS)
WATCHED = ["crowd-watched"]
ORDINARY = ["quiet", "rate", "crowd", "double-crowd", "talk"]
SCENARIOS = [*ORDINARY, *WATCHED, "crowd-tls", "long-prompt", *TIMES_THE_PEER, *OTHER_APIS]
QUIET_DEPENDENCIES = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_HOST_IP": "127.0.0.1",
}
Figures = dict[str, float]


def installed_peers(folder: Path) -> dict[str, str]:
    peers = {}
    rust = shutil.which("vllm-rs", path=folder / "vllm") or shutil.which("vllm-rs")
    python = shutil.which("vllm", path=folder / "vllm-python/bin") or shutil.which("vllm")
    for name, program in ((BEST_PEER, rust), ("vLLM, Python", python)):
        if program:
            peers[name] = f"{shlex.quote(program)} bench serve --disable-tqdm"
    for name in ("sglang", "aiperf", "guidellm"):
        if (folder / name / "bin/python").exists():
            peers[name] = shlex.join([str(HERE / "peer.py"), name, str(folder / name)])
    return peers


def run_rounds(scenario: str, clients: dict[str, str], rounds: int) -> dict[str, list[dict]]:
    runs: dict[str, list[dict]] = {name: [] for name in clients}
    for _ in range(rounds):
        for name, command in clients.items():
            # A peer needs minutes and gigabytes for the long flood, and reads the short one at the same speed.
            played = scenario.replace("long-flood", "flood") if name not in (OURS, FLOOR) else scenario
            try:
                runs[name].append(measure.measure(measure.SCENARIOS[played], command))
                print(played, name, runs[name][-1], file=sys.stderr)
            except (RuntimeError, OSError, KeyError) as error:
                print(played, name, "failed:", error, file=sys.stderr)
    return {name: rows for name, rows in runs.items() if len(rows) == rounds}


def medians(rows: list[dict]) -> Figures:
    figures = {key: statistics.median(row[key] for row in rows) for key in rows[0] if key != "of_ideal"}
    return figures | {"counts_exact": all(row["counts_exact"] for row in rows)}


def table_row(scenario: str, name: str, own: Figures) -> str:
    cells = [
        f"`{scenario}`",
        name,
        f"{own['tokens_per_s']:,.0f}",
        f"{own['ttft_p50_error_ms']:.2f} / {own['ttft_p99_error_ms']:.1f}",
        f"{own['cpu_us_per_token']:.3g}",
        f"{own['peak_mb']:.0f}",
        f"{own['startup_s']:.1f}",
        "exact" if own["counts_exact"] else "wrong",
    ]
    return "| " + " | ".join(cells) + " |"


def range_row(scenario: str, name: str, rows: list[dict]) -> str:
    keys = ("tokens_per_s", "ttft_p50_error_ms", "ttft_p99_error_ms", "cpu_us_per_token", "startup_s")
    ranges = (f"{key} {min(row[key] for row in rows):,} to {max(row[key] for row in rows):,}" for key in keys)
    return f"{scenario}, {name}: " + "; ".join(ranges)


def clients_for(scenario: str, clients: dict[str, str]) -> dict[str, str]:
    """The floor speaks no TLS and parses nothing, and only a crowd shows what the JVM's own flags cost."""
    if scenario in OTHER_APIS + WATCHED:
        return {OURS: clients[OURS]}
    wanted = {FLOOR: scenario in ORDINARY, NO_FLAGS: scenario == "crowd"}
    return {name: command for name, command in clients.items() if wanted.get(name, True)}


def targets(scenario: str, results: dict[str, Figures]) -> Iterator[tuple[str, bool]]:
    speed, median, p99, start = "tokens_per_s", "ttft_p50_error_ms", "ttft_p99_error_ms", "startup_s"
    ours, bare, floor, peer = (results.get(name) for name in (OURS, NO_FLAGS, FLOOR, BEST_PEER))
    yield "exact counts", all(own["counts_exact"] for own in (ours, bare) if own)
    if scenario in (*ORDINARY, "long-flood"):
        yield "at most 300 MB", ours["peak_mb"] <= 300
    if floor and scenario == "double-crowd":
        yield "1.5 times the floor's p99 error", ours[p99] <= 1.5 * floor[p99]
    elif floor:
        share = {"crowd": 0.98, "talk": 0.97}.get(scenario, 0.99)
        yield f"{share} of the floor's throughput", ours[speed] >= share * floor[speed]
    if floor and scenario in ("quiet", "rate"):
        yield "median error within 0.3 ms of the floor's", abs(ours[median] - floor[median]) <= 0.3
    if bare:
        yield "with no flags, twice our script's time to start", bare[start] <= 2 * ours[start]
        yield "with no flags, at most 2 ms more p99 error", bare[p99] <= ours[p99] + 2
    if peer:
        yield from targets_against_the_peer(scenario, ours, peer)


def targets_against_the_peer(scenario: str, ours: Figures, peer: Figures) -> Iterator[tuple[str, bool]]:
    speed, median, p99, start = "tokens_per_s", "ttft_p50_error_ms", "ttft_p99_error_ms", "startup_s"
    if scenario in TIMES_THE_PEER:
        times = TIMES_THE_PEER[scenario]
        yield f"{times} times the peer's throughput", ours[speed] >= times * peer[speed]
        return
    share = 1 if scenario in ("quiet", "long-prompt") else 0.5
    yield f"{share} of the peer's p99 error", ours[p99] <= share * peer[p99]
    if scenario in ORDINARY:
        yield "0.85 of the peer's CPU a token", ours["cpu_us_per_token"] <= 0.85 * peer["cpu_us_per_token"]
    if scenario == "quiet":
        yield "6 times the peer's time to start", ours[start] <= 6 * peer[start]
    if scenario in ("crowd", "crowd-tls", "talk"):
        yield "half the peer's median error", ours[median] <= peer[median] / 2


def targets_among_our_own(ours: dict[str, Figures]) -> Iterator[tuple[str, bool]]:
    for scenario, own in ours.items():
        plain = ours.get(scenario.rpartition("-")[0])
        if plain and scenario in OTHER_APIS:
            share = SHARE_OF_COMPLETIONS[scenario]
            is_fast = own["tokens_per_s"] >= share * plain["tokens_per_s"]
            yield f"{scenario}: {share} of our rate on completions", is_fast
        if plain and scenario in WATCHED:
            for error in ("ttft_p50_error_ms", "ttft_p99_error_ms"):
                yield f"{scenario}: {error} no larger than unwatched", own[error] <= plain[error]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    parser.add_argument("--rounds", type=int, default=5)
    peers_help = "holds a `pip install --target` of vllm, and environments named vllm-python, sglang, aiperf, guidellm"
    parser.add_argument("--peers", type=Path, default=HERE / "peers", help=peers_help)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error(f"--rounds is {args.rounds}; use 1 or more")
    os.environ.update(QUIET_DEPENDENCIES)
    subprocess.run([STREAMGAUGE, "--version"], check=True, stdout=sys.stderr)  # builds now, not inside a round
    clients = {FLOOR: "floor", OURS: f"{shlex.quote(str(STREAMGAUGE))} bench serve"}
    clients[NO_FLAGS] = shlex.join(
        ["java", "-jar", str(STREAMGAUGE.parent / ".build/streamgauge.jar"), "bench", "serve"]
    )
    clients |= installed_peers(args.peers.resolve())

    rows, ranges, verdicts, ours = [], [], [], {}
    for scenario in args.scenarios:
        playing = clients_for(scenario, clients)
        rounds = run_rounds(scenario, playing, args.rounds)
        ranges += [range_row(scenario, name, own) for name, own in rounds.items()]
        results = {name: medians(own) for name, own in rounds.items()}
        verdicts += [(f"{scenario}: every round of {name} ran", False) for name in playing if name not in results]
        if OURS in results:
            rows += [table_row(scenario, name, own) for name, own in results.items()]
            ours[scenario] = results[OURS]
            judged = targets(scenario, results)
            verdicts += [(f"{scenario}: {target}", met) for target, met in judged]
    verdicts += targets_among_our_own(ours)
    print("| Scenario | Client | Tokens/s | TTFT error, ms | CPU, µs/token | MB | Start, s | Counts |")
    print("|---" * 8 + "|", *rows, "", *ranges, "", sep="\n")
    for target, met in verdicts:
        print("met   " if met else "MISSED", target)
    if BEST_PEER not in clients:
        print(f"Targets against the peer were not judged: pip install --no-deps --target {args.peers} vllm==0.35.0")
    return int(not all(met for _, met in verdicts))


if __name__ == "__main__":
    sys.exit(main())
