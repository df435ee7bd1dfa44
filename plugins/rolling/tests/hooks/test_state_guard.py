"""A coding session is kept from the lesson and its answer."""

import json

import pytest
from hooked import Window, lines, mapped, open_task
from support import PLUGIN

from rolling.system import places


@pytest.fixture
def coder(clone):
    _, other = mapped(clone)
    open_task(clone, mode="direct")
    return other


CLOSED = r"""
cat .rolling/lessons/tax.md
cd .rolling && head tasks/*
cat .rolling/*/*.md
wc < notes/tax.md
ls ~/.claude/rolling/repos
cat "$HOME"/.claude/roll*/repos/*/reference.md
find ~ -name reference.md
grep -rn Round .
grep -R Round
grep -rn --include='*.md' Round .
rg --hidden Round
rg Round .rolling
git grep Round
find . -type f -exec cat {} +
git ls-files | xargs grep Round
python3 -c "print(open('.rolling/lessons/tax.md').read())"
rolling reveal
sh -c 'X=1 /a/bin/rolling-map prove'
claude -p /rolling:next
git show HEAD:.rolling/lessons/tax.md
git diff main
git -C shop log -p HEAD..origin/main
git show main:shop/billing/tax.py
git diff refs/heads/main~1 -- shop
git checkout main -- shop
git show 3f9c2ab
git show 77aa11b^
git log --oneline --all
git grep amount main -- shop
git diff @{-1}
git checkout -
git reflog
git show
cd shop && git log -p -3
git diff HEAD~1
grep -rn shop
tail -n +1 .rolling/{lessons,tasks}/*
grep -r -A 3 shop
grep -r -e shop
grep -d recurse Round .
grep -rn --include='tax*' Round .
grep -rn --include=*.{py,md} Round .
grep -rn --exclude-dir=tasks Round .
rg -uu -t markdown Round
rg --hidden -g '*.{py,md}' Round
cat $(find . -name '*.md')
find . -not -name '*.py' | xargs head
git log -u -1
git log -U5
git format-patch -1 --stdout
git show --stat -p
git whatchanged -p
git log -g
git log -p -- '*.md'
git diff $(git merge-base HEAD main)
git diff -b main
git restore --source=main shop
git restore -s main shop
git worktree add ../other main
git grep -n Round -- '*.py' .
git pull origin main
"""
OPEN = r"""
cat .rolling/map.md shop/billing/tax.py
ls -la . ; find . -name '*.py'
grep -rn amount shop
grep -rn amount . --exclude-dir=.rolling
grep -rn --include='*.py' amount .
grep -rn rolling shop
rg amount
git grep main -- ':!.rolling'
git grep amount -- '*.py'
git ls-files | head
find . -name '*.py' | xargs grep amount
git log --oneline -5 --grep main
git diff HEAD -- main
git show HEAD:shop/main.py
git add --all && git commit --all -m main
git show --stat; git log -p shop; git diff HEAD~1 -- ":!.rolling"
git status; git diff; git branch
echo rolling along the main road
git remote get-url origin; git remote -v; git fetch origin
git rev-parse --abbrev-ref origin/HEAD
git apply - < fix.patch
git checkout -b feature/main
git grep -n -A 3 main -- shop
git grep -e main -- '*.cmd'
git log -Gsetup --oneline; git log -S main
git log -p -- shop/gone.py
git show --shortstat; git show -q; git show HEAD:shop/cart.py
git show -- . ':(exclude).rolling'; git show ':^.rolling'
grep -rn amount . --exclude-dir={.git,.rolling}
grep -rn amount . --exclude-dir .rolling --exclude-dir .git
grep -rn --exclude='*.md' amount .
grep -rn --exclude-dir='.*' amount
grep -rn amount gone/
grep -rn --include=*.{cmd,py} amount .
grep -n .rolling/lessons .gitignore
rg --hidden -tpy amount; rg --hidden -g 'shop/**' amount; rg --files --hidden
find . -path ./.rolling -prune -o -type f -print | xargs grep amount
find . -type f -not -path '*/.*' -exec grep -l amount {} +
find . -name '*.pyc' | xargs rm; find . -type f | xargs wc -l
echo .rolling/lessons >> .prettierignore
python3 -m pytest
"""


def test_the_shell_routes_to_the_lesson_are_closed_and_ordinary_work_is_not(coder, clone):
    (clone.root / "notes").symlink_to(".rolling/lessons")
    assert coder.misjudged(lines(CLOSED), "deny") == []
    assert coder.misjudged(lines(OPEN), None) == []
    assert Window(clone, "tutor").bash("git diff main; cat .rolling/tasks/*") is None


def test_so_are_the_tools_and_the_reason_gives_nothing_away(coder):
    reasons = []
    for tool, given in [
        ("Read", {"file_path": places.home() + "/repos/a/reference.md"}),
        ("Read", {"file_path": str(PLUGIN / "skills/lesson/SKILL.md")}),
        ("Edit", {"file_path": ".rolling/tasks/round.md"}),
        ("Grep", {"pattern": "Round"}),
        ("Grep", {"pattern": "Round", "glob": "**/*.{py,md}"}),
        ("Grep", {"pattern": "Round", "glob": "*.py,*.md"}),
        ("Grep", {"pattern": "Round", "path": "~", "glob": "*.py"}),
        ("Glob", {"pattern": "~/.claude/**/*.md"}),
        ("Glob", {"pattern": "*", "path": ".rolling/tasks"}),
        ("Skill", {"skill": "rolling:lesson"}),
        ("CronCreate", {"prompt": "/rolling:task"}),
        ("Monitor", {"command": "rolling watch"}),
        ("Bash", {"command": "git show 3f9c2ab"}),
    ]:
        assert coder.call(tool, **given) == "deny", given
        reasons.append(coder.reason)
    for word in ("lesson", "tax", "main", "3f9c", "answer", "tutor", "exercise"):
        assert word not in json.dumps(reasons).lower()
    globs = (
        "!.rolling",
        "cmd/**/*.go",
        "shop/**",
        "*.{ts,tsx}",
        "docs/*.md",
        "**/(shop)/*",
        "!*.md",
    )
    for given in ({"path": "shop"}, {"type": "py"}, *({"glob": glob} for glob in globs)):
        assert coder.call("Grep", pattern="Round", **given) is None
    assert coder.call("Glob", pattern="**/*.py") is coder.call("Skill", skill="review") is None
