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
# Shell that stops each process whose environment has the text $1. It sends an interrupt, waits up
# to four seconds, and then kills.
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
CONTAINER_PROGRAM = re.compile("(docker|podman)(-compose)?")
# `-tags=a` or `-tags a`, among words that are joined by NUL. The group is the value.
GO_TAGS = re.compile(r"(?:^|\0)--?tags[=\0]([^\0]*)")


def real_program(shim):
    """Return the program that would have been found if the shim were not on PATH."""
    shim_folder, name = os.path.split(shim)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if shim_folder in folders:
        folders = folders[folders.index(shim_folder) + 1 :]
    for folder in folders:
        path = os.path.join(folder or ".", name)
        if folder != shim_folder and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def restored_variables(request):
    """Return the variables that the command has overwritten, with our additions restored."""
    variables = {}
    for name, parts in request["extended"].items():
        value = os.environ.get(name, "")
        missing = [part for part in parts if part not in value]
        if not missing:
            continue
        if name.endswith("PATH"):
            # Our first folder has the hook or the shim, which must be found before any other.
            first, *others = missing
            variables[name] = os.pathsep.join(part for part in (first, value, *others) if part)
        else:
            variables[name] = " ".join([value, *missing]).strip()
    return variables


def go_parts(words):
    """Split the words after `go test` into options, packages, and the test program's own."""
    options = []
    packages = []
    previous = ""
    for index, word in enumerate(words):
        if word in ("-args", "--args", "--"):
            return options, packages, words[index:]
        if word.startswith("-") or go_takes_value(previous):
            options.append(word)
        else:
            packages.append(word)
        previous = word
    return options, packages, []


def go_takes_value(word):
    """Say whether a word is an option of `go test` whose value is the next word."""
    return word.startswith("-") and "=" not in word and not GO_SWITCHES.match(word)


def go_folder(words):
    """Return the folder that a leading `-C` gives, and the words after that."""
    if not words:
        return ".", words
    flag, _, folder = words[0].partition("=")
    if flag != "-C":
        return ".", words
    if folder:
        return folder, words[1:]
    return words[1], words[2:]


def go_list(go, folder, options, packages):
    """Return the import paths of these packages, as Go finds them from the folder."""
    tag_flags = [f"-tags={tags}" for tags in GO_TAGS.findall("\0".join(options))]
    listing = [go, "list", "-e", "-find", *tag_flags, *packages]
    with os.popen(f"cd {shlex.quote(folder)} && {shlex.join(listing)}") as output:
        return output.read().splitlines()


def go_command(request, command):
    """Return `go test` with its packages narrowed to ours, or None if it tests none of those."""
    go, *words = command
    words.remove("test")
    folder, words = go_folder(words)
    options, packages, test_arguments = go_parts(words)
    our_options, our_packages, our_test_arguments = go_parts(request["appended"])
    if our_packages and not request["bare"]:
        tested = go_list(go, folder, options, packages)
        wanted = go_list(go, request["folder"], options, our_packages)
        our_packages = [package for package in wanted if package in tested]
        if tested and wanted and not our_packages:
            return None

    narrowed = [go, "test"]
    if folder != ".":
        narrowed += ["-C", folder]
    # An option that Go does not know ends the list of packages, so the list goes first.
    narrowed += our_packages or packages
    return [*narrowed, *options, *our_options, *test_arguments, *our_test_arguments]


def runner_command(request, name, command):
    """Return the runner's command with the run's words, or None if it has nothing to run."""
    dropped = re.compile(f"({request['dropped']})(=.*)?")
    kept = [word for word in command if not dropped.fullmatch(word)]
    if name == "go":
        return go_command(request, kept)
    return kept + request["appended"]


def enters_container(name, arguments):
    """Say whether the call is an `exec` in a running container, and not a `run` of a new one."""
    if not CONTAINER_PROGRAM.fullmatch(name):
        return False
    for word in arguments[:-2]:  # the container and its command are still to come
        if word in ("exec", "run"):
            return word == "exec"
    return False


def stoppable(command, run_id):
    """Return shell text for `docker exec`, whose process outlives the client that started it.

    We tag the processes in the container with an environment variable, and a second `exec` stops
    every tagged process.
    """
    container = command.index("exec") + 1
    while container < len(command) and command[container].startswith("-"):
        container += 2 if command[container] in EXEC_OPTIONS_WITH_VALUES else 1
    enter = command[: container + 1]
    inner_command = command[container + 1 :]
    variable = f"ROLLING_RUN={run_id}"
    start = shlex.join([*enter, "env", variable, *inner_command])
    stop = shlex.join([*enter, "sh", "-c", STOP, "sh", variable])
    on_interrupt = shlex.quote(f"{stop}; exit 130")
    return f"trap {on_interrupt} INT; {start}"


def main(shim, *arguments):
    """Return the shell text that takes the place of this call of the shim."""
    shim_folder, name = os.path.split(shim)
    run_folder = os.path.dirname(shim_folder)
    with open(os.path.join(run_folder, "request.json")) as file:
        request = json.load(file)
    program = real_program(shim)
    if not program:
        message = shlex.quote(f"sh: {name}: not found")
        return f"echo {message} >&2; exit 127"

    command = [program, *arguments]
    variables = {}
    is_runner = re.search(request["starts"], " ".join([name, *arguments]))
    if is_runner or not request["appended"]:
        variables = restored_variables(request)
    if is_runner:
        # Remove the shim from PATH, so that it does not affect a runner that a test starts.
        folders = os.environ["PATH"].split(os.pathsep)
        variables["PATH"] = os.pathsep.join(folder for folder in folders if folder != shim_folder)
        command = runner_command(request, name, command)
    if not command:
        # An empty report says that the runner was reached, and had none of the tests.
        return f"echo '{{}}' >>{shlex.quote(request['report'])}"

    exports = "".join(f"export {key}={shlex.quote(value)}; " for key, value in variables.items())
    if enters_container(name, arguments):
        return exports + stoppable(command, os.path.basename(run_folder))
    return exports + "exec " + shlex.join(command)


sys.stdout.buffer.write(os.fsencode(main(*sys.argv[1:])))
