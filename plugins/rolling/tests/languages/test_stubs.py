"""A body leaves with whatever only it used, and what says what the function is for stays."""

import pytest

from rolling.exercises.candidates.functions import Code
from rolling.git.repo import Repo
from rolling.languages.codebase import Codebase

# Lines that start with a minus go, and those with a plus come. Each function is called `total`.
MARKED = {
    "cart.py": """import json
-import math
-from decimal import ROUND_UP


class Cart:
    @traced
    def total(self, rate: "Rate" = (1, 2)) -> int:
        """ + '"""In cents."""' + """
-        # Halves go up.
-        return math.ceil(_sum(self.lines, ROUND_UP) * _shared(rate))
+        raise NotImplementedError

    def dump(self):
        return json.dumps(_shared(self))
-
-
-def _sum(lines, how):
-    return sum(lines)


def _shared(x):
    return x
""",
    "cart.ts": """-import { ceil } from "./round";
import { Line } from "./line";

/** In cents. */
export function total(lines: Line[], { rate } = { rate: 1 }): number {
-  return ceil(sum(lines) * rate); // }
+  throw new Error("Not implemented");
}
-
-// Adds them up.
-function sum(lines: Line[]) {
-  return lines.length;
-}
""",
    "cart.go": """package cart

import (
	"fmt"
-	"math"
)

// total is in cents.
func (c *Cart) total(rate float64) (int, error) {
-	return int(math.Ceil(sum(c) * rate)), nil
+	panic("not implemented")
}
-
-func sum(c *Cart) float64 {
-	return 1
-}

func Show() { fmt.Println("math.Pi") }
""",
    "src/cart.rs": """-use std::cmp::max;
use std::fmt;

/// In cents.
pub fn total<'a>(lines: &'a [u32]) -> u32 {
-    max(sum(lines), '}' as u32)
+    todo!()
}
-
-fn sum(lines: &[u32]) -> u32 {
-    lines.iter().sum()
-}

pub fn show() -> fmt::Result { Ok(()) }
""",
    "Cart.java": """package shop;

-import java.math.RoundingMode;
import java.util.List;

public class Cart {
  /** In cents. */
  public int total(List<Line> lines) throws Exception {
-    return sum(lines, RoundingMode.UP);
+    throw new UnsupportedOperationException("Not implemented");
  }
-
-  private int sum(List<Line> lines, Object how) {
-    return lines.size();
-  }
}
""",
    "lib/cart.rb": """class Cart
  # In cents.
  def total(rate = 1)
-    if rate > 1
-      sum * rate
-    end
+    raise NotImplementedError
  end

  private
-
-  def sum
-    1
-  end
end
""",
    "src/Cart.php": """<?php
-use Shop\\Rounding;
use Shop\\Line;

class Cart
{
    /** In cents. */
    public function total(Line $line): int
    {
-        return Rounding::up($this->sum());
+        throw new \\LogicException('Not implemented');
    }
-
-    private function sum()
-    {
-        return 1;
-    }
}
""",
    "cart.c": """#include <stdlib.h>
-
-static int sum(const int *lines)
-{
-    return lines[0];
-}

/* In cents. */
int total(const int *lines, int rate)
{
-    return sum(lines) * rate;
+    (void)lines; (void)rate; abort(); /* Not implemented. */
}
""",
}  # fmt: skip


def side(marked, sign, newline):
    lines = [line for line in marked.split("\n") if line[:1] not in ("-", "+") or line[0] == sign]
    return newline.join(line.removeprefix(sign) for line in lines)


def stubbed(clone, path, files):
    head = clone.commit("Begin", files)
    code = Code(Codebase(Repo.find(clone.root)), head, [path])
    [target] = code.named(path, "total")
    return code.stubbed(target, files[path])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("path", MARKED)
def test_a_body_goes_with_its_own_imports_and_helpers(clone, path, newline):
    before, after = (side(MARKED[path], sign, newline) for sign in "-+")
    assert stubbed(clone, path, {path: before}) == after


@pytest.mark.parametrize("user", ["other.py", "tests/test_cart.py", "setup.cfg"])
def test_a_helper_that_another_file_names_stays(clone, user):
    files = {"cart.py": side(MARKED["cart.py"], "-", "\n"), user: "cart._sum\n"}
    assert "def _sum(" in stubbed(clone, "cart.py", files)


def test_a_go_method_goes_by_its_receiver(clone):
    methods = (f"func ({r}) Match() int {{\n\treturn 1\n}}\n" for r in ("r *Route", "scheme"))
    head = clone.commit("Begin", {"a.go": "package a\n" + "".join(methods)})
    found = Code(Codebase(Repo.find(clone.root)), head, ["a.go"]).targets("a.go")
    assert [one.pointer for one in found] == ["a.go#Route.Match", "a.go#scheme.Match"]
