import pytest
from conformance import LanguageTests, RunnerTests, run_tests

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
