#!/usr/bin/env python3
"""Time one process on all cores against one MPI rank per core."""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

import measure

ROOT = Path(__file__).resolve().parent.parent
JOBS = (
    "{scenes}/weekend.txt --samples 256",
    "{scenes}/knot.txt --samples 64",
    "{root}/scenes/mandelbrot.txt --samples 64",
    "{root}/scenes/buddhabrot.txt",
    "{scenes}/weekend.txt --turntable 64 --size 640x360 --samples 16",
)
RUN_COUNT = 3


def time_job(command: list[str], name: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as directory:
        images = [Path(directory, f"{run}-{name}.png") for run in range(RUN_COUNT)]
        rows = [measure.run_renderer(command, image) for image in images]
    times = {
        key: f"{median(float(row[key]) for row in rows):.3f}" for key in ("render_s", "process_s")
    }
    return times | {key: rows[0].get(key, "") for key in ("tiles_dealt", "bytes_received")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracer", type=Path, default=ROOT / "build" / "tracer")
    parser.add_argument("--scenes", type=Path, required=True, help="written by generate.py")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "results" / "ranks.csv")
    args = parser.parse_args()
    core_count = len(os.sched_getaffinity(0))
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(core_count)]
    rows = []
    for job in JOBS:
        argv = [token.format(scenes=args.scenes, root=ROOT) for token in job.split()]
        command = [str(args.tracer.resolve()), "cpu", *argv]
        for ranks, prefix in (1, []), (core_count, launcher):
            times = time_job([*prefix, *command], "%d" if "--turntable" in argv else "still")
            rows.append({"job": job.split("/")[-1], "ranks": str(ranks)} | times)
            print(*rows[-1].values(), flush=True)
    measure.write_rows(args.output, rows)


if __name__ == "__main__":
    main()
