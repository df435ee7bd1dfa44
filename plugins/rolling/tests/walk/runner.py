"""Walks seed after seed, and reports."""

import argparse
import os
import shutil
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from walk import moves
from walk.checks import CHECKS, Fault
from walk.person import Person
from walk.toolkit import Toolkit

STEPS_A_SEED = 100
THIS_CHECKOUT = Path(__file__).resolve().parents[4]
MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


def walk(toolkit, seed, steps, folder, checks=CHECKS, counts=None):
    """Walk one seed in an empty folder, and return its counts. A fault brings the steps so far."""
    person = Person(seed, folder, toolkit, checks, counts)
    step = 0
    try:
        moves.settle_in(person)
        for step in range(1, steps + 1):
            move = moves.choose(person)
            person.log.append(f"[{step}] {move.__name__}")
            person.counts.update(["steps", move.__name__])
            move(person)
    except Exception as error:
        story = "\n".join(line if line[0] == "[" else f"    {line}" for line in person.log)
        print(f"{story}\nSeed {seed} failed at step {step}: {error}", flush=True)
        raise
    return person.counts


def main():
    parser = argparse.ArgumentParser("walk", description="Walk at random, checking each step.")
    parser.add_argument("steps", type=int, help=f"in all. Each seed takes {STEPS_A_SEED}")
    parser.add_argument("seed", type=int, nargs="?", default=0, help="the first")
    parser.add_argument("checkout", type=Path, nargs="?", default=THIS_CHECKOUT)
    names = {"nargs": "+", "choices": CHECKS, "metavar": "CHECK"}
    parser.add_argument("--only", **names, default=CHECKS, help=f"of: {', '.join(CHECKS)}")
    parser.add_argument("--skip", **names, default=[], help="go on past these")
    parser.add_argument("--keep", action="store_true", help="keep the folders of seeds that fail")
    args = parser.parse_args()
    toolkit, checks = Toolkit(args.checkout), set(args.only).difference(args.skip)
    counts, faults, seed = Counter(), {}, args.seed
    while (left := args.steps - counts["steps"]) > 0:
        folder = tempfile.mkdtemp(prefix=f"walk-{seed}-", dir=MEMORY)
        taken = counts["steps"]
        try:
            walk(toolkit, seed, min(left, STEPS_A_SEED), folder, checks, counts)
        except Fault as fault:
            faults[seed] = fault.check
        except Exception:  # one seed's surprise should not end a long run
            traceback.print_exc()
            faults[seed] = "the walk's own error"
        if args.keep and seed in faults:
            print(f"Its folder is {folder}")
        else:
            shutil.rmtree(folder)
        seed += 1
        if counts["steps"] == taken:  # it failed in setting up, and so would the next
            break
    totals = ("steps", "kills", "passes", "exercises", "references", "ways home", "denials", "logs")
    print(", ".join(f"{counts.pop(name, 0):,} {name}" for name in totals))
    print("Moves:", ", ".join(f"{name} {count}" for name, count in sorted(counts.items())))
    failed = ", ".join(f"{number} ({check})" for number, check in faults.items())
    print(f"Seeds {args.seed} to {seed - 1}, {sum(os.times()[:4]):.0f} CPU seconds.", end=" ")
    print(f"Failed: {failed}" if faults else "None failed.")
    return bool(faults)
