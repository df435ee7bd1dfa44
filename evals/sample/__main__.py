"""Build the sample repository."""

import argparse
from pathlib import Path

from evals.sample import build

parser = argparse.ArgumentParser(prog="python3 -m evals.sample", description=__doc__)
parser.add_argument("folder", type=Path, help="a new or empty folder")
try:
    print(build(parser.parse_args().folder))
except OSError as error:
    parser.exit(1, f"{error}\n")
