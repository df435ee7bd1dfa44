import re

from support import PROJECT

import shop
from evals.driver import bash, tool

AUTHOR = PROJECT / "plugins/rolling-author"
SKILLS = sorted(AUTHOR.glob("skills/*/SKILL.md"))


def test_a_whole_init_asks_three_short_questions(host, clone):
    clone.commit("Begin", {k: v for k, v in shop.files().items() if not k.startswith(".rolling")})
    host.plugins.append(AUTHOR)
    answers = iter([True, False, True, True])
    session = host.start(clone.root, approve=lambda prompt: next(answers))
    assert "rolling-author:" not in session.say("Hello", "Hello.").sent

    calls = [bash(f"rolling-map {verb}") for verb in ("draft", "outline", "outline")]
    turn = session.say("/rolling-author:init it's for $(touch made) juniors", *calls, "Well?")
    assert "it's for $(touch made) juniors" in turn.sent and not (clone.root / "made").exists()
    assert [result.error for result in turn.results] == [False, True, False]
    assert "python3 -m unittest" in turn.prompts[2]["decision_reason"]  # a no agreed to nothing

    task = min(f for f in clone.root.glob(".rolling/tasks/*.md") if "## Brief" in f.read_text())
    brief = {"old_string": "## Brief", "new_string": "## Brief\nIt is gone."}
    later = session.say(
        "Yes.",
        bash("rolling-map briefs --material"),
        tool("Read", file_path=str(task)),
        tool("Edit", file_path=str(task), **brief),
        bash(f"rolling-map probe tests/test_probe.py <<'EOF'\n{shop.TESTS}EOF"),
        *(bash(f"rolling-map {verb}") for verb in ("check", "prove", "briefs", "settings")),
        "Here it is.",
    )
    assert [result for result in later.results if result.error] == []
    assert "> It is gone." in later.sent
    asked = [prompt["input"]["command"] for prompt in session.whole.prompts]
    assert asked == [f"rolling-map {verb}" for verb in ("draft", "outline", "outline", "settings")]


def test_every_call_that_a_skill_or_the_guide_spells_exists(clone):
    text = "".join(file.read_text() for file in [*SKILLS, PROJECT / "docs/authoring.md"])
    flags = {}
    for verb, rest in re.findall(r"rolling-map (\w+)([^`\n)#]*)", text):
        flags.setdefault(verb, set()).update(re.findall(r"--[\w-]+", rest))
    assert {"draft", "mine", "prove", "check", "adopt", "proposals"} <= flags.keys()
    for verb, named in flags.items():
        assert named <= set(re.findall(r"--[\w-]+", clone.run("rolling-map", verb, "--help")))
