"""Measures kiln beside its peers, and prints the results as Markdown. `make bench` builds what it needs and runs it.

Each file in sections/ is one section. Its docstring is the title, and its run(bench) returns the text.
"""
import argparse
import importlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Bench, CommandFailed

SECTIONS = sorted(path.stem for path in (ROOT / "bench/sections").glob("[a-z]*.py"))


def peer(text: str) -> tuple[str, str]:
    name, _, command = text.partition("=")
    if not name or not command.strip():
        raise argparse.ArgumentTypeError("must be NAME=COMMAND")
    return name, command


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--programs", type=Path, default=ROOT / "build/release/bin", metavar="DIR",
                        help="where kiln and the benchmark's programs are")
    parser.add_argument("--inputs", type=Path, default=ROOT / "build/bench", metavar="DIR",
                        help="where the inputs are; missing ones are generated there (default: build/bench)")
    parser.add_argument("--only", type=lambda text: text.split(","), action="extend", default=[], metavar="NAME,...",
                        help=f"just these sections ({', '.join(SECTIONS)}) or inputs (such as scan.obj)")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="times are the best of N (default: 3)")
    parser.add_argument("--peer", type=peer, action="append", default=[], metavar="NAME=COMMAND",
                        help="one more converter to time. {output} in the command is an empty folder, and {input} "
                             "the source, which otherwise comes last")
    parser.add_argument("--update", type=Path, metavar="FILE.md",
                        help="also put each section between the lines <!-- bench NAME --> and <!-- end --> there")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    for name in args.only:
        if name not in SECTIONS and "." not in name:
            parser.error(f"--only: {name} is neither a section ({', '.join(SECTIONS)}) nor an input's file name")
    return args


def describe_machine(rounds: int) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"{platform.freedesktop_os_release()['PRETTY_NAME']}. Best of {rounds}.\n")


def update(page: Path, name: str, text: str) -> None:
    place = re.compile(rf"(?<=<!-- bench {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    updated, count = place.subn(lambda _: f"\n{text}\n", page.read_text(), count=1)
    if count == 0:
        print(f"{page} has no <!-- bench {name} --> and <!-- end --> lines to put this between", file=sys.stderr)
    page.write_text(updated)


def main() -> None:
    args = parse_arguments()
    only_inputs = set(args.only) - set(SECTIONS)
    print(describe_machine(args.rounds))

    results = {}
    for name in [name for name in SECTIONS if name in args.only] or SECTIONS:
        section = importlib.import_module(f"sections.{name}")
        with tempfile.TemporaryDirectory(prefix="bench-", dir=args.programs.parent) as scratch:
            bench = Bench(args.programs.resolve(), args.inputs.resolve(), Path(scratch).resolve(), args.rounds,
                          dict(args.peer), only_inputs, args.update and args.update.parent / "images/convert.svg")
            if text := section.run(bench):
                print(f"## {section.__doc__}\n\n{text}", flush=True)
                results[name] = text
    if not results:
        sys.exit(f"no chosen section uses {', '.join(sorted(only_inputs))}")
    if args.update:
        for name, text in {"machine": describe_machine(args.rounds), **results}.items():
            update(args.update, name, text)


if __name__ == "__main__":
    try:
        main()
    except (CommandFailed, OSError) as error:
        sys.exit(str(error))
