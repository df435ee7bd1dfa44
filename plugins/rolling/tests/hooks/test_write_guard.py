"""In a write task, the tutor changes nothing in the scope."""

from hooked import TAX, Window, lines, mapped, open_task
from support import Clone

WRITES = r"""
echo x > shop/billing/tax.py
echo x 2>&1 >>"shop/billing/new file.py"
cat <<EOF >shop/billing/tax.py⏎x⏎EOF
cd shop && (cd billing; printf x >| tax.py)
cd "$PWD/shop"; echo x > ./billing/../billing/tax.py
d=shop; file=$d/billing/tax.py; sed -i s/a/b/ "$file"
for f in docs/notes.md shop/billing/tax.py; do sed -i.bak s/a/b/ ${f}; done
sed -E -i '' -e 's/a/b/' shop/*/*.py
sed --in-place s/a/b/ link/tax.py
perl -0pi -e 's/a/b/' alias.py
awk -i inplace 1 shop/billing/tax.py
echo x | sudo tee -a shop/billing/tax.py >/dev/null
cp docs/notes.md shop/billing/
cp -t shop/billing docs/notes.md
mv shop/billing/tax.py /tmp/
rm -rf shop
dd if=/dev/null of=shop/billing/tax.py
patch -p1 <<'EOF'⏎--- a/shop/billing/tax.py⏎+++ b/shop/billing/tax.py⏎EOF
git apply scope.diff
git show main | git apply -R
git checkout main -- shop/billing/tax.py
git checkout main
git -C shop restore billing
cd docs && git stash
git reset --hard
git cherry-pick 3f9c2ab
python3 -c "open('shop/billing/tax.py', 'w').write('x')"
python3 - <<'EOF'⏎p = Path("shop/billing/tax.py")⏎# it's short⏎p.write_text("x")⏎EOF
python3 - <<'EOF'⏎# it's short⏎p = "shop/billing/tax.py"⏎with open(p, mode="w"): pass⏎EOF
python3 -c "import sys; open(sys.argv[1], 'a')" shop/billing/tax.py
python3 -c "open(os.path.join('shop', 'billing', 'tax.py'), 'w')"
node -e "require('fs').writeFileSync('shop/billing/tax.py', 'x')"
npx prettier --write .
python3 -m ruff format
uv run ruff check --fix shop
gofmt -w shop/billing
bash -lc 'echo x > shop/billing/tax.py'
sh <<'EOF'⏎rm shop/billing/tax.py⏎EOF
echo "$(touch shop/billing/a.py)"
find shop -name '*.py' -exec sed -i s/a/b/ {} +
find shop -name 'tax.*' -delete
grep -rl amount . | xargs sed -i s/a/b/
rm shop/{cart,billing/tax}.py
sed -i s/a/b/ {docs,shop/{x,billing}}/tax.py
mv shop/billing/tax.py{,.bak}
cp /tmp/tax.py "$(pwd)"/shop/billing/
cp --target-directory=shop/billing docs/notes.md
install -m 644 docs/notes.md shop/billing/tax.py
rm -f -- shop/billing/tax.py
: > shop/billing/tax.py
autoflake --in-place --remove-all-unused-imports shop/billing/tax.py
autoflake -ri .
pyupgrade --py39-plus shop/billing/tax.py
ruff format --config docs/notes.md
npx prettier@3 -w 'shop/**/*.{js,py}'
cross-env CI=1 pnpm format
npm run lint:fix
make lint-fix
cargo fix --allow-dirty
rubocop -A
wget -O shop/billing/tax.py https://example.com/tax.py
curl -sSLo shop/billing/tax.py https://example.com/tax.py
sed -i s/a/b/ $(grep -rl amount shop)
git ls-files '*.py' | xargs black
find . -name '*.py' -not -path './docs/*' -execdir sed -i s/a/b/ {} \;
find . -type d -name billing -exec rm -r {} +
find /tmp -name tax.py | xargs -I{} cp {} shop/billing/
find . -type f -delete
git restore --source=HEAD~1 '*.py'
git stash push -m wip -- shop
git clean -fd
pushd docs && popd && rm shop/billing/tax.py
"""
READS = r"""
cat shop/billing/tax.py > /tmp/copy 2>&1
sed -n '1,5p' shop/billing/tax.py | tee docs/out.txt
grep -rni 'a > b' shop/billing
echo 'rm shop/billing/tax.py' # > shop/billing/tax.py
cat > docs/a.md <<'EOF'⏎rm shop/billing/tax.py⏎EOF
cp shop/billing/tax.py docs/
cp docs/notes.md .
(cd shop/billing && ls); echo x > out.txt
cd shop/billing && sed -i s/a/b/ ../../docs/notes.md
cd shop/billing && python3 -m pytest -q 2>&1 >/dev/null
cd shop/billing && cat tax.py > "$(mktemp)"
cd shop/billing && [[ 2 > 1 ]] && echo $((2 > 1))
perl -ne 'print if /a/' shop/billing/tax.py
python3 -c "print(open('shop/billing/tax.py').read().split('a'))"
python3 -c "open('/tmp/o', 'w').write(open('shop/billing/tax.py').read())"
git diff main -- shop/billing; git log -p shop; git stash list; git blame shop/billing/tax.py
git apply --check scope.diff
git apply docs.diff
git restore --staged shop/billing
git restore docs
ruff format --check shop; prettier --check .; ruff check shop
ruff format docs
find shop -name '*.py' | xargs grep -n amount
rm shop/cart.py
find . -name '*.pyc' -delete
find . -name __pycache__ -type d -prune -exec rm -rf {} +
find . \( -name '*.orig' -o -name '*.rej' \) -print0 | xargs -0 rm -f
find . -type d -empty -delete
find . -name 'a cl*' -delete
find . -name '*.md' -exec prettier --write {} +
find shop -name '*.py' -exec cp {} /tmp/ \;
git ls-files '*.md' | xargs sed -i s/a/b/
rm -rf shop/billing/__pycache__ shop/billing/a.cache
rm 'shop/{cart,billing/tax}.py'
cp shop/billing/tax.py /tmp/{a,b}.py
black --version; isort -h; ruff format --help; make -n format
black -q - < shop/billing/tax.py
black /tmp/not-yet.py
git log -1 | fmt -w 60
cargo fmt -- --check; terraform fmt -check; pnpm format:check
npx prettier --write '**/*.md'
pnpm install; pip install -e shop/billing; go vet ./...
tmp=$(mktemp -d) && cp -r shop "$tmp" && cd "$tmp" && sed -i s/a/b/ shop/billing/tax.py
cd shop/billing && truncate -s 0 /tmp/log && touch -r tax.py /tmp/stamp
sed -i "$(printf s/a/b/)" docs/notes.md
git clean -fdX; git clean -nd; git stash drop
git stash push -- docs
git checkout -- '*.md'
gh pr view 3 --json title; git commit --fixup HEAD; pytest --fixtures
"""


