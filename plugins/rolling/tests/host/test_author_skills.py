import re

from support import PROJECT

from evals.driver import bash

AUTHOR = PROJECT / "plugins/rolling-author"
SKILLS = sorted(AUTHOR.glob("skills/*/SKILL.md"))


def test_init_asks_before_it_runs_the_projects_code_or_changes_settings(host, clone):
    clone.commit("Begin", {"shop/tax.py": "def line_tax(amount):\n    return amount\n"})
    host.plugins.append(AUTHOR)
    session = host.start(clone.root)
    assert "rolling-author:" not in session.say("Hello", "Hello.").sent

    verbs = ("draft --no-run", "check", "draft", "settings")
    calls = [bash(f"rolling-map {verb}") for verb in verbs]
    turn = session.say("/rolling-author:init it's for $(touch made) juniors", *calls, "Drafted.")
    assert "it's for $(touch made) juniors" in turn.sent and not (clone.root / "made").exists()
    asked = [prompt["input"]["command"] for prompt in turn.prompts]
    assert asked == ["rolling-map draft", "rolling-map settings"]
    assert "0 errors" in turn.results[1].text


def test_every_call_that_a_skill_or_the_guide_spells_exists(clone):
    text = "".join(file.read_text() for file in [*SKILLS, PROJECT / "docs/authoring.md"])
    flags = {}
    for verb, rest in re.findall(r"rolling-map (\w+)([^`\n)#]*)", text):
        flags.setdefault(verb, set()).update(re.findall(r"--[\w-]+", rest))
    assert {"draft", "mine", "prove", "check", "adopt", "proposals"} <= flags.keys()
    for verb, named in flags.items():
        assert named <= set(re.findall(r"--[\w-]+", clone.run("rolling-map", verb, "--help")))
