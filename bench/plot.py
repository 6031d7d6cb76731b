"""Plot the CSVs of `tracer bench`: one image per sweep, with one panel per device."""

import argparse
import csv
from pathlib import Path

from matplotlib.axes import Axes  # type: ignore[import-not-found]
from matplotlib.figure import Figure  # type: ignore[import-not-found]
from matplotlib.ticker import FuncFormatter, NullFormatter  # type: ignore[import-not-found]

ROOT = Path(__file__).resolve().parent.parent
DEVICES = ("cpu", "cuda")
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "os^Dvx"
LABELS = {
    "step_ms": "ms per step",
    "render_ms": "ms per image",
    "pool_threads": "threads",
    "block_threads": "threads per block",
    "boids_a_million_cubes": "boids in a volume of 100 x 100 x 100",
}


def format_number(value: float, _position: int = 0) -> str:
    if value >= 1e6:
        return f"{value / 1e6:g}M"
    return f"{value / 1e3:g}k" if value >= 1e3 and value % 1e3 == 0 else f"{value:g}"


def draw_panel(axes: Axes, path: Path, device: str) -> None:
    """The first three columns are the series, the level and the time."""
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    series, level, time = list(rows[0])[:3]
    names = list(dict.fromkeys(row[level] for row in rows))
    is_categorical = "x" in names[0]
    positions = {name: 2.0**i if is_categorical else float(name) for i, name in enumerate(names)}
    for index, name in enumerate(dict.fromkeys(row[series] for row in rows)):
        points = [row for row in rows if row[series] == name]
        axes.loglog(
            [positions[row[level]] for row in points],
            [float(row[time]) for row in points],
            color=COLORS[index],
            marker=MARKERS[index],
            markerfacecolor="none",
            linewidth=1.4,
            label=name.lstrip("'"),
        )
    axes.set_xticks(sorted(positions.values()))
    axes.tick_params(axis="x", which="minor", bottom=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(format_number))
    if is_categorical:
        axes.set_xticklabels(names, fontsize=7, rotation=30)
    low, high = axes.get_ylim()
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_minor_formatter(
        FuncFormatter(format_number) if high < 12 * low else NullFormatter()
    )
    threads = (
        f", {rows[0]['threads']} threads" if device == "cpu" and "threads" not in level else ""
    )
    axes.set_title(rows[0]["device"] + threads, fontsize=9)
    axes.set_xlabel(LABELS.get(level, level))
    axes.set_ylabel(LABELS.get(time, time))
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    style = {"frameon": False, "fontsize": 8, "title_fontsize": 8}
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), title=series, **style)


def draw_sweep(name: str, results: Path, images: Path) -> Path:
    paths = {device: results / f"sweep-{name}-{device}.csv" for device in DEVICES}
    measured = [device for device in DEVICES if paths[device].exists()]
    figure = Figure(figsize=(4.6 * len(measured), 3.3), layout="constrained")
    for index, device in enumerate(measured, start=1):
        draw_panel(figure.add_subplot(1, len(measured), index), paths[device], device)
    image_path = images / f"sweep-{name}.png"
    figure.savefig(image_path, dpi=100, metadata={"Software": None})
    return image_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=ROOT / "results")
    parser.add_argument("--images", type=Path, default=ROOT / "docs" / "images")
    args = parser.parse_args()
    files = args.results.glob("sweep-*-*.csv")
    names = sorted({file.stem.removeprefix("sweep-").rsplit("-", 1)[0] for file in files})
    if not names:
        parser.error(f"{args.results} contains no sweep-*.csv; run `tracer bench` first")
    for name in names:
        print(draw_sweep(name, args.results, args.images))


if __name__ == "__main__":
    main()
