"""Plot the benchmark table: each renderer's efficiency relative to the scene's best peer."""

from pathlib import Path

from matplotlib.figure import Figure  # type: ignore[import-not-found]

from measure import Row
from plot import COLORS, MARKERS, format_number
from table import is_tracer


def draw_ratios(rows: list[Row], image_path: Path) -> None:
    rows = [row for row in rows if row.get("ratio")]
    scenes = list(dict.fromkeys(row["scene"] for row in rows))
    figure = Figure(figsize=(8, 1.4 + 0.36 * len(scenes)), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    names = dict.fromkeys(row["renderer"] for row in sorted(rows, key=is_tracer, reverse=True))
    for index, name in enumerate(names):
        series = [row for row in rows if row["renderer"] == name]
        xs, ys = [float(r["ratio"]) for r in series], [scenes.index(r["scene"]) for r in series]
        style = {"color": COLORS[index % len(COLORS)], "marker": MARKERS[index % len(MARKERS)]}
        axes.scatter(xs, ys, label=f"{name} {series[0].get('version', '')}", zorder=3, **style)
        if is_tracer(series[0]):
            for point in zip(xs, ys, strict=True):
                axes.annotate(f"{point[0]:.2f}", point, (7, -3), textcoords="offset points")
    axes.axvline(1, color="#888888", linewidth=1)
    axes.set_yticks(range(len(scenes)), scenes)
    axes.set_ylim(len(scenes) - 0.5, -0.5)
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter(format_number)
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.set_xlabel("efficiency, 1 / (relmse x seconds), over that of the best peer")
    axes.set_title(next(filter(is_tracer, rows), rows[0]).get("device", ""), fontsize=9)
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    figure.savefig(image_path, dpi=100, metadata={"Software": None})
