"""Citations that lead nowhere."""

from hooked import TAX, lines, mapped, open_task

from rolling.tutor.citations import faults

SOUND = """
shop/billing/tax.py:2, `tax.py:1-2` and (billing/tax.py:2:5), **./shop/cart.py:1**.
[the page](app/[id]/(shop)/page.tsx:1), `(shop)/page.tsx:1`, _cart.py:1_ and `my docs/a.md:1`
https://example.com/gone.py:80 http://localhost:3000/a.py:9 example.com:443 db.internal:5432
localhost:8080 127.0.0.1:80 [::1]:80 at 12:30, T10:15:00, 3:1, python:3.9 node:18 v1.2:3
ghcr.io/acme/shop.py:7 library/redis:7 items[a.b:3] tests/test_tax.py::test_a
tests/test_held.py:40 and test_held.py:41 and /usr/lib/python3/gone.py:9
It printed `gone.py:3: AssertionError`.
```⏎gone.py:3⏎```
> gone.py:3
Output:⏎⏎    gone.py:3
"""
UNSOUND = """
See shop/billing/tax.py:3.
(`tax.py:1-9`)
gone.py:1: this rounds twice
shop/tax.py:1
ax.py:1
web/gone.ts:1
Makefile:2
tax.py:0
Points:⏎    - gone.py:3
```⏎a⏎```⏎gone.py:3
"""


def test_citations_that_lead_nowhere_are_found_and_nothing_else(clone):
    tree = ["shop/cart.py", "app/[id]/(shop)/page.tsx", "my docs/a.md", "Makefile"]
    clone.commit("Start", {"shop/billing/tax.py": TAX, **dict.fromkeys(tree, "one")})

    def found(text):
        return faults(text, str(clone.root), listing, ["tests/test_held.py"])

    listing = clone.git("ls-files", "-z")
    assert [found(text) for text in lines(SOUND) if found(text)] == []
    assert [text for text in lines(UNSOUND) if not found(text)] == []


def test_the_tutors_reply_is_sent_back_once(clone):
    tutor, other = mapped(clone)
    open_task(clone)
    reply = {"last_assistant_message": "See tax.py:2, test_held.py:9 and fresh.py:1."}
    answer = tutor.send("Stop", **reply)
    assert answer["decision"] == "block" and "fresh.py:1" in answer["reason"]
    assert "tax.py" not in answer["reason"] and "held" not in answer["reason"]
    assert tutor.send("Stop", stop_hook_active=True, **reply) == other.send("Stop", **reply) == {}
    clone.write({"shop/fresh.py": "new\n"})
    assert tutor.send("Stop", cwd="docs", **reply) == {}
