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


def go_folders(go, options, packages):
    """Return the folders of these packages, as Go finds them from where it is called."""
    tags = re.findall(r"(?:^|\0)--?tags[=\0]([^\0]*)", "\0".join(options))
    listing = [*go, "list", "-e", "-find", "-f", "{{.Dir}}", *(f"-tags={tag}" for tag in tags)]
    with os.popen(shlex.join([*listing, *packages])) as listed:
        return [os.path.realpath(line) for line in listed.read().splitlines() if line]


def go_command(request, command):
    """Return `go test` with its packages narrowed to ours, or None if it tests none of those."""
    at = command.index("test", 1)
    options, packages, rest = go_parts(command[at + 1 :])
    our_options, ours, our_rest = go_parts(request["appended"])
    if ours and not request["bare"]:
        theirs = go_folders(command[:at], options, packages)
        wanted = go_folders([command[0], "-C", request["folder"]], options, ours)
        ours = [folder for folder in wanted if folder in theirs]
        if theirs and wanted and not ours:
            return None
    # An option that Go does not know ends the list of packages, so the list goes first.
    return [*command[: at + 1], *(ours or packages), *options, *our_options, *rest, *our_rest]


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
        if name == "go":
            command = go_command(request, command)
        else:
            command += request["appended"]
    if not command:
        return f"echo '{{}}' >>{shlex.quote(request['report'])}"
    exports = [f"export {key}={shlex.quote(value)}; " for key, value in variables.items()]
    return "".join(exports) + "exec " + shlex.join(command)


sys.stdout.buffer.write(os.fsencode(main(*sys.argv[1:])))
