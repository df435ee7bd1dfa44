"""Only literal values may differ in the copy of a test, and only those that are plain data."""

import pytest

from rolling.errors import Refusal
from rolling.tracing import copies
from rolling.tracing.value_changes import ValueEditor


@pytest.fixture
def change(tmp_path):
    def changed(suffix, text, *changes, test="", others=()):
        (tmp_path / f"test_a.{suffix}").write_bytes(text.encode())
        return ValueEditor(tmp_path, f"test_a.{suffix}", test, others).changed(changes)[0]

    return changed


@pytest.mark.parametrize(
    ("suffix", "text", "old", "new", "wanted"),
    [
        ("py", "f(5, 15, x5, 5.5, '5')  # 5", "5", "-1", "f(-1, 15, x5, 5.5, '5')  # 5"),
        ("py", "f(a=1,\r\n  b=1)\r\n", "1, b=1", "1, b=None", "f(a=1,\r\n  b=None)\r\n"),
        ("py", "f('up', f'{up}')", '"up"', '"is down"', "f(\"is down\", f'{up}')"),
        ("py", "f('''it's 1''', -1)", "-1", "True", "f('''it's 1''', True)"),
        ("py", "f('a')", "'a'", "'b@example.org'", "f('b@example.org')"),
        ("py", 'f(f"{g("1", 1)}", 1)', "1", "2", 'f(f"{g("1", 1)}", 2)'),
        (
            "ts",
            "f(/'1/, `${g(`1`)}`, a / 1, b / 2)",
            "1",
            "0",
            "f(/'1/, `${g(`1`)}`, a / 0, b / 2)",
        ),
        ("tsx", "f(<p>it's</p>, true)", "true", "null", "f(<p>it's</p>, null)"),
        ("rb", "f(<<~A, 1)\n  it's 1\nA\n", "1", "2", "f(<<~A, 2)\n  it's 1\nA\n"),
        ("rb", 'f %w[1 "], "#{1}", :nil, 1.days', "1", "0", 'f %w[1 "], "#{1}", :nil, 0.days'),
        ("rb", "f(a.nil?, ?', nil)", "nil", "'x'", "f(a.nil?, ?', 'x')"),
        ("go", "f('\"', `\n1\n`, 1) // 1", "1", "2", "f('\"', `\n1\n`, 2) // 1"),
    ],
)
def test_a_literal_changes_and_no_other_byte(change, suffix, text, old, new, wanted):
    assert change(suffix, text, (old, new)) == wanted


@pytest.mark.parametrize("suffix", ["py", "js", "ts", "rb", "go"])
@pytest.mark.parametrize(
    "new",
    ["g()", "x", "1 + 1", "1, 2", "1) //", "1 # ", '"a" + x + "b"', '"a', 'f"{x}"', "[1]", "", "1"],
)
def test_code_is_no_value(change, suffix, new):
    with pytest.raises(Refusal, match="not a change of literal values"):
        change(suffix, "f(1)\n", ("1", new))


@pytest.mark.parametrize(
    ("suffix", "new"),
    [
        ("js", "`${x}`"),
        ("js", "`a`"),
        ("rb", '"#{x}"'),
        ("rb", "`a`"),
        ("rb", ":a"),
        ("go", "True"),
    ],
)
def test_what_only_looks_like_a_literal_is_code(change, suffix, new):
    with pytest.raises(Refusal, match="not a change of literal values"):
        change(suffix, "f(1)\n", ("1", new))


def test_a_value_may_not_join_the_code_beside_it(change):
    with pytest.raises(Refusal, match="the code beside it"):
        change("js", "f(a-1)", ("1", "-1"))


@pytest.mark.parametrize(
    "string",
    [
        "/srv/a",
        "..",
        "~",
        "*",
        "a.db",
        "http://a",
        "a:80",
        "10.0.0.1",
        "localhost",
        "a@b.com",
        "--force",
        "a; b",
        "$HOME",
        "git status",
        "DROP TABLE a",
        "a\\n",
        "it's",
        "stock",
    ],
)
def test_a_string_that_may_be_a_place_or_a_command_is_neither_put_in_nor_taken_out(
    change, tmp_path, string
):
    (tmp_path / "stock").mkdir()
    for old, new in (('"a"', f'"{string}"'), (f'"{string}"', '"a"')):
        with pytest.raises(Refusal, match="may not protect real data"):
            change("py", f"f({old})", (old, new))


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("send(dry_run=True)", "True", "False"),
        ("DATABASES = {\n  'NAME': 'a',\n}", "'a'", "'b'"),
        ("f({'port': 1})", "1", "2"),
        ("clear(folder='a')", "'a'", "''"),
        ("patch.object(mail, 'a')", "'a'", "'b'"),
        ("patch('a')", "'a'", "'b'"),
        ("name = 'a'\nshutil.rmtree(name)", "'a'", "'b'"),
    ],
)
def test_a_value_that_keeps_a_test_safe_stays(change, text, old, new):
    with pytest.raises(Refusal, match="may not protect real data"):
        change("py", text, (old, new))


def test_a_value_is_looked_for_in_the_test_then_in_its_set_up_and_never_in_another(change):
    text = (
        "class A:\n  n = 1, 2\n\n  def test_a(s):\n    f(1)\n\n  def test_b(s):\n    f(1, 2, 3)\n"
    )
    ids = {"test": "A.test_a", "others": ["A.test_b"]}
    wanted = text.replace("f(1)", "f(8)").replace("n = 1, 2", "n = 1, 9")
    assert change("py", text, ("1", "8"), ("2", "9"), **ids) == wanted
    with pytest.raises(Refusal, match="is not in that test"):
        change("py", text, ("3", "9"), **ids)
    with pytest.raises(Refusal, match="changed twice"):
        change("py", text, ("1", "8"), ("f(1)", "f(9)"), **ids)
    with pytest.raises(Refusal, match=r"in 3 places:\n- test_a.py:2: `n = 1, 2`"):
        change("py", text, ("1", "8"))


def test_an_id_names_the_copy_where_a_package_has_the_name_of_the_module():
    path = "tests/tests.py"
    renamed = copies.renamed("tests.tests.A.test_b", path, copies.path_of_copy(path))
    assert renamed == "tests.test_rolling_what_if_tests.A.test_b"
