"""Keeps a coding session from coming across the lesson or its answer by accident."""

import os

from rolling.hooks.clone import within
from rolling.hooks.event import Event
from rolling.hooks.shell import Command
from rolling.hooks.stored import Data
from rolling.learner import places

# These reach the coding agent, so they say what to do instead and nothing of why.
_CLOSED = "That is not available in this session. Work from this branch's own code and history."
_TOO_WIDE = (
    "That search would enter a folder that is not available in this session. Search a narrower "
    "folder of the project, or leave out .rolling (grep --exclude-dir=.rolling, "
    "git grep -- ':!.rolling', or the glob '!.rolling')."
)
_OTHER_REFS = ("--all", "--branches", "--remotes", "--reflog", "--walk-reflogs", "--glob")
_NAMES_NO_REF = ("add", "commit", "status", "stash", "rm", "mv", "clean", "ls-files", "config")
_TAKES_TEXT = ("--grep", "--author", "-S", "-G", "-e")
_NARROWS = ("--include", "--glob", "-g", "--type", "-t", "-name", "-iname")


def check(event: Event) -> "Data | None":
    closed = _closed(event)
    if event.tool == "Skill":
        skill = event.input.get("skill", "").strip().lstrip("/")
        reason = _CLOSED * (
            skill.startswith(("rolling:", "rolling-")) or skill in ("lesson", "task")
        )
    elif event.shell:
        from rolling.hooks.allow import allowed

        reasons = (_command(event, command, closed) for command in event.commands())
        reason = "" if allowed(event) else next(filter(None, reasons), "")
    else:
        reason = _file_tool(event, closed)
    return event.decide("deny", reason) if reason else None


def _closed(event: Event) -> list[str]:
    plugin = os.path.join(os.path.dirname(__file__), "../../..")
    maps = {event.clone.root + "/.rolling", event.map.get("folder")}
    transcripts = os.path.dirname(event.payload.get("transcript_path", ""))
    paths = [places.home(), plugin, f"{transcripts}/{event.clone.tutor()}.jsonl"]
    paths += [f"{folder}/{part}" for folder in maps if folder for part in ("lessons", "tasks")]
    return [os.path.realpath(path) for path in paths if os.path.exists(path)]


def _enters(paths: list[str], closed: list[str]) -> bool:
    return any(within(real, folder) for real in map(os.path.realpath, paths) for folder in closed)


def _sweeps(event: Event, roots: list[str], closed: list[str], spares_map: bool) -> bool:
    """Whether searching under `roots` would reach something closed."""
    reached = [c for root in map(os.path.realpath, roots) for c in closed if within(c, root)]
    return any(not (spares_map and within(c, event.clone.root + "/.rolling")) for c in reached)


def _spares_map(filters: list[str]) -> bool:
    """Whether a search's filters keep it out of the map, which is all Markdown."""
    if any("!" in each and ".rolling" in each for each in filters):
        return True
    wanted = [each for each in filters if not each.startswith("!")]
    return bool(wanted) and not any("md" in w or "markdown" in w or w[-1:] == "*" for w in wanted)


def _file_tool(event: Event, closed: list[str]) -> str:
    path = event.file()
    if event.tool == "Glob":
        path = os.path.join(path, os.path.expanduser(event.input["pattern"])).partition("*")[0]
    if event.tool not in ("CronCreate", "ScheduleWakeup") and _enters([path], closed):
        return _CLOSED
    filters = [event.input[key] for key in ("glob", "type") if event.input.get(key)]
    spares_map = event.tool == "Glob" or _spares_map(filters)  # a list of names shows no text
    return _TOO_WIDE * (
        event.tool in ("Grep", "Glob") and _sweeps(event, [path], closed, spares_map)
    )


def _command(event: Event, command: Command, closed: list[str]) -> str:
    if command.name in ("rolling", "rolling-map", "rolling-hook"):
        return _CLOSED
    if command.name in ("python", "node", "perl", "ruby", "claude"):
        script = " ".join([*command.words, command.stdin])
        names = (*closed, ".rolling/lessons", ".rolling/tasks", ".claude/rolling", "/rolling:")
        if any(name in script for name in names):
            return _CLOSED
    words = [
        w.rpartition(":")[2] if command.name == "git" else w
        for w in command.operands()
        if ":!" not in w
    ]
    paths = command.paths(*words, *command.inputs, *command.outputs)
    if _enters([command.cwd, *paths], closed) or (
        command.name == "git" and _leaves_branch(event, command)
    ):
        return _CLOSED
    if not _searches(command):
        return ""
    roots = [path for path in paths if os.path.exists(path)] or [command.cwd]
    return _TOO_WIDE * _sweeps(event, roots, closed, _search_spares_map(event, command, roots))


def _searches(command: Command) -> bool:
    if command.name in ("grep", "egrep", "fgrep"):
        return bool(command.flags() & {"-r", "-R", "--recursive"})
    if command.name == "git":
        return bool({"grep", "ls-files"} & {*command.operands()[:2]})
    return command.name in ("rg", "ag", "ack", "ugrep", "find", "fd")


def _search_spares_map(event: Event, command: Command, roots: list[str]) -> bool:
    words = [part for word in command.words for part in word.split("=", 1)]
    filters = [word for before, word in zip(words, words[1:]) if before in _NARROWS]
    filters += [
        "!" + w for before, w in zip(words, words[1:]) if before in ("--exclude-dir", "-path")
    ]
    if command.name == "git" and "--" in words:
        filters += [w.lstrip(":") for w in words[words.index("--") + 1 :] if "*" in w or ":!" in w]
    if command.name in ("find", "fd") or "ls-files" in words:
        readers = [
            c for c in event.commands() if "xargs" in c.wrappers and c.name not in ("wc", "ls")
        ]
        if not readers:
            return True
    skips_hidden = command.name in ("rg", "ag") and not command.flags() & {"--hidden", "-u", "-."}
    return _spares_map(filters) or (skips_hidden and not any(".rolling" in root for root in roots))


def _leaves_branch(event: Event, command: Command) -> bool:
    """Whether git is pointed at the return ref, at the fix, or at every ref."""
    from rolling.hooks.writes import git_call

    _, verb, words = git_call(command)
    if verb in _NAMES_NO_REF:
        return False
    if verb == "reflog" or (verb != "branch" and command.flags().intersection(_OTHER_REFS)):
        return True
    words = words[: words.index("--")] if "--" in words else words
    pairs = zip(["", *words], words)
    named = [w for before, w in pairs if before not in _TAKES_TEXT and (w == "-" or w[:1] != "-")]
    if verb == "grep" and "-e" not in words:
        named = named[1:]
    ends = [
        end for word in named for end in word.partition(":")[0].replace("...", "..").split("..")
    ]
    return any(_is_answer(event.task, end, command.cwd) for end in ends)


def _is_answer(task: Data, revision: str, cwd: str) -> bool:
    if revision == "-" or "@{-" in revision or "HEAD@{" in revision:
        return True
    name = revision.lstrip("^").replace("^", "~").replace("@", "~").partition("~")[0]
    commits = (task.get("fix") or "", task.get("return_commit") or "")
    if len(name) >= 4 and any(commit.startswith(name.lower()) for commit in commits):
        return True
    ref = (task.get("return_ref") or "").removeprefix("refs/heads/")
    names = ("origin", "origin/HEAD", "ORIG_HEAD", "FETCH_HEAD")
    is_ref = name in names or (bool(ref) and ("/" + name).endswith("/" + ref))
    return is_ref and (name == ref or not os.path.exists(os.path.join(cwd, name)))
