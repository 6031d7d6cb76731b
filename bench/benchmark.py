#!/usr/bin/env python3
"""Measure tracer's efficiency, 1 / (relmse x render_s), against OSPRay, Cycles and Mitsuba.

Options after `--` are passed to tracer.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import generate
import table
from measure import Row, SkippedError, measure_at_noise, measure_render
from peer import PEERS
from peer_tuning import TUNING

BENCH = Path(__file__).resolve().parent
SCENE_DIRECTORY = BENCH.parent / "build/scenes"
RENDERERS = [*PEERS, "tracer"]  # tracer is last because it also has to match OSPRay's relmse


def get_options(scene: str, args: Namespace) -> list[str]:
    options = [str(args.scenes / f"{scene}.txt"), "--threads", str(args.threads)]
    for option in "size", "samples", "isa":
        if value := getattr(args, option):
            options += [f"--{option}", value]
    return options


def measure_peer(scene: str, peer: str, args: Namespace) -> Row:
    tuning = TUNING[peer].get(scene, "")
    command = [sys.executable, str(BENCH / "peer.py"), peer, *get_options(scene, args)]
    command += ["--device", "cpu" if args.device == "cpu" else "cuda", "--tune", *tuning.split()]
    return {"scene": scene, "renderer": peer, "tuning": tuning} | measure_render(command).to_row()


def measure_tracer(scene: str, options: list[str], args: Namespace, ospray: Row | None) -> Row:
    command = [str(args.tracer.resolve()), args.device, *get_options(scene, args), *options]
    run = measure_render(command)
    row = {"scene": scene, "renderer": " ".join(["tracer", args.device, *options])} | run.to_row()
    if ospray:
        matched = measure_at_noise(command, run, float(ospray["relmse"])).to_row()
        row |= {f"matched_{key}": matched[key] for key in ("samples", "relmse", "process_s")}
    return row


def get_tracer_variants(args: Namespace) -> list[list[str]]:
    if not args.sweep:
        return [args.options]
    option, *values = args.sweep
    return [[*args.options, f"--{option}", value] for value in values]


def measure_scene(scene: str, args: Namespace, rows: list[Row]) -> bool:
    """Update `rows` for `scene`. Return False if a peer failed; the others are still measured."""
    succeeded = True
    for peer in (name for name in PEERS if name in args.renderers):
        try:
            table.upsert_row(rows, measure_peer(scene, peer, args))
        except SkippedError as reason:
            print(f"{scene:8} skipped {peer}: {reason}", flush=True)
        except ValueError as error:
            print(f"benchmark.py: {error}", file=sys.stderr)
            succeeded = False
    if "tracer" in args.renderers:
        ospray = table.find_row(rows, scene, "ospray")
        for options in get_tracer_variants(args):
            table.upsert_row(rows, measure_tracer(scene, options, args, ospray))
    table.update_ratios(rows, scene)
    return succeeded


def write_plot(rows: list[Row], image_path: Path) -> None:
    try:
        import peers_plot
    except ImportError as reason:
        print(f"skipped {image_path}: {reason}")
    else:
        peers_plot.draw_ratios(rows, image_path)


def parse_arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--device", "--mode", choices=["cpu", "cuda", "hybrid"], default="cpu")
    add("--isa", choices=["avx2"], help="restrict every renderer to this instruction set")
    add("--tracer", type=Path, default=BENCH.parent / "build/tracer", metavar="PATH")
    add("--renderers", nargs="+", choices=RENDERERS, help="default: all that run on the device")
    add("--alone", dest="renderers", action="store_const", const=["tracer"], help="run no peers")
    add("--update", action="store_true", help="keep the CSV's rows that are not measured again")
    add("--scenes", type=Path, default=SCENE_DIRECTORY, metavar="DIR", help="generated if missing")
    add("--only", nargs="+", default=generate.SCENES, metavar="SCENE", help="names in --scenes")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--size", metavar="WxH", help="default: each scene's")
    add("--samples", help="default: each scene's")
    add("--sweep", nargs="+", metavar="ARG", help="a tracer option and values: block 8x8 32x20")
    add("--results", type=Path, default=BENCH.parent / "results", metavar="DIR")
    add("-o", "--output", type=Path, metavar="CSV", help="default, with peers: in --results")
    add("options", nargs="*", help="passed to tracer")
    args = parser.parse_args()
    on_cpu = args.device == "cpu"
    args.renderers = args.renderers or (RENDERERS if on_cpu else ["mitsuba", "tracer"])
    if not args.output and (args.update or args.renderers != ["tracer"]):
        suffix = "-gpu" if not on_cpu else f"-{args.isa}" if args.isa else ""
        args.output = args.results / f"peers{suffix}.csv"
    return args


def main() -> None:
    args = parse_arguments()
    succeeded = True
    try:
        required_scenes = set(args.only) & set(generate.SCENES)
        if not all((args.scenes / f"{scene}.txt").exists() for scene in required_scenes):
            generate.write_scenes(args.scenes)
        rows = table.read_table(args.output) if args.update and args.output.exists() else []
        table.print_header()
        for scene in args.only:
            succeeded &= measure_scene(scene, args, rows)
            for row in rows:
                if row["scene"] == scene:
                    table.print_row(row)
            if args.output and rows:
                table.write_table(args.output, rows)
        if any(row.get("ratio") for row in rows):
            write_plot(rows, args.output.with_suffix(".png"))
    except (OSError, ValueError) as error:
        sys.exit(f"benchmark.py: {error}")
    sys.exit(0 if succeeded else 1)


if __name__ == "__main__":
    main()
