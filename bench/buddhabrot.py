"""Time the Buddhabrot, and compute the time to reach a target error.

The error is the relative L2 distance, excluding edge pixels, from a much longer render with another
seed. Times are device times for cuda, and single-thread times for cpu.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import pfm


@dataclass
class Workload:
    iterations: int
    reference_power: int
    powers: range
    target_error: float


WORKLOADS = {
    "cuda": [Workload(20, 40, range(32, 38), 0.0025), Workload(1000, 36, range(29, 33), 0.011)],
    "cpu": [Workload(20, 34, range(27, 32), 0.011)],
}
RUN_COUNT = 2


def render_image(
    tracer: str, mode: str, iterations: int, power: int, seed: int
) -> tuple[dict[str, str], pfm.Image]:
    """Render 2**power values of c; return the CSV row and the image."""
    with tempfile.TemporaryDirectory() as directory:
        scene, image_path, results = (Path(directory, f) for f in ("b.txt", "b.pfm", "b.csv"))
        scene.write_text(f"buddhabrot iterations {iterations} points {2**power}\n")
        options = ["--seed", str(seed), "-o", str(image_path), "--results", str(results)]
        options += ["--threads", "1"] if mode == "cpu" else []
        subprocess.run([tracer, mode, str(scene), *options], check=True, capture_output=True)
        return next(csv.DictReader(results.read_text().splitlines())), pfm.read(image_path)


def compute_error(image: pfm.Image, reference: pfm.Image) -> float:
    actual, expected = (pixels[1:-1, 1:-1, 0].astype(np.float64) for pixels in (image, reference))
    return float(np.sqrt(np.sum((actual - expected) ** 2) / np.sum(expected**2)))


def measure_case(tracer: str, mode: str, case: Workload) -> list[dict[str, str]]:
    _, reference = render_image(tracer, mode, case.iterations, case.reference_power, 0)
    time_column = "gpu_s" if mode == "cuda" else "render_s"
    rows = []
    for power in case.powers:
        runs = [render_image(tracer, mode, case.iterations, power, 1 + i) for i in range(RUN_COUNT)]
        metrics, image = min(runs, key=lambda run: float(run[0][time_column]))
        seconds = float(metrics[time_column])
        rows.append(
            {
                "device": metrics["device"],
                "iterations": str(case.iterations),
                "log2_points": str(power),
                "hits_per_point": f"{float(metrics['hits']) / 2**power:.5f}",
                "seconds": f"{seconds:.4g}",
                "traced_hits_per_s": f"{float(metrics['traced_hits']) / seconds:.3g}",
                "error": f"{compute_error(image, reference):.4g}",
                **{key: metrics[key] for key in ("build_s", "render_s", "total_s")},
            }
        )
    return rows


def interpolate_time_to_error(rows: list[dict[str, str]], target_error: float) -> float:
    """Interpolate the seconds to `target_error` on log-log axes; NaN outside the measured range."""
    errors, times = (np.log([float(r[key]) for r in rows[::-1]]) for key in ("error", "seconds"))
    return float(np.exp(np.interp(np.log(target_error), errors, times, left=np.nan, right=np.nan)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=WORKLOADS)
    parser.add_argument("--tracer", default="build/tracer")
    args = parser.parse_args()
    rows = []
    for case in WORKLOADS[args.mode]:
        measured = measure_case(args.tracer, args.mode, case)
        milliseconds = 1e3 * interpolate_time_to_error(measured, case.target_error)
        summary = f"{case.target_error:.2%} error in {milliseconds:.1f} ms"
        print(f"{case.iterations} iterations: {summary}", file=sys.stderr)
        rows += measured
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
