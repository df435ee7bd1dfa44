"""Prints the shell text that a shim runs: the real program, with the run's words and variables.

Its arguments are the shim's path, and then those that the shim was given.
"""

# mypy: ignore-errors
import json
import os
import re
import shlex
import sys

# The options of `go test` that take no value. Any other takes the next word, unless it has an `=`.
GO_SWITCHES = re.compile(
    r"--?(test\.)?([acinvx]|race|[am]san|cover|short|json|failfast|fullpath|benchmem|trimpath"
    r"|work|modcacherw|linkshared|buildvcs|artifacts)$"
)
EXEC_OPTIONS_WITH_VALUES = {
    "-e",
    "--env",
    "--env-file",
    "-u",
    "--user",
    "-w",
    "--workdir",
    "--index",
}
STOP = """signal() {
  found=1
  for file in $(grep -l "$2" /proc/[0-9]*/environ); do
    process=${file%/environ}
    kill -s "$1" "${process#/proc/}" && found=0
  done
  return $found
} 2>/dev/null
signal INT "$1"
for second in 1 2 3 4; do signal 0 "$1" || exit; sleep 1; done
signal KILL "$1"
"""


def real_program(shim):
    """Return the program that would have been found if the shim were not on PATH."""
    own, name = os.path.split(shim)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if own in folders:
        folders = folders[folders.index(own) + 1 :]
    for folder in folders:
        path = os.path.join(folder or ".", name)
        if folder != own and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def restored(request):
    """Return the variables from which the command has dropped our part, with that part back."""
    variables = {}
    for name, parts in request["extended"].items():
        value = os.environ.get(name, "")
        missing = [part for part in parts if part not in value]
        if missing and name.endswith("PATH"):
            variables[name] = os.pathsep.join(filter(None, [missing[0], value, *missing[1:]]))
        elif missing:
            variables[name] = " ".join([value, *missing]).strip()
    return variables


def go_parts(words):
    """Split the words after `go test` into options, packages, and the test program's own."""
    options, packages = [], []
    for at, word in enumerate(words):
        if word in ("-args", "--args", "--"):
            return options, packages, words[at:]
        before = words[at - 1] if at else ""
        is_value = before.startswith("-") and "=" not in before and not GO_SWITCHES.match(before)
        if word.startswith("-") or is_value:
            options.append(word)
        else:
            packages.append(word)
    return options, packages, []


def go_list(go, folder, options, packages):
    """Return the import paths of these packages, as Go finds them from the folder."""
    tags = re.findall(r"(?:^|\0)--?tags[=\0]([^\0]*)", "\0".join(options))
    listing = [go, "list", "-e", "-find", *(f"-tags={tag}" for tag in tags), *packages]
    with os.popen(f"cd {shlex.quote(folder)} && {shlex.join(listing)}") as listed:
        return listed.read().splitlines()


def go_command(request, command):
    """Return `go test` with its packages narrowed to ours, or None if it tests none of those."""
    go, *words = command
    words.remove("test")
    folder = "."
    if words and words[0].partition("=")[0] == "-C":
        folder = words.pop(0).partition("=")[2] or words.pop(0)
    options, packages, rest = go_parts(words)
    our_options, ours, our_rest = go_parts(request["appended"])
    if ours and not request["bare"]:
        theirs = go_list(go, folder, options, packages)
        wanted = go_list(go, request["folder"], options, ours)
        ours = [package for package in wanted if package in theirs]
        if theirs and wanted and not ours:
            return None
    start = [go, "test"] if folder == "." else [go, "test", "-C", folder]
    # An option that Go does not know ends the list of packages, so the list goes first.
    return [*start, *(ours or packages), *options, *our_options, *rest, *our_rest]


def stoppable(command, mark):
    """Return shell text for `docker exec`, whose process outlives the client that started it.

    What starts in the container is marked by a variable, and a second `exec` stops all that has it.
    """
    at = command.index("exec") + 1
    while at < len(command) and command[at].startswith("-"):
        at += 2 if command[at] in EXEC_OPTIONS_WITH_VALUES else 1
    enter, inside = command[: at + 1], command[at + 1 :]
    variable = f"ROLLING_RUN={mark}"
    stop = shlex.join([*enter, "sh", "-c", STOP, "sh", variable])
    start = shlex.join([*enter, "env", variable, *inside])
    return f"trap {shlex.quote(f'{stop}; exit 130')} INT; {start}"


def main(shim, *arguments):
    own, name = os.path.split(shim)
    with open(os.path.join(own, "..", "request.json")) as file:
        request = json.load(file)
    program = real_program(shim)
    if not program:
        return f"echo {shlex.quote(f'sh: {name}: not found')} >&2; exit 127"
    command, variables = [program, *arguments], {}
    is_runner = re.search(request["starts"], " ".join([name, *arguments]))
    if is_runner or not request["appended"]:
        variables = restored(request)
    if is_runner:
        # A runner that a test starts is not ours.
        folders = os.environ["PATH"].split(os.pathsep)
        variables["PATH"] = os.pathsep.join(folder for folder in folders if folder != own)
        dropped = re.compile(f"({request['dropped']})(=.*)?")
        command = [word for word in command if not dropped.fullmatch(word)]
        if name == "go":
            command = go_command(request, command)
        else:
            command += request["appended"]
    if not command:
        return f"echo '{{}}' >>{shlex.quote(request['report'])}"
    exports = [f"export {key}={shlex.quote(value)}; " for key, value in variables.items()]
    verbs = [word for word in arguments[:-2] if word in ("exec", "run")]
    if re.fullmatch("(docker|podman)(-compose)?", name) and verbs[:1] == ["exec"]:
        return "".join(exports) + stoppable(command, os.path.basename(os.path.dirname(own)))
    return "".join(exports) + "exec " + shlex.join(command)


sys.stdout.buffer.write(os.fsencode(main(*sys.argv[1:])))
