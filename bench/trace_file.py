"""Reads the task graph out of a trace that kiln wrote with `-j 1 --trace FILE`, and prints it by stage.

    trace_file.py FILE
"""
import json
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

Times = defaultdict[str, float]  # Milliseconds for each stage.
MANY_CORES = 16


@dataclass
class Span:
    category: str
    name: str
    begin: int  # Nanoseconds.
    end: int
    children: list["Span"] = field(default_factory=list)


@dataclass
class Graph:
    work: Times  # All the time that one thread took.
    serial: Times  # The part of that outside every parallel loop.
    path: Times  # The critical path: the serial part, and each loop's longest task in the same sense.
    on_many_cores: float  # With each loop as long as its path or its share of the cores, and no limit from memory.


def read(path: Path) -> Span:
    events = json.loads(path.read_text())["traceEvents"]
    if any(event["tid"] != 1 for event in events):
        raise ValueError(f"{path} has several threads; trace with -j 1")
    spans = [Span(e["cat"], e["name"], begin := round(e["ts"] * 1000), begin + round(e["dur"] * 1000)) for e in events]
    root, *rest = spans
    stack = [root]
    for span in reversed(rest):  # They are in the order of their ends, so a parent now comes before its children.
        while len(stack) > 1 and span.end <= stack[-1].begin:
            stack.pop()
        stack[-1].children.append(span)
        stack.append(span)
    return root


def total(times: Times) -> float:
    return sum(times.values())


def summed(parts: list[Times]) -> Times:
    result: Times = defaultdict(float)
    for part in parts:
        for stage, time in part.items():
            result[stage] += time
    return result


def graph_of(span: Span, stage: str = "other") -> Graph:
    """Time counts for the innermost stage around it."""
    stage = span.name if span.category == "stage" else stage
    parts = [graph_of(child, stage) for child in span.children]
    alone = (span.end - span.begin - sum(child.end - child.begin for child in span.children)) / 1e6
    own = defaultdict(float, {stage: alone})
    work = summed([own, *(part.work for part in parts)])
    if span.category == "loop":
        return Graph(work, defaultdict(float), max((part.path for part in parts), key=total),
                     max(total(work) / MANY_CORES, *(part.on_many_cores for part in parts)))
    return Graph(work, summed([own, *(part.serial for part in parts)]), summed([own, *(part.path for part in parts)]),
                 alone + sum(part.on_many_cores for part in parts))


def main(path: Path) -> None:
    graph = graph_of(read(path))
    print(f"{'ms':16}{'work':>10}{'serial':>10}{'path':>10}")
    for stage, time in sorted(graph.work.items(), key=lambda item: -item[1]):
        print(f"{stage:16}{time:10.1f}{graph.serial[stage]:10.1f}{graph.path[stage]:10.1f}")
    work = total(graph.work)
    print(f"{'all':16}{work:10.1f}{total(graph.serial) / work:10.1%}{total(graph.path) / work:10.1%}")
    print(f"{MANY_CORES} cores would gain at most {work / graph.on_many_cores:.1f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
