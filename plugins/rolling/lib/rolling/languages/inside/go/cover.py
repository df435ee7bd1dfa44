"""Runs Go's `cover` tool, and puts the recorder's probes in the files that it writes.

That tool reads the files on disk, and not the overlay. So it counts the project's own statements,
and the project's coverage is what it would be without us, but what it writes has lost the probes.
Where a request has other text for a file, the tool is given that.

The arguments are the plan that languages/go_recording.py wrote, and then the tool's command.
"""

# mypy: ignore-errors
import json
import os
import sys
from pathlib import Path


def run(command):
    """Run a program, and return its exit code."""
    return os.spawnv(os.P_WAIT, command[0], command)


def restore_probes(covered, insertions):
    """Insert a file's probes into its instrumented copy, unless the tool has moved their places."""
    # The tool adds one line at the top, so the numbers of lines serve as indexes.
    lines = covered.read_bytes().split(b"\n")
    for number, before, text in reversed(insertions):
        start = before.encode("utf-8", "surrogateescape")
        if not lines[number].startswith(start):
            return
        lines[number] = start + text.encode() + lines[number][len(start) :]
    covered.write_bytes(b"\n".join(lines))


def pass_over_recorder(tool, covered):
    """Run the tool on an empty package, and then write the recorder's code into its output."""
    clause = b"\npackage recorder\n"
    gap = b"// The code goes here."
    empty = covered.with_name("empty.go")
    empty.write_bytes(clause + gap + b"\n")
    code = run([*tool, str(empty)])
    if code == 0:
        _, _, recorder = Path(__file__).with_name("recorder.go").read_bytes().partition(clause)
        covered.write_bytes(covered.read_bytes().replace(gap, recorder))
    return code


def main(plan_file, *command):
    """Run the tool, and return its exit code."""
    if "-outfilelist" not in command:
        return run(command)  # Go is asking for the tool's version.
    plan = json.loads(Path(plan_file).read_text())
    first_source = command.index("-outfilelist") + 2
    sources = command[first_source:]
    # The output list may begin with a file of coverage variables, before one file per source.
    outputs = Path(command[first_source - 1]).read_text().splitlines()[-len(sources) :]

    if sources[0] in plan["recorders"]:
        # A pattern such as `-coverpkg=./...` includes the recorder, which must not affect coverage.
        return pass_over_recorder(command[:first_source], Path(outputs[0]))

    texts = [plan["overlaid"].get(os.path.abspath(source), source) for source in sources]
    code = run([*command[:first_source], *texts])
    if code == 0:
        for source, output in zip(sources, outputs):
            restore_probes(Path(output), plan["insertions"].get(os.path.abspath(source), []))
    return code


sys.exit(main(*sys.argv[1:]))
