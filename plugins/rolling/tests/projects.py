"""One tiny project for each test runner. Its `tax` halves a number that it should double."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from support import NODE_MODULES, need

WRONG, RIGHT = "n / 2", "n * 2"


@dataclass
class Project:
    shell: str  # the map's test command
    source: str
    code: str  # the source file's text
    test: str
    frame: str  # the test file's text, with CASES where its tests go
    case: str  # one test, with NAME, IN and OUT
    test_id: str  # with NAME
    files: dict = field(default_factory=dict)
    needs: tuple = ()

    def tests(self, *cases):
        """Return the test file, with a test for each (name, input, expected output)."""
        texts = []
        for name, given, wanted in cases:
            text = self.case.replace("NAME", name)
            texts.append(text.replace("IN", str(given)).replace("OUT", str(wanted)))
        return {self.test: self.frame.replace("CASES", "".join(texts))}

    def id(self, name):
        return self.test_id.replace("NAME", name)

    def create(self, clone):
        """Write the project with its bug, and one test that passes all the same."""
        for program in self.needs:
            need(program)
        ignored = {".gitignore": "node_modules\ntarget\nCargo.lock\n__pycache__\n"}
        clone.write({**ignored, **self.files, self.source: self.code, **self.tests(ZERO)})
        if {"jest", "vitest", "mocha"} & set(self.needs):
            # A link to each package and not to the whole folder, so that caches stay in the clone.
            (clone.root / "node_modules").mkdir()
            for name in (".bin", "jest", "vitest", "mocha"):
                os.symlink(NODE_MODULES / name, clone.root / "node_modules" / name)
        return self

    @property
    def solution(self):
        return {self.source: self.code.replace(WRONG, RIGHT)}

    @property
    def fix(self):
        """The solution, and the test `doubles` that needs it."""
        return {**self.solution, **self.tests(ZERO, DOUBLES)}


# Each is a test's name, its input and the output that it expects.
ZERO = ("zero", 0, 0)
DOUBLES = ("doubles", 4, 8)


def package(script, **more):
    return json.dumps({"private": True, "scripts": {"test": script}, **more})


_PYTHON = f"def tax(n):\n    return {WRONG}\n"
_MODULE = f"export function tax(n) {{\n  return {WRONG};\n}}\n"
_RUBY = f"module Tax\n  def self.tax(n)\n    {WRONG}\n  end\nend\n"
_EXPECT = '\ntest("NAME", () => {\n  expect(tax(IN)).toBe(OUT);\n});\n'
_ROUTE = "apps/web/app/[locale]/(shop)"

# Debian's libraries and plugins, in the versions that it has, so that nothing is downloaded.
JARS = "/usr/share/maven-repo"
# A JVM that lives for seconds gains nothing from its optimising compiler or a parallel collector.
_QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def pom(name, more=""):
    """Return a pom.xml that uses the newest of each of Maven's plugins that is installed."""
    plugins = ""
    for plugin in ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin"):
        folders = list(Path(JARS, "org/apache/maven/plugins", plugin).glob("[0-9]*"))
        if folders:
            newest = max(folders, key=_version_of).name
            plugins += (
                f"<plugin><artifactId>{plugin}</artifactId><version>{newest}</version></plugin>"
            )
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId>"
        f"<artifactId>{name}</artifactId><version>1</version><properties>"
        "<maven.compiler.source>11</maven.compiler.source>"
        "<maven.compiler.target>11</maven.compiler.target>"
        f"<argLine>{_QUICK_JVM}</argLine>"
        f"</properties><build><plugins>{plugins}</plugins></build>{more}</project>"
    )


def _version_of(folder):
    return [int(number) for number in re.findall(r"\d+", folder.name)]


def depending(*artifacts):
    """Return the part of a pom.xml that depends on each `group:name:version`."""
    listed = ""
    for artifact in artifacts:
        group, name, version = artifact.split(":")
        listed += (
            f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>"
            f"<version>{version}</version></dependency>"
        )
    return f"<dependencies>{listed}</dependencies>"


