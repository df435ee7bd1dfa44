"""Whatever the toolkit saves, it reads back the same."""

import json
import random
import re
from pathlib import Path

import pytest
from mapped import lesson, write_map
from tiny import cloned, history

from rolling.authoring import checking
from rolling.learner import evidence, profile
from rolling.learner.evidence import EntryKind
from rolling.maps import reader
from rolling.maps.model import DEPTHS
from rolling.tutor import intake

PIECES = [
    *"\"'\\#,:[]{}|>*`~&+-_./@! \t\n\r\f\x1b\x7f\x85\xa0\u200b\u2028\u202e\ufeff\u201c\u201d",
    *("\r\n", "\n---\n", "\n```\n", "\n## Why\n", "\n## ", "<!--", "-->", "> ", " #", ": ", "- "),
    *("null", "...", "Go", "c++", "ß", "İ", "é", "日本", "🙂", "format: 2", "x" * 4100),
]
NAME_PIECES = [*"ab1_./&+- ", "C++", "r&d", "null", "é", "日本", "format"]
FILE = Path("profile.md")


def text(rng, pieces=PIECES):
    return "".join(rng.choices(pieces, k=rng.choice([1, 1, 2, 3, 12])))


def lines(said):
    """Text is kept apart from its line ends, and the space before them."""
    return [line.rstrip() for line in re.split(r"\r\n|\r|\n", said.strip())]


def typed_profile(rng):
    learner = profile.parse("---\n---\n" + text(rng), FILE)
    background, prefers = text(rng), text(rng)
    learner.edit([text(rng), text(rng)], [], [prefers], background=background, why=text(rng))
    assert learner.background.split("\n") == lines(background)
    if gap := profile.topic(text(rng)):
        learner.gaps[gap] = "tax"
    return learner


@pytest.mark.parametrize("seed", range(3))
def test_any_text_in_a_profile(seed):
    rng = random.Random(seed)
    for _ in range(200):
        one, other = typed_profile(rng), typed_profile(rng)
        assert profile.parse(profile.render(one), FILE) == one
        both = one.merged(other)
        assert profile.parse(profile.render(both), FILE) == both
        assert both.merged(other) == both


def test_any_name_that_check_accepts(tmp_path):
    rng, accepted = random.Random(0), 0
    for number in range(150):
        region, slug = text(rng, NAME_PIECES), rng.choice(["null", "1.0", "a_b", "no", "x" * 200])
        overview = (
            f"---\nname: Shop\n---\n## Regions\n- **{region}**: all.\n## Suggested courses\n"
            f"### A{text(rng)}\n1. {region}, working\n"
        )
        files = {f"lessons/{name}.md": lesson(region=region) for name in ("setup", "tax", slug)}
        report = checking.check(
            write_map(tmp_path / str(number), {"map.md": overview, **files}), None
        )
        if any(problem.error for problem in report.problems) or not report.map.courses:
            continue
        accepted += 1
        learner, map_ = profile.Profile(), report.map
        deeper = [f"{name}={rng.choice(DEPTHS)}" for name in map_.regions]
        intake.set_destination(map_, learner, map_.courses[0].name, [], deeper)
        learner.close(slug, [], f"debug {slug}")
        assert profile.parse(profile.render(learner), FILE) == learner
    assert accepted > 30


def test_any_text_in_evidence(tmp_path):
    rng, file = random.Random(0), tmp_path / "tax.md"
    notes = [text(rng) + "\0." for _ in range(300)]
    for note in notes:
        evidence.add(file, EntryKind.NOTED, f"; gap: {text(rng)}", note)
    found = [re.sub("(?m)^>", "", entry.text.partition("\n")[2]) for entry in evidence.load(file)]
    assert [entry.split() for entry in found] == [note.split() for note in notes]


def saved(clone):
    folder = Path(clone.data("status")["state_dir"])
    return {path.relative_to(folder): path.read_text("utf-8") for path in folder.rglob("*.md")}


