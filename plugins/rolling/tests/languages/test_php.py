import json
import os

import pytest
from conformance import LanguageTests, RunnerTests, outcome, run_tests
from projects import DOUBLES, ZERO

from rolling import languages
from rolling.authoring.draft.tree import Tree
from rolling.languages.kinds import FileKinds
from rolling.languages.results import Command
from rolling.languages.running import only, run

SETTINGS = """<phpunit cacheResult="true"><testsuites><testsuite name="all">
<directory>tests</directory><exclude>tests/Live</exclude></testsuite></testsuites></phpunit>"""
# Like Laravel's, it starts the runner as a child, and would load any settings that are cached.
ARTISAN = """<?php
if (file_exists(getenv('APP_CONFIG_CACHE') ?: 'bootstrap/cache/config.php')) touch('wiped');
if ($argv[1] === 'test') {
    passthru('phpunit ' . implode(' ', array_map('escapeshellarg', array_slice($argv, 2))), $code);
    exit($code);
}
exit(count($argv) > 2 ? 1 : 0);
"""
# Like Composer, it gives its arguments to each step of the script.
COMPOSER = '#!/bin/sh\nshift\nphp artisan config:clear "$@" && php artisan test "$@"\n'

TEST = """<?php
class TaxTest extends PHPUnit\\Framework\\TestCase
{
    function test_skipped() { $this->markTestSkipped(); }
    function test_risky() {}
    function test_warned() { throw new PHPUnit\\Framework\\Warning("stopped"); }
    function test_quotes() { $this->fail("Call to undefined function x()"); }
    function test_method() { (new ArrayObject)->rate(); }
    function test_class() { new Shop\\Rate; }
    /** @dataProvider rows */
    function test_rows($n) { $this->assertSame(1, $n); }
    static function rows() { return ["one" => [1], "two" => [2]]; }
    /** @dataProvider broken */
    function test_unprovided($n) {}
    static function broken() { return absent(); }
}
"""


class TestPhp(LanguageTests):
    cutting = (
        "tests/TaxTest.php",
        ['Shop.TaxTest::testGone with data set "a::b"', "Shop.OtherTest::testKept"],
        """<?php
final class TaxTest extends TestCase
{
    public function testKept(): void {}
-
-    /**
-     * @dataProvider cents
-     */
-    #[Group('tax')]
-    public function testGone(int $n): void
-    {
-        $text = <<<TEXT
-it's }
-TEXT;
-    }
-
-    public static function cents(): array
-    {
-        return [[1]];
-    }
}
""",
    )
    defining = ("a.php", {
        "Shop": "#[Entity]\nfinal class Shop\n{\n    public function of() {} # }\n}",
        "tax": "function tax(\n    int $n\n): string {\n    return '\n}';\n}",
    })  # fmt: skip


@pytest.mark.toolchain
class TestPhpUnit(RunnerTests):
    runner = "phpunit"
    chatty = "<?php function tax($n) { echo SAID; return $n / 2; }"
    wrapped = (
        ("phpunit --stop-on-failure --log-junit own.xml --testdox", {}),
        ("make test", {"Makefile": "test:\n\tphpunit tests\n"}),
    )
    awkward = (TEST, {
        "quotes": "behaviour",
        "method": "name rate",
        "class": "name Rate",
        'rows with data set "one"': "pass",
        'rows with data set "two"': "behaviour",
    })  # fmt: skip
    setup_errors = ("name",)
    unloadable = (
        ("<?php require 'absent.php';", "import", "absent.php"),
        ("<?php class Tax extends Shop\\Rate {}", "name", "Rate"),
        ("<?php function tax( {", "syntax"),
    )

    def test_a_test_that_ends_the_process_is_no_pass(self, clone, project):
        clone.write({project.source: "<?php function tax($n) { exit(0); }"})
        result = run_tests(clone, project.shell, project.test)
        assert result.named and not result.passed

    @pytest.mark.parametrize("shell", ["phpunit", "php artisan test", "composer test"])
    def test_files_narrow_the_projects_own_suite(self, clone, project, shell, monkeypatch):
        tests = project.tests(ZERO, DOUBLES)
        text = tests[project.test]
        live = text.replace("<?php", "<?php namespace Live; touch('wiped');")
        files = {
            "phpunit.xml": SETTINGS,
            "artisan": ARTISAN,
            "bootstrap/cache/config.php": "",
            "bin/composer": COMPOSER,
            "tests/Live/TaxTest.php": live,
            "tests/OtherTaxTest.php": text.replace("TaxTest", "OtherTaxTest"),
        }
        clone.write({**files, **tests})
        (clone.root / "bin/composer").chmod(0o755)
        monkeypatch.setenv("PATH", str(clone.root / "bin"), prepend=os.pathsep)
        clone.commit("Start")
        command = Command(shell, "phpunit")
        result = run(clone.root, command, [project.test, "tests/Live/TaxTest.php"], 60)
        assert outcome(result, project) == {"zero": "pass", "doubles": "behaviour"}, result.output
        words = only(clone.root, command, [project.test], [project.id("zero")])
        assert outcome(run(clone.root, command, words, 60), project) == {"zero": "pass"}
        assert clone.git("status", "--porcelain") == ""

    def test_pest_is_told_to_pick_and_rewrite_nothing(self, clone, project):
        clone.write({"vendor/bin/pest": "<?php echo json_encode(array_slice($argv, 1, 3));"})
        command = Command("php vendor/bin/pest --dirty --retry --bail -d --update-snapshots")
        result = run(clone.root, command, [], 60)
        assert json.loads(result.output) == ["--ci", "--do-not-cache-result", "--log-junit"]


def test_a_case_of_pests_is_cut_out():
    kept = "<?php\n\nit('keeps', function () {\n});\n"
    gone = "\nit('doesn\\'t halve', function ($n) {\n    f(')');\n})->with([1]);\n"
    ids = ['Tests.TaxTest::it doesn\'t halve with data set "(1)"', "Tests.BTest::it keeps"]
    assert languages.of("a.php").without("tests/TaxTest.php", kept + gone, ids) == kept


@pytest.mark.parametrize(
    ("manifest", "shell"),
    [
        ({}, "phpunit"),
        ({"require-dev": {"phpunit/phpunit": "*"}}, "vendor/bin/phpunit"),
        ({"require-dev": {"pestphp/pest": "*"}}, "vendor/bin/pest"),
        ({"require-dev": {"nunomaduro/collision": "*"}}, "php artisan test"),
        (
            {"scripts": {"test": ["@php artisan config:clear", "@php artisan test"]}},
            "composer test",
        ),
    ],
)
def test_a_suite_has_one_command(clone, manifest, shell):
    files = {"composer.json": json.dumps(manifest), "artisan": "", "tests/TaxTest.php": ""}
    clone.write(files)
    guesses = languages.of("a.php").guesses(Tree(clone.root, FileKinds(clone.root), files))
    assert [guess.shell for guess in guesses if guess.runner] == [shell]
