"""Run the benchmarks and print a Markdown table. Exits 1 if a figure is over its budget."""

from __future__ import annotations

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from evals import PLUGIN
from evals.benchmarks.common import Row

HEADER = "| Benchmark | Measured | Budget | Baseline | Result |\n|---|---|---|---|---|"


def names() -> list[str]:
    found = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    return [name for name in found if name != "common" and not name.startswith("_")]


def line(row: Row) -> str:
    amounts = [f"{round(number, 2):g} {row.unit}" for number in (row.value, row.budget)]
    cells = [row.name, *amounts, row.baseline, "ok" if row.ok else "over budget"]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python3 -m evals.benchmarks", description=__doc__)
    parser.add_argument("name", nargs="*", help=f"any of: {', '.join(names())} (default: all)")
    chosen = parser.parse_args(argv).name or names()
    unknown = set(chosen) - set(names())
    if unknown:
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(names())}")
    sys.path.insert(0, str(PLUGIN / "lib"))
    print(HEADER, flush=True)
    within = True
    for name in chosen:
        for row in importlib.import_module(f"evals.benchmarks.{name}").measure():
            print(line(row), flush=True)
            within &= row.ok
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
