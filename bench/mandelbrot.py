#!/usr/bin/env python3
"""Time the Mandelbrot workloads, and print a CSV. Options after `--` are passed to tracer."""

import argparse
import csv
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ZOOM = "size 3840 2160\nmandelbrot center -0.743639266077433 0.131824786875559 iterations 8000"
DEEP = (
    "mandelbrot center -0.743643887037158704752191506114774 0.131825904205311970493132056385139"
    " height 4e-25 iterations 100000"
)
TIMES = "build_s", "render_s", "gpu_s"


def get_view_height(frame: int) -> float:
    return float(4 * 2 ** (-0.7 * frame / 60))


def make_workloads() -> dict[str, str]:
    scenes = {}
    for method in "plain", "auto":
        for frame in 600, 1800, 3180:
            scenes[f"{frame}-{method}"] = f"{ZOOM} height {get_view_height(frame)} method {method}"
        scenes[f"zoom-{method}"] = (
            f"{ZOOM} height 4 to {get_view_height(3180)} frames 180 hold 20 method {method}"
        )
    scenes["deep"] = f"size 960 540\n{DEEP}"
    scenes["deep-loose"] = f"size 960 540\n{DEEP} tolerance {2**-24}"
    scenes["deep-4k"] = f"size 3840 2160\n{DEEP}"
    scenes["deep-4k-loose"] = f"size 3840 2160\n{DEEP} tolerance {2**-24}"
    return scenes


def get_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_workload(command: list[str], text: str) -> tuple[list[float], str]:
    """Return ([TIMES summed over all frames..., process CPU time], device name)."""
    with tempfile.TemporaryDirectory() as directory:
        scene, results = Path(directory, "scene.txt"), Path(directory, "results.csv")
        scene.write_text(f"samples 1\n{text}\n")
        frames = ["--frames", "0:179"] if "frames" in text else []
        files = [str(scene), "--no-output", "--results", str(results)]
        before = get_cpu_seconds()
        subprocess.run([*command[:2], *files, *frames, *command[2:]], check=True, stdout=sys.stderr)
        with results.open(newline="") as file:
            rows = list(csv.DictReader(file))
    times = [sum(float(row[name]) for row in rows) for name in TIMES]
    return [*times, get_cpu_seconds() - before], rows[0]["device"]


def main() -> None:
    scenes = make_workloads()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/tracer")
    parser.add_argument("--mode", default="cpu", choices=["cpu", "cuda", "hybrid"])
    parser.add_argument("--workloads", nargs="+", default=list(scenes), choices=list(scenes))
    parser.add_argument("--runs", type=int, default=3, help="the minimum of each time is reported")
    parser.add_argument("options", nargs="*")
    args = parser.parse_args()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["workload", "mode", "device", *TIMES, "process_cpu_s"])
    for name in args.workloads:
        command = [args.program, args.mode, *args.options]
        runs = [time_workload(command, scenes[name]) for _ in range(args.runs)]
        min_times = [f"{min(run[0][i] for run in runs):.6f}" for i in range(len(TIMES) + 1)]
        writer.writerow([name, args.mode, runs[0][1], *min_times])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
