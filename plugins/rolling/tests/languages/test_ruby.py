import pytest
from conformance import LanguageTests, RunnerTests, run_tests
from projects import DOUBLES, PROJECTS, ZERO

from rolling import languages
from rolling.authoring.draft.tree import Tree
from rolling.languages.results import Command
from rolling.languages.running import only, run, select

CHATTY = "module Tax\n  def self.tax(n)\n    print SAID\n    n / 2\n  end\nend\n"
UNLOADABLE = (
    ("require 'absent_gem'", "import", "absent_gem"),
    ("Shop::Rate", "name", "Shop"),
    ("def of(", "syntax"),
)
RAKE = {
    "rspec": "require 'rspec/core/rake_task'\nRSpec::Core::RakeTask.new(:spec)\n",
    "minitest": "require 'rake/testtask'\nRake::TestTask.new\n",
}
BUNDLE = 'ruby -e \'load Gem.bin_path("bundler", "bundle")\' exec'  # Debian's has a suffix

SPEC = """require "socket"
require "tax"
RSpec.describe Tax do
  it("skipped") { skip }
  it("pending") { pending; raise "not yet" }
  it("quotes") { expect("undefined method `x'").to eq("é\\xff") }
  it("new") { Tax.rate }
  it("service") { TCPSocket.new("127.0.0.1", UNHEARD) }
  it { expect(Tax.tax(0)).to be > -1 }
  context "é" do
    after { raise "late" }
    it("torn down") {}
  end
end
"""
TEST = """require "minitest/autorun"
require "socket"
require "tax"
class TaxTest < Minitest::Spec
  def test_skipped; skip; end
  def test_quotes; assert_equal "undefined method `x'", "é"; end
  def test_new; Tax.rate; end
  def test_service; TCPSocket.new("127.0.0.1", UNHEARD); end
  it("has no number") {}
end
"""
FAILURES = {"quotes": "behaviour", "new": "name rate", "service": "environment"}


class TestRuby(LanguageTests):
    cutting = (
        "spec/a_spec.rb",
        [
            "spec/a_spec.rb > Shop::Tax > .rate > in EUR > rounds > 0",
            "spec/a_spec.rb > Shop::Tax > `it { is_expected.to be > 1 }`",
            "spec/a_spec.rb > Shop::Tax > adds 2",
            "Shop::TaxTest#test_gone",
            "Shop::TaxTest#test_half_a_cent",
        ],
        """RSpec.describe Shop::Tax do
  it "rounds > 0" do
  end
-
-  describe ".rate" do
-    context 'in EUR' do
-      before { @rate = 1 }
-      it "rounds > 0", :slow do
-        text = <<~TEXT
-it's (
-        TEXT
-      end
-    end
-  end
  it { is_expected.to be > 0 }
-  it { is_expected.to be > 1 }
  [1, 2].each do |n|
-    it("adds #{n}") { expect(n).to match(/[(]\\)/) }
  end
end

class TaxTest < Minitest::Test
  @rate = 1
-  # The half cent.
-  def test_gone
-  end
-  test "half a cent" do
-  end
end

class OtherTest < Minitest::Test
  def test_gone; end
end
""",
    )
    defining = ("a.rb", {
        "Tax": "class Shop::Tax < Base\n  def of(n)\n    n # )\n  end\nend",
        "rate": 'def self.rate(a = "#{b["("]}")\n  1\nrescue Error\n  2\nensure\n  3\nend',
        "zero?": "private def zero? = true",
    })  # fmt: skip

    def test_the_tests_of_a_tool_that_is_carried_along_bring_no_command(self, clone):
        clone.write(files := {"tests/unity/spec/a_spec.rb": "", "tests/unity/test/test_a.rb": ""})
        assert list(languages.of("a.rb").guesses(Tree(clone.root, files))) == []

    def test_files_are_told_apart(self):
        kinds = {
            "test/test_tax.rb": "test",
            "test/test_helper.rb": "support",
            "spec/support/shared_spec.rb": "support",
            "lib/test_mode.rb": "source",
            "shop.gemspec": "dependencies",
        }
        assert {path: languages.kind(path) for path in kinds} == kinds


@pytest.mark.toolchain
class TestRSpec(RunnerTests):
    runner, chatty, unloadable = "rspec", CHATTY, UNLOADABLE
    wrapped = (
        ("rspec --fail-fast --order defined --format json", {}),
        ("rake spec", {"Rakefile": RAKE["rspec"]}),
        (f"{BUNDLE} rspec", {"Gemfile": "gem 'rspec'\n"}),
    )
    awkward = (SPEC, {
        **FAILURES, "`it { expect(Tax.tax(0)).to be > -1 }`": "pass", "é > torn down": "behaviour",
    })  # fmt: skip

    @pytest.mark.parametrize(("shell", "body"), [("rspec", "exit"), ("rspec --dry-run", "")])
    def test_an_example_that_did_not_end_is_no_pass(self, clone, project, shell, body):
        clone.write({project.test: f"RSpec.describe('Tax') {{ it('a') {{ {body} }} }}"})
        result = run_tests(clone, shell, project.test)
        assert result.named and not result.passed


@pytest.mark.toolchain
class TestMinitest(RunnerTests):
    runner, chatty, unloadable = "minitest", CHATTY, UNLOADABLE
    wrapped = (("rake test", {"Rakefile": RAKE["minitest"]}),)
    awkward = (TEST, {**FAILURES, "has no number": "pass"})


@pytest.mark.toolchain
@pytest.mark.parametrize(("runner", "shell"), [("rspec", "rake spec"), ("minitest", "rake test")])
def test_rake_is_told_which_tests_to_run(clone, runner, shell):
    project, command = PROJECTS[runner].create(clone), Command(shell)
    tests = project.tests(ZERO, DOUBLES)
    clone.write({"Rakefile": RAKE[runner], **tests})
    [(_, words)] = select(clone.root, {"test": command}, tests)
    result = run(clone.root, command, only(clone.root, command, words, [project.id("zero")]), 60)
    assert (result.passed, result.failed) == ([project.id("zero")], {})
