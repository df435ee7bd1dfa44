"""Unpacks the clones in released/. Nothing here imports the library."""

import hashlib
import json
import os
import re
import zlib
from pathlib import Path

from support import Clone

RELEASED = Path(__file__).with_name("released")
COMMENT = {"path": "calc.py", "original_line": 2, "body": "Multiply.", "html_url": "url"}
# These are the constants of the 64-bit FNV-1a hash.
_FNV_OFFSET = 0xCBF29CE484222325
_FNV_PRIME = 0x100000001B3


def parts(name):
    """Return each part of an archive: its kind, its name and its text."""
    archive = (RELEASED / f"{name}.txt").read_bytes().decode()
    # A part begins with a line such as `=== file calc.py`.
    _, *pieces = re.split(r"\n=== (\w+) (.*)\n", archive)
    return [tuple(pieces[start : start + 3]) for start in range(0, len(pieces), 3)]


def folder_name(git_dir):
    """Return the released name of a clone's state folder. state-folders.json has samples."""
    digest = _FNV_OFFSET
    for byte in os.fsencode(git_dir):
        digest = (digest ^ byte) * _FNV_PRIME % 2**64
    name = git_dir.parent.name if git_dir.name == ".git" else git_dir.name
    readable = re.sub("[^A-Za-z0-9]", "-", name).strip("-")[:40] or "repo"
    digits = f"{digest:016x}"
    return f"{readable}-{digits[:12]}"


def state_of(clone):
    return Path.home() / ".claude/rolling/repos" / folder_name(clone.root.resolve() / ".git")


def unpack(name, root):
    """Return a clone and its state, as the released code left them."""
    root.mkdir(parents=True)
    clone = Clone(root.resolve())
    clone.git("init", "-q", "--object-format=sha1", "-b", "main")
    clone.state = state_of(clone)
    for kind, path, text in parts("history") + parts(name):
        if kind in ("blob", "tree", "commit"):
            _store(clone, kind, path, text)
        elif kind == "index":
            _index(clone, path, text)
        elif kind == "ref":
            clone.git("symbolic-ref" if path == "HEAD" else "update-ref", path, text)
        elif kind == "link":
            (clone.root / path).symlink_to(text)
        else:
            place = {"file": clone, "state": Clone(clone.state)}[kind]
            escaped_root = json.dumps(str(clone.root)).strip('"')
            place.write({path: text.replace("{root}", escaped_root)})
    return clone


def _store(clone, kind, oid, text):
    """Write a loose git object, and check that it has the archive's id."""
    body = _tree_object(text) if kind == "tree" else text.encode()
    whole = f"{kind} {len(body)}\0".encode() + body
    assert hashlib.sha1(whole).hexdigest() == oid
    clone.write({f".git/objects/{oid[:2]}/{oid[2:]}": zlib.compress(whole)})


def _tree_object(listing):
    """Return the bytes of a git tree, given what `git ls-tree` prints of it."""
    body = b""
    for line in listing.splitlines():
        mode, _, oid, name = line.split(maxsplit=3)
        body += f"{mode.lstrip('0')} {name}\0".encode() + bytes.fromhex(oid)
    return body


def _index(clone, path, text):
    """Write an index file at a path, given what `git ls-files --stage` prints of it."""
    words = []
    for line in text.splitlines():
        mode, oid, _, name = line.split(maxsplit=3)
        words += ["--cacheinfo", f"{mode},{oid},{name}"]
    (clone.root / path).parent.mkdir(parents=True, exist_ok=True)
    clone.git("update-index", "--add", *words)
    (clone.root / ".git/index").rename(clone.root / path)


def replay(clone, steps):
    """Yield the reply to each of the toolkit's commands. Other steps write files or run git."""
    tools = Clone(clone.root.with_name("bin"))
    tools.write({"gh": f"#!/bin/sh\necho '{json.dumps([COMMENT])}'\n"})
    (tools.root / "gh").chmod(0o755)
    python, *rest = os.get_exec_path()  # it stays first, or every call would start cold
    env = {"PATH": os.pathsep.join([python, str(tools.root), *rest])}
    for step in steps:
        if isinstance(step, dict):
            clone.write(step)
        elif step[0] == "git":
            clone.git(*step[1:])
        else:
            printed = clone.run(*step, "--json", code=None, env=env)
            yield json.loads(printed.splitlines()[-1])  # `watch` prints turns first


def keys(value, path=""):
    """Return every key at any depth, with the type of its value unless that is null."""
    found = {path}
    if value is not None:
        kind = "number" if type(value) in (int, float) else type(value).__name__
        found.add(f"{path}:{kind}")
    if isinstance(value, dict):
        for key, item in value.items():
            found |= keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            found |= keys(item, f"{path}[]")
    return found


def flags(clone, program, verb):
    """Return the flags in a verb's usage, and each choice that a flag or an argument offers."""
    first_paragraph, _, _ = clone.run(program, verb, "--help").partition("\n\n")
    usage = " ".join(first_paragraph.split())
    found = set(re.findall(r"--[\w-]+", usage))
    # Choices are in braces, as in `--mode {write,direct}`.
    for flag, choices in re.findall(r"(--[\w-]+ )?\{(.*?)\}", usage):
        found |= {flag + choice for choice in choices.split(",")}
    return found
