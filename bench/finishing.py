#!/usr/bin/env python3
"""Measure the gains of --noise and --denoise on the benchmark scenes."""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import compare
import generate
import measure
from compare import Pixels

ROOT = Path(__file__).resolve().parent.parent
TILE_SIZE = 32
UNIFORM_SAMPLES = 64
DENOISED_SAMPLES = 16
MAX_ATTEMPTS = 3


@dataclass
class RenderPair:
    """The images of two seeds, and their mean times and sample count."""

    first: Pixels
    second: Pixels
    seconds: float
    total_seconds: float
    samples: float


def render_pair(command: list[str], seeds: tuple[int, int] = (0, 1)) -> RenderPair:
    with tempfile.TemporaryDirectory() as directory:
        images = [Path(directory, f"{seed}.pfm") for seed in seeds]
        rows = [measure.run_renderer([*command, "--seed", image.stem], image) for image in images]
        first, second = compare.load_pair(*images)
    seconds, total, samples = (
        sum(float(row[key]) for row in rows) / 2 for key in ("render_s", "total_s", "samples")
    )
    return RenderPair(first, second, seconds, total, samples)


def get_max_tile_error(pair: RenderPair) -> float:
    """Return the maximum relative RMS error over all tiles."""
    squares = (pair.first - pair.second) ** 2 / 2 / (((pair.first + pair.second) / 2) ** 2 + 0.01)
    rows, columns = squares.shape[0] // TILE_SIZE, squares.shape[1] // TILE_SIZE
    cropped = squares[: rows * TILE_SIZE, : columns * TILE_SIZE]
    tiles = cropped.reshape(rows, TILE_SIZE, columns, TILE_SIZE, 3)
    return float(np.sqrt(tiles.mean((1, 3, 4)).max()))


def render_adaptive_pair(command: list[str], error: float) -> RenderPair:
    """Search for the --noise threshold at which the maximum tile error is just below `error`."""
    threshold, attempts = error, []
    for _ in range(MAX_ATTEMPTS):
        attempts.append(render_pair([*command, "--noise", f"{threshold:.5f}"]))
        error_ratio = get_max_tile_error(attempts[-1]) / error
        if 0.93 <= error_ratio <= 1:
            break
        threshold = min(threshold * 0.97 / error_ratio, 1)
    accepted = [pair for pair in attempts if get_max_tile_error(pair) <= error]
    return min(accepted, key=lambda pair: pair.seconds) if accepted else attempts[-1]


def compute_error(pair: RenderPair, reference: RenderPair) -> float:
    """Return the relmse of `pair`. The product of two references' errors cancels their noise."""
    a, b = reference.first, reference.second
    scale = ((a + b) / 2) ** 2 + 0.01
    errors = [(image - a) * (image - b) / scale for image in (pair.first, pair.second)]
    return float(np.mean(errors))


def measure_scene(command: list[str]) -> dict[str, float]:
    uniform = render_pair([*command, "--samples", str(UNIFORM_SAMPLES)], (2, 3))
    adaptive = render_adaptive_pair(command, get_max_tile_error(uniform))
    noisy_command = [*command, "--samples", str(DENOISED_SAMPLES)]
    noisy, denoised = render_pair(noisy_command), render_pair([*noisy_command, "--denoise"])
    return {
        "uniform_s": uniform.seconds,
        "uniform_worst_tile": get_max_tile_error(uniform),
        "adaptive_s": adaptive.seconds,
        "adaptive_worst_tile": get_max_tile_error(adaptive),
        "adaptive_samples": adaptive.samples,
        "adaptive_gain": uniform.seconds / adaptive.seconds,
        "noisy_relmse": compute_error(noisy, uniform),
        "denoised_relmse": compute_error(denoised, uniform),
        "denoising_gain": compute_error(noisy, uniform) / compute_error(denoised, uniform),
        "denoising_s": denoised.total_seconds - noisy.total_seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracer", type=Path, default=ROOT / "build" / "tracer")
    parser.add_argument("--scenes", type=Path, required=True, help="written by generate.py")
    parser.add_argument("--mode", default="cpu")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "results" / "finishing.csv")
    args = parser.parse_args()
    rows = []
    for scene in generate.SCENES:
        command = [str(args.tracer.resolve()), args.mode, str(args.scenes / f"{scene}.txt")]
        metrics = measure_scene(command)
        rows.append({"scene": scene} | {k: f"{v:.3g}" for k, v in metrics.items()})
        print(*rows[-1].values(), flush=True)
    measure.write_rows(args.output, rows)


if __name__ == "__main__":
    main()
