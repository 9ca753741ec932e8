"""Follows a tutorial: saves its files, runs its commands, and checks the shape of the output that it shows."""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"(?s)(.*?)```(\w+)\n(.*?)```")
SAVED_AS = re.compile(r"(?i)save this.*? as `([^`]+)`")
NEW_FOLDER = "empty folder outside the clone"
COLOUR = re.compile(r"\x1b\[[\d;]*m")

# What differs from one run to the next: a table's verdict on a point, a duration with its unit, and any other number.
VARYING = re.compile(r"may be best|(?<=after )[\d.]+ m?s|(?<= in )\d+s|\d+(?:[.,]\d+)*|\s+|\.\.\.")


def shape_of(shown: str) -> re.Pattern[str]:
    def pattern_of(part: str) -> str:
        if part.isspace():
            return r"\s+"
        return r"-?[\d.,]+" if re.fullmatch(r"[\d.,]*\d", part) else ".*?"

    line = shown.strip()
    fixed = [re.escape(text) for text in VARYING.split(line)]
    varying = [pattern_of(part) for part in VARYING.findall(line)] + [""]
    return re.compile("".join(text + part for text, part in zip(fixed, varying, strict=True)))


def check(shown: str, output: str, status: int) -> None:
    """The output must have the lines shown, in their order. A command may fail only where the page shows that."""
    lines = iter(output.splitlines())
    for expected in shown.splitlines():
        if expected == "...":
            continue
        found = next(filter(shape_of(expected).search, lines), None)
        if found is None:
            sys.exit(f"{output}\nerror: the output above has no line like: {expected}")
        print(f"    {found}", flush=True)
    if (status != 0) != ("FAILURE" in shown):
        sys.exit(f"{output}\nerror: the command above ended with status {status}")


def main(page: Path, clone: Path, project: Path) -> None:
    folder, last = clone, None
    for prose, language, body in BLOCK.findall(page.read_text()):
        folder = project if NEW_FOLDER in prose else folder
        if language == "sh":
            print(body, flush=True)
            last = subprocess.run(
                ["bash", "-ec", body],
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=900,
                check=False,
            )
        elif language == "text" and last:
            check(body, COLOUR.sub("", last.stdout), last.returncode)
            last = None
        else:
            file = folder / SAVED_AS.findall(prose)[-1]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(body)
    if last:
        sys.exit("error: the page shows no output for its last command")
    print(f"Every step of {page.name} gave the output that it shows.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
