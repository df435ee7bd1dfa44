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


def parts(name):
    """Each part of an archive: its kind, its name and its text."""
    _, *found = re.split(r"\n=== (\w+) (.*)\n", (RELEASED / f"{name}.txt").read_bytes().decode())
    return list(zip(found[::3], found[1::3], found[2::3]))


def folder_name(git_dir):
    """The released name of a clone's state folder, which state-folders.json has samples of."""
    value = 0xCBF29CE484222325
    for byte in os.fsencode(git_dir):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    name = git_dir.parent.name if git_dir.name == ".git" else git_dir.name
    readable = re.sub("[^A-Za-z0-9]", "-", name).strip("-")[:40]
    return f"{readable or 'repo'}-{value >> 16:012x}"


def state_of(clone):
    return Path.home() / ".claude/rolling/repos" / folder_name(clone.root.resolve() / ".git")


def unpack(name, root):
    """A clone and its state, as the released code left them."""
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
            place.write({path: text.replace("{root}", json.dumps(str(clone.root))[1:-1])})
    return clone


def _store(clone, kind, oid, text):
    body = text.encode()
    if kind == "tree":
        rows = (line.split(maxsplit=3) for line in text.splitlines())
        body = b"".join(
            f"{int(mode)} {name}\0".encode() + bytes.fromhex(child) for mode, _, child, name in rows
        )
    whole = f"{kind} {len(body)}\0".encode() + body
    assert hashlib.sha1(whole).hexdigest() == oid
    clone.write({f".git/objects/{oid[:2]}/{oid[2:]}": zlib.compress(whole)})


def _index(clone, path, text):
    words = []
    for line in text.splitlines():
        mode, oid, _, name = line.split(maxsplit=3)
        words += ["--cacheinfo", f"{mode},{oid},{name}"]
    (clone.root / path).parent.mkdir(parents=True, exist_ok=True)
    clone.git("update-index", "--add", *words)
    (clone.root / ".git/index").rename(clone.root / path)


def replay(clone, steps):
    """Each of the toolkit's commands with its reply. Other steps write files or run git."""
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
    """Every key at any depth, with the type of its value unless that is null."""
    if isinstance(value, dict):
        inner = [keys(item, f"{path}.{key}") for key, item in value.items()]
    else:
        inner = [keys(item, f"{path}[]") for item in value] if isinstance(value, list) else []
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path, path if value is None else f"{path}:{kind}"}.union(*inner)


def flags(clone, program, verb):
    """The flags in a verb's usage, and each choice that one of them or an argument offers."""
    usage = " ".join(clone.run(program, verb, "--help").partition("\n\n")[0].split())
    found = set(re.findall(r"--[\w-]+", usage))
    for flag, choices in re.findall(r"(--[\w-]+ )?\{(.*?)\}", usage):
        found |= {flag + choice for choice in choices.split(",")}
    return found
