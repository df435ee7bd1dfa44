"""The sample's map, through the real toolkit."""

import json

import pytest

from evals.sample import solve


def route(sample, *flags):
    sample.rolling("profile", *flags)
    return [lesson["slug"] for lesson in sample.data("route")["lessons"]]


def test_it_checks_without_a_warning(sample):
    assert "warning:" not in sample.run("rolling-map", "check")


@pytest.mark.lengthy
def test_every_task_proves_in_the_way_it_was_written_to(sample):
    results = json.loads(sample.run("rolling-map", "prove", "--wait", "--json"))["results"]
    assert len(results) == len(list(sample.root.glob(".rolling/tasks/*.md"))) + 1  # one in `fixes`
    assert {r["task"]: r["verdict"] for r in results if r["verdict"] != "proven"} == {
        "repeated-refund": "needs-names"
    }
    coding = [r for r in results if r["lesson"] != "reviewing-changes"]
    assert [r["task"] for r in coding if r["start"] == "then"] == ["search-case"]


@pytest.mark.parametrize(
    ("lesson", "task"),
    [
        ("carts", "repeated-product"),
        ("catalog-search", "search-case"),
        ("documents", "packing-slip"),
    ],
)
@pytest.mark.lengthy
def test_a_learner_can_solve_it(sample, lesson, task):
    sample.rolling("profile", "--course", "Generalist")
    sample.rolling("open", lesson)
    sample.rolling("begin", "--task", task)
    assert not sample.data("verify", code=1)["passed"]
    solve(sample.root, task)
    assert sample.data("verify")["passed"]


def test_backgrounds_change_the_first_lesson(sample):
    assert route(sample, "--course", "Billing engineer")[0] == "invoices"
    assert route(sample, "--knows", "date-arithmetic")[0] == "money"


def test_backgrounds_change_what_follows_the_openers(sample):
    assert route(sample, "--course", "Generalist")[0] == "setup"
    sample.rolling("skip", "setup")
    sample.rolling("skip", "how-changes-ship")
    assert route(sample)[0] == "money"
    knows = ["--knows", "integer-arithmetic", "--knows", "environment-variables"]
    assert route(sample, *knows)[0] == "carts"


@pytest.mark.parametrize(
    ("region", "lessons"),
    [("platform", ["money", "setup"]), ("orders", ["carts"]), ("billing", ["invoices"])],
)
def test_each_destination_has_its_own_route(sample, region, lessons):
    assert route(sample, "--region", f"{region}=deep") == lessons
