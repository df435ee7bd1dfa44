"""Keeps a coding session from coming across the lesson or its answer by accident."""

import os

from rolling.hooks.clone import within
from rolling.hooks.event import Event
from rolling.hooks.stored import Data
from rolling.learner import places
from rolling.maps.shell import Command

# These reach the coding agent, so they say what to do instead and nothing of why.
_CLOSED = "That is not available in this session. Work from this branch's own code and history."
_TOO_WIDE = (
    "That would include a folder that is not available in this session. Name a narrower folder "
    "of the project, or leave out .rolling: --exclude-dir=.rolling for grep, -- ':!.rolling' for "
    "git, or the glob '!.rolling'."
)
_OTHER_REFS = ("--all", "--branches", "--remotes", "--reflog", "--walk-reflogs", "--glob")
_NAMES_NO_REF = ("add", "commit", "status", "stash", "rm", "mv", "clean", "ls-files", "config")
_NO_PATCH = ("--stat", "--name-only", "--name-status", "--numstat", "--no-patch", "-s")
_TAKES_TEXT = ("--grep", "--author", "-S", "-G", "-e")
_NARROWS = ("--include", "--glob", "-g", "--type", "-t", "-name", "-iname")


def check(event: Event) -> "Data | None":
    if event.tool == "Skill":
        skill = event.input.get("skill", "").strip().lstrip("/")
        ours = skill.startswith(("rolling:", "rolling-")) or skill in ("lesson", "task")
        reason = _CLOSED if ours else ""
    elif event.shell:
        from rolling.hooks.allow import allowed

        closed = _closed(event)
        reasons = (_command(event, command, closed) for command in event.commands())
        reason = "" if allowed(event) else next(filter(None, reasons), "")
    else:
        reason = _file_tool(event, _closed(event))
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


def _sweep(event: Event, roots: list[str], closed: list[str], spares_map: bool) -> str:
    """The reason to refuse a search under `roots`, if it would reach something closed."""
    reached = [c for root in map(os.path.realpath, roots) for c in closed if within(c, root)]
    spared = spares_map and all(within(c, event.clone.root + "/.rolling") for c in reached)
    return _TOO_WIDE if reached and not spared else ""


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
    if _enters([path], closed):
        return _CLOSED
    if event.tool not in ("Grep", "Glob"):
        return ""
    filters = [event.input[key] for key in ("glob", "type") if event.input.get(key)]
    # A list of names shows no text.
    return _sweep(event, [path], closed, event.tool == "Glob" or _spares_map(filters))


def _command(event: Event, command: Command, closed: list[str]) -> str:
    name, operands = command.name, command.operands()
    if name in ("rolling", "rolling-map", "rolling-hook"):
        return _CLOSED
    if name in ("python", "node", "perl", "ruby", "claude"):
        script = " ".join([*command.words, command.stdin])
        signs = (*closed, ".rolling/lessons", ".rolling/tasks", ".claude/rolling", "/rolling:")
        if any(sign in script for sign in signs):
            return _CLOSED
    if _enters([command.cwd, *command.paths(*operands, *command.inputs, *command.outputs)], closed):
        return _CLOSED
    if name == "git":
        return _git(event, command, closed)
    recursive = name.endswith("grep") and command.flags() & {"-r", "-R", "--recursive"}
    if recursive or name in ("rg", "ag", "ack", "find", "fd"):
        return _search(event, command, closed)
    return ""


def _search(event: Event, command: Command, closed: list[str]) -> str:
    name, operands = command.name, command.operands()
    named = operands if name == "find" else operands[1:]  # the first is the pattern
    roots = list(filter(os.path.exists, command.paths(*named))) or [command.cwd]
    words = [part for word in command.words for part in word.split("=", 1)]
    pairs = list(zip(words, words[1:]))
    filters = [word for before, word in pairs if before in _NARROWS]
    filters += ["!" + word for before, word in pairs if before in ("--exclude-dir", "-path")]
    skips_hidden = name in ("rg", "ag") and not command.flags() & {"--hidden", "-u", "-."}
    if skips_hidden and not any(".rolling" in root for root in roots):
        filters.append("!.rolling")
    only_lists = name in ("find", "fd") and not _opens_listed(event)
    return _sweep(event, roots, closed, only_lists or _spares_map(filters))


def _opens_listed(event: Event) -> bool:
    return any("xargs" in c.wrappers and c.name not in ("wc", "ls") for c in event.commands())


def _git(event: Event, command: Command, closed: list[str]) -> str:
    folder, verb, words = command.git()
    flags = command.flags()
    before = words[: words.index("--")] if "--" in words else words
    pairs = zip(["", *before], before)
    named = [w for last, w in pairs if last not in _TAKES_TEXT and (w == "-" or w[:1] != "-")]
    named = named[1:] if verb == "grep" and "-e" not in words else named
    blobs = [os.path.join(event.clone.root, w.partition(":")[2]) for w in named if ":" in w]
    if verb not in _NAMES_NO_REF and (
        verb == "reflog"
        or (verb != "branch" and flags.intersection(_OTHER_REFS))
        or any(_is_answer(event.task, word, folder) for word in named)
        or _enters(blobs, closed)
    ):
        return _CLOSED
    # The commit that starts a task can hold the whole map, if that is newer than the fix.
    patches = _prints_commits(verb, flags, named)
    if not (patches or verb == "grep" or (verb == "ls-files" and _opens_listed(event))):
        return ""
    specs = [*named, *words[len(before) + 1 :]]
    roots = [path for spec in specs if os.path.exists(path := os.path.join(folder, spec))]
    filters = [spec.lstrip(":") for spec in specs if "*" in spec or spec.startswith(":!")]
    everything = event.clone.root if patches else folder
    return _sweep(event, roots or [everything], closed, _spares_map(filters))


def _prints_commits(verb: str, flags: set[str], named: list[str]) -> bool:
    if flags.intersection(_NO_PATCH):
        return False
    if verb == "show":
        return not any(":" in word for word in named)  # `REVISION:path` is one file
    if verb == "log":
        return bool(flags & {"-p", "--patch"})
    return verb == "diff" and any("~" in word or "^" in word for word in named)


def _is_answer(task: Data, word: str, folder: str) -> bool:
    """Whether a revision, or an end of a range, leads to the return ref or the fix."""
    if word == "-" or "@{-" in word or "HEAD@{" in word:
        return True
    ends = word.partition(":")[0].replace("...", "..").split("..")
    names = [end.lstrip("^").replace("^", "~").replace("@", "~").partition("~")[0] for end in ends]
    commits = (task["fix"] or "", task["return_commit"])
    refs = filter(None, (task["return_ref"], "origin", "origin/HEAD", "ORIG_HEAD", "FETCH_HEAD"))
    tails = tuple("/" + ref for ref in refs)
    return any(
        (len(name) >= 4 and any(commit.startswith(name) for commit in commits))
        or "/" + name in tails
        or (name.endswith(tails) and not os.path.exists(os.path.join(folder, name)))
        for name in names
    )
