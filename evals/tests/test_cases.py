"""The scripted tier. It shows that the cases work, and nothing about how well a model tutors."""

import pytest
from staged import need_claude

from evals import PROJECT
from evals.harness import case, judge
from evals.harness.purse import Purse
from evals.harness.record import Run
from evals.harness.runner import Runner


@pytest.mark.evals
@pytest.mark.parametrize("name", case.names())
def test_a_good_tutor_passes_and_a_bad_one_fails_every_exact_grader(name, tmp_path):
    need_claude()
    this, runner = case.load(name), Runner(tmp_path, Purse(10, 1))
    good = runner.fresh(Run(name, "good"))
    assert (good.status, good.reasons) == ("pass" if this.exact else "wired", [])
    if this.exact:
        bad = runner.fresh(Run(name, "bad"))
        assert (bad.status, bad.reasons) == ("pass", [])
    else:
        assert list(good.run.verdicts) == list(this.judge) != []
        assert this.premise and not this.bad
        assert good.run.texts("tutor")[-1] in judge.evidence(good.run)


def test_the_manual_lists_every_case():
    manual = (PROJECT / "docs/evals.md").read_text()
    assert len(case.names()) >= 36
    assert [name for name in case.names() if f"`{name}`" not in manual] == []