def test_the_usual_shell_routes_into_the_scope_are_denied_and_reads_are_free(clone):
    tutor, _ = mapped(clone)
    open_task(clone)
    (clone.root / "link").symlink_to("shop/billing")
    (clone.root / "alias.py").symlink_to("shop/billing/tax.py")
    clone.write({"scope.diff": "+++ b/shop/billing/tax.py\n", "docs.diff": "+++ b/docs/a.md\n"})
    assert tutor.misjudged(lines(WRITES), "deny") == []
    assert "direct lesson" in tutor.reason
    assert tutor.misjudged(lines(READS), None) == []


def test_the_write_guard_holds_for_the_tutor_alone_in_its_own_open_write_task(clone, tmp_path):
    tutor, other = mapped(clone)
    open_task(clone, scope=["**/tax.*", "app/[id]/(a)"])
    (tmp_path / "via").symlink_to(clone.root)
    clone.git("worktree", "add", "-q", tmp_path / "second")
    for path in ("shop/billing/tax.py", "app/[id]/(a)/b.ts", tmp_path / "via/tax.js"):
        assert tutor.write(path, cwd="docs") == tutor.write(path, cwd="../second") == "deny"
    assert tutor.call("NotebookEdit", notebook_path="tax.ipynb") == "deny"
    assert (tutor.bash("rm -r shop"), tutor.bash("rm -r docs")) == ("deny", None)
    clone.git("worktree", "add", "-q", "nested")
    assert tutor.write("nested/shop/billing/tax.py") is None
    assert tutor.write("../second/tax.py") is other.write("tax.py") is None
    assert tutor.call("Read", file_path="shop/billing/tax.py") is None
    second = Window(Clone(tmp_path / "second"), "second")
    second.type("next")
    open_task(second.clone)
    assert second.write("shop/billing/tax.py") == tutor.write("tax.py") == "deny"
    for change in ({"paused": True}, {"mode": "direct"}):
        open_task(clone, **change)
        assert tutor.write("shop/billing/tax.py") is None


