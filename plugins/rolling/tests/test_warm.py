"""The warm processes that serve most tests give what the real ones give."""

import os
import re
import sys

import pytest
import warm
from support import Clone
from tiny import FIXED, history

from rolling.system.process import execute

SUITE = """import os, sys, unittest

class Test(unittest.TestCase):
    def test_it(self):
        print(os.getcwd(), os.environ["WORD"], sys.argv[1:], sys.path[:2], flush=True)
        {}
"""


@pytest.mark.lengthy
def test_an_exercise_goes_the_same_way_through_the_launchers(tmp_path):
    def play(name, launcher):
        clone = history(Clone.init(tmp_path / name))
        begun = clone.data("begin", launcher=launcher)
        red = clone.data("verify", launcher=launcher, code=1)
        clone.write({"calc.py": FIXED})
        green = clone.data("verify", launcher=launcher)
        return begun["verdict"], red["passed"], green["passed"], [*begun, *red, *green]

    assert play("warm", False) == play("cold", True)


@pytest.mark.parametrize("env", [{"LC_ALL": "xx_XX"}, {"OS": "Windows_NT"}, {"PATH": "/nowhere"}])
def test_what_may_change_the_start_goes_to_the_launcher(env):
    usual = {**os.environ, "ROLLING_TEST_COLD": ""}
    assert warm.serves("rolling", usual)
    assert not warm.serves("rolling", {**usual, **env})


if hasattr(os, "pidfd_open"):  # elsewhere a runner always starts afresh
    from warm_runners import RUNNERS, stand_in

    @pytest.mark.parametrize("runner", RUNNERS)
    @pytest.mark.parametrize(
        ("body", "code"), [("pass", 0), ("self.fail()", 1), ("os.kill(os.getpid(), 9)", 137)]
    )
    def test_a_forked_runner_prints_and_ends_as_a_fresh_one(tmp_path, runner, body, code):
        (tmp_path / "test_it.py").write_text(SUITE.format(body))

        def run(name, python):
            shell = f"'{python}' -m {runner} -v; exit $?"
            env = {"WORD": "é", "PYTHONPATH": "more", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
            done = execute(tmp_path, shell, [], 60, tmp_path / name, env)
            return done.code, re.sub(r"=* .* in [\d.]+s.*", "", done.output)

        forked = run("warm", f"{stand_in()}/python3")
        assert forked == run("cold", sys.executable)
        assert forked[0] == code
