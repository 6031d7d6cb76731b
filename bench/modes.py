#!/usr/bin/env python3
"""Time the whole process in the modes cpu, cuda and hybrid, from short jobs to long ones."""

import argparse
import csv
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
MODES = "cpu", "cuda", "hybrid"
JOBS = (
    "{scenes}/cornell.txt --samples 8",
    "{scenes}/weekend.txt",
    "{scenes}/weekend.txt --samples 120",
    "{scenes}/cloud.txt",
    "{scenes}/knot.txt --samples 256",
    "{root}/scenes/mandelbrot-deep.txt",
    "{root}/scenes/buddhabrot.txt",
    "{scenes}/weekend.txt --samples 20000",
    "{scenes}/weekend.txt --samples 400 --gpu-percent 0.25",
)
LONG_JOB = "{scenes}/weekend.txt --samples 240000"


def time_process(command: list[str], timeout: float | None) -> float | None:
    start = time.perf_counter()
    if timeout:
        command = ["timeout", "--signal=KILL", str(timeout), *command]
    status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    if status and not timeout:
        raise SystemExit(f"{' '.join(command)} failed")
    return None if status else time.perf_counter() - start


def time_job(tracer: Path, argv: list[str], runs: int, seconds: float) -> dict[str, list[float]]:
    """Interleave the modes, up to `runs` times or `seconds` of cuda. Drop `cpu` after a timeout."""
    times: dict[str, list[float]] = {mode: [] for mode in MODES}
    while len(times["cuda"]) < runs and sum(times["cuda"]) < seconds:
        for mode in reversed(MODES):
            if mode == "cpu" and len(times["cpu"]) + 1 < len(times["cuda"]):
                continue
            timeout = min(1.5 * times["cuda"][-1] + 0.5, 12) if mode == "cpu" else None
            if elapsed := time_process([str(tracer), mode, *argv], timeout):
                times[mode].append(elapsed)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracer", type=Path, default=ROOT / "build" / "tracer")
    parser.add_argument("--scenes", type=Path, required=True, help="written by generate.py")
    parser.add_argument("--runs", type=int, default=9, help="maximum runs per mode")
    parser.add_argument("--seconds", type=float, default=5, help="approximate time per mode")
    parser.add_argument("--long", action="store_true", help="add a job of half a minute")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "results" / "modes.csv")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, args.output.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["job", "mode", "runs", "median_s", "least_s", "most_s"])
        for job in [*JOBS, *[LONG_JOB] * args.long]:
            argv = [token.format(scenes=args.scenes, root=ROOT) for token in job.split()]
            argv += ["-o", f"{directory}/image.png", "--results", f"{directory}/runs.csv"]
            name = job.split("/")[-1]
            times = time_job(args.tracer, argv, args.runs, args.seconds)
            for mode, elapsed in times.items():
                if elapsed:
                    stats = [f"{statistic(elapsed):.3f}" for statistic in (median, min, max)]
                    writer.writerow([name, mode, len(elapsed), *stats])
                    print(name, mode, *stats, flush=True)


if __name__ == "__main__":
    main()
