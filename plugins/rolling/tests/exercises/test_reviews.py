"""Reviewing a mined change, and what is shown beside the review."""

from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase
from rolling.views import patches
from shop import CART, TEST, TESTS, files

RULE = "Round a refund with math.floor."
REFUND = """

def refund(lines, rate, days):
    paid = total(lines, rate)
    if days > 30:
        return 0
    if days > 14:
        paid = paid / 2
    fee = paid * 0.01
    kept = max(fee, 5)
    owed = paid - kept
    return math.ceil(owed)
"""


def test_a_review_is_mined_and_a_later_rule_is_neither_shown_nor_held_against_it(clone):
    clone.commit("Everything", {**files(), "CLAUDE.md": "Use cents.\n"})
    change = clone.commit("Add refunds", {"cart.py": CART + REFUND})
    mended = CART + REFUND.replace("ceil", "floor")
    clone.commit("Fix refunds paying a cent too much", {"cart.py": mended, TEST: TESTS + "# x\n"})
    clone.commit("Note it", {"CLAUDE.md": f"Use cents.\n{RULE}\n"})
    clone.rolling("open", "doubling")
    reply = clone.data("begin", "--review")
    assert (reply["task"], reply["rung"]) == (f"review-{change[:10]}", "review")
    assert clone.read("CLAUDE.md") == "Use cents.\n"
    assert "+    return math.ceil(owed)" in clone.git("show", "HEAD")
    assert "floor" not in clone.rolling("context", "lesson") + clone.git("log", "-p")
    told = clone.rolling("context", "done")
    assert "+    return math.floor(owed)" in told
    assert f"none of them.\n> CLAUDE.md: {RULE}" in told


def test_a_cut_diff_has_source_first_and_only_whole_hunks(clone):
    def version(word):
        lines = "".join(f"{word if n % 20 == 0 else 'same'} = {n}\n" for n in range(200))
        return dict.fromkeys(["a/locales/de.json", "package-lock.json", "z/cart.py"], lines)

    old, new = clone.commit("Old", version("old")), clone.commit("New", version("new"))
    text = patches.between(Codebase(Repo.find(clone.root)), old, new, 600)
    diff, notice = text.split("[cut:")
    assert "z/cart.py" in diff and "de.json" not in diff and "lock" not in diff
    assert 0 < diff.count("\n-old") == diff.count("\n+new") == diff.count("\n@@") < 10
    assert all(path in notice for path in version(""))
