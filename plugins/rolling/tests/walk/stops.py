"""Lets the toolkit and its test command stop, and wait while the walk looks or meddles."""

import itertools
import os
import select
import sys

_numbers = itertools.count()


class Stops:
    """Two named pipes. A process writes a line to the first, and waits for one from the second.

    Each call has its own pair, so that a run that outlives a killed toolkit reaches no later call.
    """

    def __init__(self, folder):
        self.stem = f"{folder}/pipe-{next(_numbers)}"
        self.paths = [f"{self.stem}.stop", f"{self.stem}.go"]
        for path in self.paths:
            os.mkfifo(path)
        self.stop, self.go = (os.open(path, os.O_RDWR) for path in self.paths)
        self.ended, self.alive = os.pipe()  # only the fork keeps `alive` open

    def join(self, *, before_processes):
        """In the fork, give the test command the pipes, and stop before each process if asked."""
        os.environ["WALK_PIPE"] = self.stem

        def audit(event, _):
            if event == "subprocess.Popen":
                os.write(self.stop, b"process\n")
                os.read(self.go, 1)

        if before_processes:
            sys.addaudithook(audit)

    def serve(self, pid, command):
        """Tell `command` of each stop until the fork ends, and return its wait status."""
        os.close(self.alive)
        while self.ended not in select.select([self.stop, self.ended], [], [])[0]:
            for line in os.read(self.stop, 65536).decode().splitlines():
                what, *tests = line.split()
                if what == "process":
                    command.between_runs()
                elif command:
                    command.at_run(tests)
                os.write(self.go, b"\n")
        return os.waitpid(pid, 0)[1]

    def close(self):
        for path in self.paths:
            os.unlink(path)
        for descriptor in (self.stop, self.go, self.ended):
            os.close(descriptor)