def _java(shell, files, needs):
    return Project(
        shell,
        "core/src/main/java/shop/Tax.java",
        "package shop;\n\npublic class Tax {\n  public static int tax(int n) {\n"
        f"    return {WRONG};\n  }}\n}}\n",
        "core/src/test/java/shop/TaxTest.java",
        "package shop;\n\npublic class TaxTest {\nCASES}\n",
        "\n  @org.junit.Test\n  public void NAME() {\n"
        "    org.junit.Assert.assertEquals(OUT, Tax.tax(IN));\n  }\n",
        "shop.TaxTest::NAME",
        {".gitignore": "target\nbuild\n.gradle\n", **files},
        needs,
    )


PROJECTS = {
    "maven": _java(
        "mvn test",
        {
            ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={JARS}\n",
            ".mvn/jvm.config": f"{_QUICK_JVM}\n",
            "pom.xml": pom(
                "all", "<packaging>pom</packaging><modules><module>core</module></modules>"
            ),
            "core/pom.xml": pom("core", depending("junit:junit:4.x")),
        },
        ("mvn", "javac"),
    ),
    "gradle": _java(
        "gradle test",
        {
            "gradle.properties": f"org.gradle.caching=true\norg.gradle.jvmargs={_QUICK_JVM}\n",
            "settings.gradle": "include 'core', 'other'\n",
            "build.gradle": "subprojects {\n  apply plugin: 'java'\n  dependencies {\n"
            "    testImplementation files('/usr/share/java/junit4.jar',"
            " '/usr/share/java/hamcrest.jar')\n  }\n}\n",
            "other/src/test/java/OtherTest.java": "public class OtherTest {\n"
            "  @org.junit.Test public void other() {}\n}\n",
        },
        ("gradle", "javac"),
    ),
    "ctest": Project(
        "cmake -S . -B out && ctest --test-dir out",
        "tax.c",
        f"int tax(int n)\n{{\n    return {WRONG};\n}}\n",
        "tests/tax_test.cc",
        '#include <gtest/gtest.h>\n\nextern "C" int tax(int n);\nCASES',
        "\nTEST(Tax, NAME) {\n  EXPECT_EQ(tax(IN), OUT);\n}\n",
        "Tax.NAME",
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(shop C CXX)\n"
            "enable_testing()\ninclude(GoogleTest)\nfile(GLOB tests tests/*.cc)\n"
            "add_executable(all_tests tax.c ${tests})\n"
            "target_link_libraries(all_tests gtest_main gtest)\ngtest_discover_tests(all_tests)\n"
        },
        ("cmake", "ctest", "make", "g++"),
    ),
    "pytest": Project(
        "python3 -m pytest",
        "shop/tax.py",
        _PYTHON,
        "tests/test_tax.py",
        "from shop.tax import tax\nCASES",
        "\n\ndef test_NAME():\n    assert tax(IN) == OUT\n",
        "tests/test_tax.py::test_NAME",
    ),
    "unittest": Project(
        "python3 -m unittest discover -s tests",
        "shop/tax.py",
        _PYTHON,
        "tests/test_tax.py",
        "import unittest\n\nfrom shop.tax import tax\n\n\nclass Tax(unittest.TestCase):CASES",
        "\n    def test_NAME(self):\n        self.assertEqual(tax(IN), OUT)\n",
        "test_tax.Tax.test_NAME",
    ),
    "vitest": Project(
        "pnpm --filter web test",
        f"{_ROUTE}/tax.js",
        _MODULE,
        f"{_ROUTE}/tax.test.js",
        'import { expect, test } from "vitest";\nimport { tax } from "./tax.js";\nCASES',
        _EXPECT,
        f"{_ROUTE}/tax.test.js > NAME",
        {
            "package.json": '{"private": true}',
            "pnpm-workspace.yaml": "packages:\n  - apps/*\n",
            "apps/web/package.json": package("vitest", name="web", type="module"),
        },
        ("node", "pnpm", "vitest"),
    ),
    "jest": Project(
        "npm test",
        "src/[id]/(a)/tax.js",
        f"exports.tax = function (n) {{\n  return {WRONG};\n}};\n",
        "src/[id]/(a)/tax.test.js",
        'const { tax } = require("./tax");\nCASES',
        _EXPECT,
        "src/[id]/(a)/tax.test.js > NAME",
        {"package.json": package("jest")},
        ("node", "npm", "jest"),
    ),
    "mocha": Project(
        "npm test",
        "lib/tax.js",
        f"exports.tax = function (n) {{\n  return {WRONG};\n}};\n",
        "test/tax.js",
        'const assert = require("assert");\nconst { tax } = require("../lib/tax");\nCASES',
        '\nit("NAME", () => {\n  assert.equal(tax(IN), OUT);\n});\n',
        "test/tax.js > NAME",
        {"package.json": package("mocha")},
        ("node", "npm", "mocha"),
    ),
    "node:test": Project(
        "node --test",
        "src/[id]/tax.mjs",
        _MODULE,
        "src/[id]/tax.test.mjs",
        'import assert from "node:assert";\nimport { describe, test } from "node:test";\n'
        'import { tax } from "./tax.mjs";\nCASES',
        '\ntest("NAME", () => {\n  assert.equal(tax(IN), OUT);\n});\n',
        "src/[id]/tax.test.mjs > NAME",
        needs=("node",),
    ),
    "go": Project(
        "go test ./...",
        "tax/tax.go",
        f"package tax\n\nfunc Tax(n int) int {{\n\treturn {WRONG}\n}}\n",
        "tax/tax_test.go",
        'package tax\n\nimport "testing"\nCASES',
        '\nfunc Test_NAME(t *testing.T) {\n\tif Tax(IN) != OUT {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
        "shop/tax::Test_NAME",
        {"go.mod": "module shop\n\ngo 1.20\n"},
        ("go",),
    ),
    "rspec": Project(
        "rspec",
        "lib/tax.rb",
        _RUBY,
        "spec/tax_spec.rb",
        'require "tax"\n\nRSpec.describe Tax do\n  let(:unused) { 1 }\nCASESend\n',
        '\n  it "NAME" do\n    expect(Tax.tax(IN)).to eq(OUT)\n  end\n',
        "spec/tax_spec.rb > Tax > NAME",
        needs=("rspec",),
    ),
    "minitest": Project(
        "ruby -Ilib -Itest",
        "lib/tax.rb",
        _RUBY,
        "test/tax_test.rb",
        'require "minitest/autorun"\nrequire "tax"\n\nclass TaxTest < Minitest::Test\nCASESend\n',
        "\n  def test_NAME\n    assert_equal OUT, Tax.tax(IN)\n  end\n",
        "TaxTest#test_NAME",
        needs=("ruby", "rake"),
    ),
    "phpunit": Project(
        "phpunit",
        "src/tax.php",
        f"<?php\n\nfunction tax($n)\n{{\n    return ${WRONG};\n}}\n",
        "tests/TaxTest.php",
        "<?php\n\nrequire_once 'src/tax.php';\n\n"
        "class TaxTest extends PHPUnit\\Framework\\TestCase\n{\nCASES}\n",
        "\n    public function test_NAME()\n    {\n"
        "        $this->assertEquals(OUT, tax(IN));\n    }\n",
        "TaxTest::test_NAME",
        needs=("phpunit",),
    ),
    "cargo": Project(
        "cargo test --workspace",
        "crates/shop/src/lib.rs",
        f"pub fn tax(n: i32) -> i32 {{\n    {WRONG}\n}}\n",
        "crates/shop/tests/tax.rs",
        "use shop::tax;\nCASES",
        "\n#[test]\nfn NAME() {\n    assert_eq!(tax(IN), OUT);\n}\n",
        "tax::NAME",
        {
            "Cargo.toml": '[workspace]\nmembers = ["crates/shop"]\nresolver = "2"\n',
            "crates/shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n'
            'edition = "2021"\n',
        },
        ("cargo",),
    ),
}

# Each test has a new home folder, and Go would compile its standard library again for each.
os.environ.setdefault("GOCACHE", str(NODE_MODULES.parents[1] / "go-cache"))
