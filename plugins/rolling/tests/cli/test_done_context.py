"""The `done` skill is told what to do about long runs, and only when that applies."""

import app
import pytest

OFFER = "give your review first"
MORE_TIME = "rolling verify --timeout 300"


def rebuilding(clone, settings=""):
    app.create(clone, settings=settings).rolling("open", "doubling")
    clone.rolling("begin", "--rebuild", "app/money.py#total")
    clone.write({"app/money.py": app.SOURCE["app/money.py"]})


def now(clone):
    return clone.rolling("context", "done").partition("## Now\n")[2]


@pytest.mark.lengthy
def test_a_pass_of_the_whole_suite_brings_no_advice_about_time(clone):
    rebuilding(clone)
    step = now(clone)
    assert "Open the changed files" in step
    assert OFFER not in step and "timeout" not in step


def test_a_ticket_is_told_all_of_it_and_how_long_the_map_lets_verify_take(clone):
    app.create(clone, settings="timeout: 200\n")
    clone.rolling("ticket", "--title", "Gifts", "--path", "app/money.py", "Gifts are free.")
    step = now(clone)
    assert OFFER in step and MORE_TIME in step and "`timeout` to 230000" in step


@pytest.mark.lengthy
def test_a_time_out_brings_the_way_to_more_time_and_no_offer(clone, monkeypatch):
    rebuilding(clone)
    clone.write({"app/money.py": app.SOURCE["app/money.py"] + "__import__('time').sleep(60)\n"})
    monkeypatch.setenv("ROLLING_TIMEOUT", "2")
    step = now(clone)
    assert MORE_TIME in step and OFFER not in step