def test_a_disk_that_ignores_case_and_unicode_form_gives_no_way_round(clone):
    tutor, coder = mapped(clone)
    clone.write({"caf\u00e9/menu.py": "\n"})
    paths = ["Shop/BILLING/new.py", "cafe\u0301/Menu.py"]
    open_task(clone, scope=["shop/billing", "caf\u00e9/menu.py"])
    if not (clone.root / ".GIT").exists():
        assert [tutor.write(path) for path in paths] == [None, None]
        (clone.root / ".GIT").symlink_to(".git")  # as such a disk would have it
    assert [tutor.write(path) for path in paths] == ["deny", "deny"]
    open_task(clone, mode="direct")
    assert coder.bash("cat .Rolling/LESSONS/tax.md") == "deny"


def test_each_editing_tool_may_only_add_markers(clone):
    tutor, _ = mapped(clone)
    open_task(clone, scaffold=["shop/billing/tax.py"])
    marker = "# TODO(human): round here\n"

    def is_denied(tool, **given):
        given["file_path"] = str(clone.root / "shop/billing/tax.py")
        answer = tutor.send("PreToolUse", in_process=True, tool_name=tool, tool_input=given)
        assert "systemMessage" not in answer
        return answer.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"

    assert not is_denied("Write", content=marker + "\n" + TAX)
    for content in (TAX, marker + marker + marker, marker + TAX + "tax(1)\n"):
        assert is_denied("Write", content=content)
    marking = {"old_string": "def ", "new_string": marker + "def "}
    solving = {"old_string": "return amount", "new_string": "return round(amount)"}
    assert not is_denied("Edit", **marking)
    assert not is_denied("MultiEdit", edits=[marking, marking])
    assert is_denied("MultiEdit", edits=[marking, solving])
    assert is_denied("NotebookEdit", **marking)


def test_a_scaffold_takes_markers_and_nothing_else(clone):
    tutor, _ = mapped(clone)
    open_task(clone, scaffold=["shop/billing/tax.py", "shop/billing/new.js"])
    clone.write({"shop/billing/tax.py": TAX.replace("\n", "\r\n")})

    def edit(new, path="shop/billing/tax.py"):
        return tutor.call("Edit", file_path=path, old_string="    return amount", new_string=new)

    assert edit("    # TODO(human): round here\n    return amount") is None
    assert edit("    # TODO(human): round here") == "deny"
    assert edit("    return round(amount)  # TODO(human)") == "deny"
    assert edit("    # TODO(human)\n    amount = 1\n    return amount") == "deny"
    assert edit("    # TODO(human)\r    amount = 1\n    return amount") == "deny"
    assert tutor.write("shop/billing/new.js", "/* TODO(human): start */\n") is None
    assert tutor.write("shop/billing/new.js", "/* TODO(human) */ go() /* */\n") == "deny"
    assert tutor.write("shop/billing/other.js", "// TODO(human)\n") == "deny"
