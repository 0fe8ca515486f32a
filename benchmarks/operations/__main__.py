"""Clusterbook's heavy operations beside their peers. Prints a Markdown table.

    python run.py --group peers python -m benchmarks.operations [--only TEXT] [--no-r] [--no-avx2]

Every contestant runs alone in a process of its own, after a warm-up on a small table, and its best time of up to
three counts. Ours is timed through the public functions, preparation included. R is taken from $RSCRIPT or the path.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.operations.cases import CASES, Case

AVX2_ONLY = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+sse4.2"}
RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float
    objective: float | None
    megabytes: float


def run(name: str, command: list[str], environment: dict[str, str]) -> Timing:
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment, text=True)
    printed = process.communicate()[0]
    if process.returncode:
        raise SystemExit(f"{name} failed: {command}")
    return Timing(name, **json.loads(printed.splitlines()[-1]))


def in_python(case: Case, name: str, environment: dict[str, str] | None = None) -> Timing:
    command = [sys.executable, "-m", "benchmarks.operations.contest", str(CASES.index(case)), name]
    return run(name, command, environment or {})


def in_r(case: Case) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        case.table().to_csv(table := Path(folder, "table.csv"), index=False)
        script = Path(__file__).with_name("peers.R")
        arguments = [case.operation, table, case.k, case.metric, case.linkage]
        return run("R", [str(RSCRIPT), *map(str, [script, *arguments])], {})


def line(case: Case, with_r: bool, with_avx2: bool) -> list[str]:
    ours, r = in_python(case, "Clusterbook"), in_r(case) if with_r and case.r_too else None
    peers = [in_python(case, name) for name in case.peers] + ([r] if r else [])
    if not peers:
        return []
    peer = min(peers, key=lambda timing: timing.seconds)
    avx2 = in_python(case, "Clusterbook", AVX2_ONLY) if with_avx2 else None
    ratio = peer.seconds / ours.seconds
    return [
        case.title,
        f"{ours.seconds:.3g}",
        f"{peer.name} {peer.seconds:.3g}",
        f"{ratio:.1f}" if ratio >= case.target else f"**{ratio:.1f}, missed**",
        f"{case.target:g}",
        f"{peer.seconds / avx2.seconds:.1f}" if avx2 else "",
        f"{r.seconds / ours.seconds:.0f}" if r else "",
        f"{ours.objective / peer.objective:.5f}" if ours.objective and peer.objective else "",
        f"{ours.megabytes:.0f} / {peer.megabytes:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases whose title holds this text")
    parser.add_argument("--no-r", action="store_true")
    parser.add_argument("--no-avx2", action="store_true")
    given = parser.parse_args()
    with_avx2 = not given.no_avx2 and platform.machine() in ("x86_64", "AMD64")
    headers = ["Operation", "Ours, s", "Fastest peer, s", "Ratio", "Target", "Ratio on AVX2", "Ratio to R"]
    headers += ["Objective, ours / peer's", "Peak MB, ours / peer's"]
    print("|", " | ".join(headers), "|\n|" + " --- |" * len(headers))
    for case in CASES:
        if given.only in case.title and (cells := line(case, bool(RSCRIPT) and not given.no_r, with_avx2)):
            print("|", " | ".join(cells), "|", flush=True)


main()
