"""The benchmark's table: a row for each scene and renderer, and the ratios between rows."""

import csv
from pathlib import Path

from measure import SETTINGS, TIMES, Row, write_rows

COLUMNS = (
    *("scene", "renderer", *SETTINGS, "tuning", *TIMES),
    *("relmse", "efficiency", "ratio", "gpu_ms_x_relmse", "mean_radiance", "mean_ratio"),
    *("matched_samples", "matched_relmse", "matched_process_s", "process_ratio", "library_ratio"),
)
PRINTED_COLUMNS = "render_s", "gpu_s", "process_s", "relmse", "efficiency", "ratio", "mean_ratio"


def is_tracer(row: Row) -> bool:
    return row["renderer"].startswith("tracer")


def find_row(rows: list[Row], scene: str, renderer: str) -> Row | None:
    return next((r for r in rows if (r["scene"], r["renderer"]) == (scene, renderer)), None)


def upsert_row(rows: list[Row], row: Row) -> None:
    """Replace the row with the same scene and renderer, or append `row` if there is none."""
    if old := find_row(rows, row["scene"], row["renderer"]):
        rows[rows.index(old)] = row
    else:
        rows.append(row)


def get_efficiency(row: Row) -> float:
    """On a GPU this uses device time, the only time available for both renderers."""
    if row.get("gpu_ms_x_relmse"):
        return 1 / float(row["gpu_ms_x_relmse"])
    return float(row["efficiency"])


def format_ratio(dividend: str | float | None, divisor: str | float | None) -> str:
    return f"{float(dividend) / float(divisor):.4g}" if dividend and divisor else ""


def update_ratios(rows: list[Row], scene: str) -> None:
    scene_rows = [row for row in rows if row["scene"] == scene]
    best_peer = max((get_efficiency(row) for row in scene_rows if not is_tracer(row)), default=None)
    if best_peer and len({(row["width"], row["height"], row["threads"]) for row in scene_rows}) > 1:
        raise ValueError(f"the rows of {scene} differ in size or threads; measure them all again")
    tracer, ospray = next(filter(is_tracer, scene_rows), {}), find_row(rows, scene, "ospray") or {}
    for row in scene_rows:
        row["ratio"] = format_ratio(get_efficiency(row), best_peer)
        row["mean_ratio"] = format_ratio(row.get("mean_radiance"), tracer.get("mean_radiance"))
        row["process_ratio"] = format_ratio(ospray.get("process_s"), row.get("matched_process_s"))
        row["library_ratio"] = format_ratio(ospray.get("library_s"), row.get("matched_process_s"))


def print_row(row: Row) -> None:
    numbers = (f"{row.get(key) or '-':>10}" for key in PRINTED_COLUMNS)
    print(f"{row['scene']:8}", *numbers, "", row["renderer"], flush=True)


def print_header() -> None:
    print_row({key: key for key in COLUMNS})


def read_table(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write_table(path: Path, rows: list[Row]) -> None:
    """Write `rows` as CSV, omitting columns that are empty in every row."""
    columns = [key for key in COLUMNS if any(row.get(key) for row in rows)]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_rows(path, [{key: row.get(key, "") for key in columns} for row in rows])
