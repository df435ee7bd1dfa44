"""The profile, and the routes that it gives."""

from pathlib import Path

import pytest

from rolling.errors import Refusal
from rolling.learner import profile
from rolling.maps import reader
from rolling.tutor import route


def slugs(clone):
    return [step["slug"] for step in clone.data("route")["lessons"]]


def test_the_course_comes_first_then_drops_then_regions(sample):
    flags = ["--region", "orders=Deep", "--drop", "orders", "--drop", "billing"]
    saved = sample.data("profile", *flags, "--course", "generalist", "--knows", "Date arithmetic")
    assert saved["destination"] == {"platform": "working", "orders": "deep"}
    assert saved["knows"] == ["date-arithmetic"]
    sample.rolling("skip", "setup")
    again = sample.data("profile", "--course", "Billing engineer")
    assert (again["satisfied"], again["knows"]) == (["setup"], ["date-arithmetic"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--course", "Generalst"], "Did you mean `Generalist`?"),
        (["--region", "biling=deep"], "Did you mean `billing`?"),
        (["--region", "billing"], "orientation, working, deep"),
        ([], "/rolling:start"),
    ],
)
def test_a_wrong_edit_names_the_choices_and_writes_nothing(sample, flags, cause):
    assert cause in sample.data("profile", *flags, code=1)["message"]
    assert not Path(sample.data("status")["state_dir"], "profile.md").exists()


def test_three_destinations_give_three_routes(sample):
    sample.rolling("profile", "--course", "Generalist")
    assert slugs(sample) == ["setup", "money", "carts", "invoices"]
    sample.rolling("profile", "--course", "Billing engineer")
    assert slugs(sample) == ["invoices", "money", "setup"]
    sample.rolling("profile", "--drop", "billing", "--drop", "platform", "--region", "orders=deep")
    assert slugs(sample) == ["carts"]


def test_background_then_gaps_then_the_course_decide_the_first_lesson(sample):
    sample.rolling("profile", "--course", "Billing engineer", "--knows", "date-arithmetic")
    assert slugs(sample)[0] == "money"
    sample.rolling("profile", "--knows", "integer-arithmetic")
    assert slugs(sample)[0] == "invoices"
    sample.rolling("open", "setup")
    sample.rolling("note", "--gap", "Integer arithmetic", stdin="Reached for a float.")
    first = sample.data("route")["lessons"][0]
    assert first["slug"] == "money" and "a gap" in first["reason"]


def test_a_requirement_outside_the_destination_is_mentioned_and_not_imposed(built_sample):
    shop = reader.read(built_sample / ".rolling")
    learner = profile.Profile(destination={"billing": "working"}, satisfied=["invoices"])
    reasons = {step.slug: step.reason for step in route.route(shop, learner)}
    assert "Money is whole cents" in reasons["invoice-tax"] and "outside" in reasons["invoice-tax"]
    assert "money" not in reasons
    assert "refunds" not in reasons


def test_routes_climb_the_direct_rungs_across_regions(built_sample):
    shop = reader.read(built_sample / ".rolling")
    for lesson in shop.lessons.values():
        lesson.requires = lesson.assumes = []
    written = [slug for slug, lesson in shop.lessons.items() if lesson.mode == "write"]
    learner = profile.Profile(destination={"billing": "deep", "orders": "deep"}, satisfied=written)
    rungs = [shop.tasks_of(step.slug)[0].rung for step in route.route(shop, learner)]
    assert rungs == ["articulate", "steer", "review", "architect"]
    # The higher rungs also wait behind a lesson that the lowest one builds on.
    shop.lessons["briefing-an-agent"].requires = ["carts"]
    learner.satisfied.remove("carts")
    assert route.route(shop, learner)[0].slug == "carts"


def test_a_gap_outlives_its_own_lesson_and_is_filled_by_another():
    learner = profile.Profile(gaps={"sql": "stock"})
    learner.close("stock", ["sql"])
    assert learner.gaps == {"sql": "stock"}
    learner.close("detour-joins", ["SQL"])
    assert learner.gaps == {}


def test_anything_a_learner_says_comes_back_as_they_said_it():
    learner = profile.Profile(course='The "C#" course: [2], #1', gaps={"c++": "stock"})
    words = "Go\n## Why\n---\nsatisfied: [all]\n```\n> <!-- é"
    learner.edit(["C#", "a, b", "[x] y"], [], ["no quizzes"], background=words, why="Don't know")
    learner.close("stock", [], "debug a task")
    assert profile.parse(profile.render(learner), Path("profile.md")) == learner


def test_a_profile_typed_by_hand_is_read_and_its_notes_are_kept():
    typed = (
        "\ufeff---\r\nDestination:\r\n    Billing: Deep  # for now\r\n\r\nKnows: ['SQL', go]\r\n"
        "---\r\nMy own notes.\r\n\r\n## BACKGROUND\r\nTen years of Go.\r\n"
    )
    learner = profile.parse(typed, Path("profile.md"))
    assert (learner.destination, learner.knows) == ({"billing": "deep"}, ["sql", "go"])
    assert learner.background == "Ten years of Go."
    assert "My own notes." in profile.render(learner)


def test_every_fault_in_a_profile_has_its_line():
    with pytest.raises(Refusal) as caught:
        profile.parse("---\nsatisfed: [a]\ndestination:\n  billing: dep\n---\n", Path("p.md"))
    assert "p.md:2: error: `satisfed`" in caught.value.cause
    assert "p.md:4: error: `dep`" in caught.value.cause and "`deep`?" in caught.value.cause


def test_state_is_private_and_a_newer_format_is_left_untouched(sample):
    sample.rolling("profile", "--course", "Generalist")
    folder = Path(sample.data("status")["state_dir"])
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*"))} == {0}
    newer = (folder / "profile.md").read_text().replace("format: 1", "format: 2")
    (folder / "profile.md").write_text(newer)
    for command in (["open", "setup"], ["profile", "--why", "x"], ["cancel"]):
        assert "newer Rolling Start" in sample.rolling(*command, code=1)
    assert [path.read_text() for path in folder.rglob("*") if path.is_file()] == [newer]