@pytest.mark.lengthy(oldest=True)
def test_any_text_in_detours_and_escalations_survives_an_export(clone, tmp_path):
    rng, slug = random.Random(0), "a-long-name" * 18
    history(clone, later={f".rolling/lessons/{slug}.md": lesson(region="core")})
    clone.rolling("profile", "--course", "All", f"--background={text(rng)}")
    clone.rolling("open", slug)
    visible = [piece for piece in PIECES if piece.isprintable() and len(piece) < 100]
    map_, notes = reader.read(clone.root / ".rolling"), []
    for topic in ["null", "#1", "'a'", "[a", "|", *(text(rng, visible) for _ in range(3))]:
        title, body = f'A "{text(rng, visible)}" \\', "`calc.py`\n## Rubric\nPure."
        notes.append(f"{text(rng)}\0\xa0.")
        clone.rolling("escalate", stdin=notes[-1])
        clone.rolling("detour", f"--title={title}", f"--topic={topic}", body)
        status = clone.data("status")
        file = Path(status["state_dir"], "detours", status["lesson"] + ".md")
        found = reader.read_lesson(file.read_text("utf-8"), file, map_)[0]
        assert found.title == " ".join(title.split())
        assert found.topics == list(filter(None, [profile.topic(topic)]))
        clone.rolling("close")
    (file.parents[1] / "evidence/doubling (copy).md").write_text("\n## Mine\n")
    export = tmp_path / "mine.json"
    clone.rolling("export", export)
    other = cloned(clone, tmp_path / "elsewhere")
    other.rolling("import", export)
    assert saved(other) == saved(clone)
    groups = json.loads(clone.run("rolling-map", "proposals", export, "--json"))["groups"]
    read = [need["text"] for group in groups for need in group["needs"]]
    for note in notes:
        assert any(lines(one)[: len(lines(note))] == lines(note) for one in read)


def test_a_profile_that_the_first_release_saved_and_then_refused_opens(clone):
    folder = Path(history(clone).data("status")["state_dir"])
    (folder / "profile.md").write_text(
        '---\nformat: 1\ncourse: "C++"\ndestination:\n  c++: working\n  r&d: deep\nknows:\n'
        f'  - "go\u200b"\n  - {"x" * 4100}\nsatisfied:\n  - "null"\nexercises:\ngaps:\n---\n\n'
        "```\nMine\n\n## Background\n> Go\u200b and \x1bSQL\n",
        "utf-8",
    )
    found = clone.data("profile", "--why", "Work")
    assert found == clone.data("profile")
    assert found["destination"] == {"c++": "working", "r&d": "deep"}
    assert (found["knows"], found["satisfied"]) == (["go\u200b", "x" * 4100], ["null"])
    assert (found["background"], found["notes"]) == ("Go\u200b and \x1bSQL", "```\nMine")


def test_a_save_keeps_what_was_typed_in_the_file():
    notes = "<!-- ask about tax -->\nPlans\n-----\n```\n## Why\n```\n\n## Backgrounds\nBlue."
    learner = profile.parse(f"---\n---\n{notes}\n\nWhy\n---\nWork.\n### More\nPay.\n", FILE)
    assert (learner.notes, learner.why) == (notes, "Work.\n### More\nPay.")
    assert profile.parse(profile.render(learner), FILE) == learner


def test_each_deed_is_read_back_with_what_it_was_about(tmp_path):
    file, function = tmp_path / "tax.md", "app/my (old)/tax.py#rate"
    for kind in EntryKind:
        evidence.add(file, kind, "it", "## 2026-01-01 10:00:00 revealed the reference")
    assert [(one.kind, one.about) for one in evidence.load(file)] == [
        (kind, "it") for kind in EntryKind
    ]
    file.write_text("## My own heading\n")
    evidence.add(
        file, EntryKind.BEGAN, f"{function} (write, create, proven, rebuild) on rolling/tax"
    )
    evidence.add(file, EntryKind.CAUGHT, "work-20260101-100000-2; gap: sql")
    assert [(one.kind, one.exercise) for one in evidence.load(file)] == [
        (None, ""),
        (EntryKind.BEGAN, function),
        (EntryKind.CAUGHT, "work-20260101-100000-2"),
    ]
