import sys
import types

import pytest

from evals.benchmarks import __main__ as runner
from evals.benchmarks import common
from evals.benchmarks.common import Row


def test_a_figure_over_its_budget_fails_the_run(monkeypatch, capsys):
    rows = {"slow": Row("a | b", 2.347, 2, "times", "git"), "quick": Row("c", 1, 1, "s")}
    monkeypatch.setattr(runner, "names", lambda: list(rows))
    for name, row in rows.items():
        module = types.SimpleNamespace(measure=[row].copy)
        monkeypatch.setitem(sys.modules, f"evals.benchmarks.{name}", module)
    assert runner.main([]) == 1
    assert capsys.readouterr().out.splitlines()[2:] == [
        r"| a \| b | 2.35 times | 2 times | git | over budget |",
        "| c | 1 s | 1 s |  | ok |",
    ]
    assert runner.main(["quick"]) == 0
    with pytest.raises(SystemExit, match="2"):
        runner.main(["quik"])


def test_actions_take_turns_and_the_warm_up_is_left_out(monkeypatch):
    clock = iter([100, 100, 1, 10, 9, 30, 2, 20])
    monkeypatch.setattr(common, "seconds", lambda action: next(clock))
    assert common.interleaved({"a": print, "b": print}, rounds=3) == {"a": 2, "b": 20}
