"""The same suite in each language that has a recorder.

A test bills an order of many lines. That makes hundreds of calls of the project's own small
functions, and spends most of its time in a library that is written in the same language.
"""

from __future__ import annotations

from string import Template

FILES = 20
TESTS_PER_FILE = 20
FUNCTIONS_PER_FILE = 4

_PYTHON_SOURCE = """\
import email
import email.policy
from email.message import EmailMessage


def price(line):
    return line * 3 + $part


def describe(line):
    return f"item {line} costs {price(line)}"


def send(text):
    message = EmailMessage()
    message["To"] = ", ".join(f"Buyer {n} <buyer{n}@example.com>" for n in range(12))
    message["Subject"] = "Your order"
    message.set_content(text)
    message.add_alternative(f"<pre>{text}</pre>", subtype="html")
    return email.message_from_bytes(message.as_bytes(), policy=email.policy.default)


def bill(lines):
    received = send("\\n".join(describe(line) for line in range(lines)))
    assert len(received["To"].addresses) == 12
    return len(received.get_body(("plain",)).get_content().splitlines())
"""
_PYTHON_HEAD = """\
import unittest

from shop.part$part import bill


class BillTest(unittest.TestCase):
"""
_PYTHON_TEST = """\
    def test_$lines(self):
        self.assertEqual(bill($lines), $lines)

"""

_JAVASCRIPT_SOURCE = """\
const querystring = require("node:querystring");
const util = require("node:util");

function price(line) {
  return line * 3 + $part;
}

function describe(line) {
  return { line, price: price(line), tags: new Set(["new", "boxed"]), at: new Date(line) };
}

function send(item) {
  const text = util.inspect(item, { sorted: true });
  return querystring.parse(querystring.stringify({ text }));
}

function bill(lines) {
  const items = Array.from({ length: lines }, (_, line) => describe(line));
  return items.filter((item) => [1, 2, 3].every(() => send(item).text)).length;
}

module.exports = { bill };
"""
_JAVASCRIPT_HEAD = """\
const assert = require("node:assert");
const { bill } = require("../shop/part$part.js");
"""
_VITEST_HEAD = """\
import assert from "node:assert";
import { it } from "vitest";
import { bill } from "../shop/part$part.js";
"""
_JAVASCRIPT_TEST = """
it("bills $lines lines", () => {
  assert.equal(bill($lines), $lines);
});
"""

_RUBY_SOURCE = """\
require "yaml"

class Part$part
  def price(line)
    line * 3 + $part
  end

  def describe(line)
    { "line" => line, "price" => price(line), "name" => "item #{line}" }
  end

  def deliver(items)
    YAML.safe_load(YAML.dump(items))
  end

  def bill(lines)
    deliver(Array.new(lines) { |line| describe(line) }).size
  end
end
"""
_RSPEC_HEAD = 'require_relative "../lib/part$part"\n\nRSpec.describe Part$part do\n'
_RSPEC_TEST = """\
  it "bills $lines lines" do
    expect(Part$part.new.bill($lines)).to eq $lines
  end
"""

_GO_SOURCE = """\
package area$area

import (
	"html/template"
	"strings"
)

func price$part(line int) int {
	return line*3 + $part
}

func describe$part(line int) map[string]int {
	return map[string]int{"line": line, "price": price$part(line)}
}

func send$part(item map[string]int) bool {
	var page strings.Builder
	row := template.Must(template.New("").Parse(`<a href="/{{.line}}">{{.price}}</a>`))
	return row.Execute(&page, item) == nil
}

func Bill$part(lines int) int {
	sent := 0
	for line := 0; line < lines; line++ {
		if send$part(describe$part(line)) {
			sent++
		}
	}
	return sent
}
"""
_GO_HEAD = 'package area$area\n\nimport "testing"\n'
_GO_TEST = """
func TestPart${part}Bills$lines(t *testing.T) {
	if Bill$part($lines) != $lines {
		t.Fatal("a line is missing")
	}
}
"""


def python() -> dict[str, str]:
    files = {"shop/__init__.py": "", "tests/__init__.py": ""}
    files.update(_sources("shop/part$part.py", _PYTHON_SOURCE))
    files.update(_tests("tests/test_part$part.py", _PYTHON_HEAD, _PYTHON_TEST))
    return files


def javascript(runner: str) -> dict[str, str]:
    """Return a suite for `jest`, `mocha`, `node:test` or `vitest`."""
    source = _JAVASCRIPT_SOURCE
    head = _JAVASCRIPT_HEAD
    if runner == "node:test":
        head += 'const { it } = require("node:test");\n'
    if runner == "vitest":
        head = _VITEST_HEAD
        source = source.replace("module.exports =", "export")
    files = {"package.json": '{"name": "shop"}\n', ".gitignore": "node_modules\n"}
    files.update(_sources("shop/part$part.js", source))
    files.update(_tests("test/part$part.test.js", head, _JAVASCRIPT_TEST))
    return files


def ruby() -> dict[str, str]:
    files = _sources("lib/part$part.rb", _RUBY_SOURCE)
    files.update(_tests("spec/part${part}_spec.rb", _RSPEC_HEAD, _RSPEC_TEST, "end\n"))
    return files


def go() -> dict[str, str]:
    files = {"go.mod": "module example.com/shop\n\ngo 1.20\n"}
    files.update(_sources("area$area/part$part.go", _GO_SOURCE))
    files.update(_tests("area$area/part${part}_test.go", _GO_HEAD, _GO_TEST))
    return files


def _sources(path: str, text: str) -> dict[str, str]:
    return {_filled(path, part): _filled(text, part) for part in range(FILES)}


def _tests(path: str, head: str, test: str, end: str = "") -> dict[str, str]:
    files = {}
    for part in range(FILES):
        tests = [_filled(test, part, 100 + number) for number in range(TESTS_PER_FILE)]
        files[_filled(path, part)] = _filled(head, part) + "".join(tests) + end
    return files


def _filled(template: str, part: int, lines: int = 0) -> str:
    return Template(template).substitute(part=part, area=part % 4, lines=lines)
