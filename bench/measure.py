"""Run one renderer on one scene with two seeds, and reduce the runs to a row of metrics."""

import csv
import math
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import compare
from peer import EXIT_SKIPPED

SEEDS = 0, 1
TIMES = "build_s", "render_s", "gpu_s", "total_s", "library_s", "process_s"
SETTINGS = "version", "device", "width", "height", "samples", "threads"

Row = dict[str, str]


class SkippedError(Exception):
    """The peer is not installed, or does not support the scene."""


@dataclass
class Measurement:
    settings: Row
    metrics: dict[str, float]

    def to_row(self) -> Row:
        return self.settings | {key: f"{value:.4g}" for key, value in self.metrics.items()}


def run_renderer(command: list[str], image: Path) -> Row:
    """Run tracer or peer.py with output to `image`; return its CSV row plus `process_s`."""
    results = image.with_suffix(".csv")
    command = [*command, "-o", str(image), "--results", str(results)]
    start = time.perf_counter()
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if process.returncode == EXIT_SKIPPED:
        raise SkippedError(process.stderr.strip())
    if process.returncode:
        raise ValueError(f"{' '.join(command)} failed:\n{process.stderr[-2000:]}")
    with results.open(newline="") as file:
        return next(csv.DictReader(file)) | {"process_s": str(seconds)}


def write_rows(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def measure_render(command: list[str]) -> Measurement:
    """Run `command` with two seeds; return the mean times and the relmse between the images."""
    with tempfile.TemporaryDirectory() as directory:
        images = {seed: Path(directory, f"{seed}.pfm") for seed in SEEDS}
        reports = [run_renderer([*command, "--seed", str(seed)], images[seed]) for seed in SEEDS]
        first, second = compare.load_pair(*images.values())
    relmse = compare.compute_relmse(first, second)
    metrics = {key: mean(float(r[key]) for r in reports) for key in TIMES if key in reports[0]}
    metrics |= {"relmse": relmse, "efficiency": 1 / (relmse * metrics["render_s"])}
    metrics["mean_radiance"] = float((first + second).mean() / 2)
    if gpu_seconds := metrics.pop("gpu_s", 0):
        metrics |= {"gpu_s": gpu_seconds, "gpu_ms_x_relmse": 1000 * gpu_seconds * relmse}
    return Measurement({key: reports[0].get(key, "") for key in SETTINGS}, metrics)


def measure_at_noise(command: list[str], previous: Measurement, relmse: float) -> Measurement:
    """Adjust the sample count, starting from `previous`, until the error is at most `relmse`."""

    def estimate_samples(render: Measurement) -> int:
        return math.ceil(int(render.settings["samples"]) * render.metrics["relmse"] / relmse)

    # relmse is only approximately proportional to 1 / samples, so each estimate is verified.
    while True:
        previous = measure_render([*command, "--samples", str(estimate_samples(previous))])
        if previous.metrics["relmse"] <= relmse:
            return previous
