"""The write guard, the destructive prompt and the citation check."""

import random
import shlex
import subprocess

import pytest
from hooked import TAX, Window, lines, mapped, open_task
from support import Clone, need

from rolling.hooks.clone import find
from rolling.hooks.writes import targets
from rolling.shell.commands import commands, runs
from rolling.tutor.citations import faults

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


# The map's operation: commands that must ask, and commands that must not.
DESTRUCTIVE = {
    "make db-reset": (
        r"""
        make   db-reset
        FORCE=1 env -u A B="c d" make -j2 db-reset V=1
        cd api && make build 'db-reset' || true
        git pull; /usr/bin/make -C . db-reset 2>&1 | tail
        (make db-reset) &
        { time sudo -u dev make db-reset; }
        if true; then timeout 5m make \⏎ db-reset; fi
        echo "$(make db-reset)"
        echo `make db-reset`
        cat <<EOF⏎$(make db-reset)⏎EOF
        cat <<'EOF'⏎it's text⏎EOF⏎make db-reset
        sh -c "bash -ec 'make db-reset'"
        bash <<'EOF'⏎make db-reset⏎EOF
        echo 'make db-reset' | sh
        eval "make db-reset"
        make db-{seed,reset}
        target=db-reset; make $target
        flock /tmp/lock make db-reset
        mise exec -- make db-reset
        ssh -t dev 'cd shop && make db-reset'
        docker compose run --rm web sh -c 'make db-reset'
        """,
        r"""
        echo make db-reset
        grep -n "make db-reset" README.md
        git commit -m 'Say why; make db-reset is slow'
        git commit -m "$(cat <<'EOF'⏎It's slow (very)⏎make db-reset⏎EOF⏎)"
        cat <<EOF⏎make db-reset⏎EOF
        make test # not make db-reset
        make db-reset-help
        make test && echo db-reset
        echo '$(make db-reset)'
        make -n db-reset
        docker exec web grep make db-reset
        man make db-reset
        """,
    ),
    "pnpm db:reset": (
        "pnpm run db:reset\nCI=1 pnpm -s --filter web run db:reset --force\nnpm run db:reset"
        "\npnpm -w db:reset\nnpm -w web run db:reset\nyarn workspace web db:reset"
        "\ncross-env A=1 pnpm db:reset\ndoppler run -- pnpm db:reset\nturbo run db:reset",
        "pnpm db:seed\npnpm test db:reset\npnpm run\ngrep db:reset package.json",
    ),
    "pnpm run --filter @shop/db prisma migrate reset --force": (
        "npx prisma migrate reset --force\npnpm exec prisma migrate reset"
        "\nnpx -y prisma@latest migrate reset -f\n./node_modules/.bin/prisma migrate reset",
        "pnpm prisma migrate dev --force\nnpx prisma migrate reset --help",
    ),
    "cd api && docker compose down -v && echo gone": (
        "docker compose -f dev.yml down --remove-orphans -v\ndocker compose down --volumes\n"
        "docker-compose down -v",
        "docker compose down\ncd api\necho gone",
    ),
    "rm -rf var/db": (
        """
        rm -f -r ./var/db/ other
        rm -Rf var/db
        rm --recursive --force var/{log,db}
        rm -rf var/db/*
        rm -rf "$PWD/var/db"
        rm -rf "$(pwd)"/var/db
        cd var/db && rm -r *
        rm -rf var
        find var/db -mindepth 1 -delete
        docker exec web rm -rf var/db
        """,
        """
        rm -rf var/log var/db2 var/db/tmp
        ls var/db
        cd docs && rm -rf var/db
        find var -name '*.tmp' -delete
        git rm -r --cached var/db
        """,
    ),
    "python manage.py flush --noinput": (
        """
        python3 manage.py flush --no-input
        echo yes | ./manage.py flush
        docker compose exec -T web python manage.py flush --noinput
        kubectl exec web-0 -- python manage.py flush
        conda run -n shop python manage.py flush
        """,
        "python manage.py sqlflush\npython manage.py flush --help",
    ),
    "make -C api wipe": ("cd api && make wipe", "make -C api test"),
    "docker compose down --volumes": ("docker compose down -v", "docker compose down --verbose"),
    "source ops/reset.sh": ("bash ops/reset.sh", "source .venv/bin/activate"),
    "python3 -m shop.db reset": (
        "python -m shop.db reset\nuv run python3.12 -u -m shop.db --yes reset",
        "python3 -m shop.db migrate\npython3 -c 'print(\"shop.db reset\")'",
    ),
    "./scripts/wipe.sh": (
        "bash -x scripts/wipe.sh\ncd scripts; ./wipe.sh\nsource scripts/wipe.sh\n. scripts/wipe.sh"
        "\nsh < scripts/wipe.sh\ndocker exec web scripts/wipe.sh\nsetsid sh scripts/wipe.sh",
        "cat scripts/wipe.sh\nchmod +x scripts/wipe.sh\nshellcheck scripts/wipe.sh"
        "\ngit diff -- scripts/wipe.sh\ndocker exec web cat scripts/wipe.sh",
    ),
    "psql shop < reset.sql": ("psql -q shop -f reset.sql", "psql shop"),
}


@pytest.mark.parametrize("operation", DESTRUCTIVE)
def test_destructive_spellings(operation):
    asking, quiet = map(lines, DESTRUCTIVE[operation])
    asked = [c for c in [operation, *asking, *quiet] if runs(commands(c, "/a"), operation, "/a")]
    assert asked == [operation, *asking]


@pytest.mark.parametrize(
    "word", ["a{,.b}", "{a,b{c,d}}e", "{a,b}{1,2}", "{a}", "{}", "a,b}", "'{a,b}'", '{"a,b",c\\,d}']
)
def test_braces_expand_as_in_bash(word):
    script = f"printf '%s\\n' {word}"
    printed = subprocess.run([need("bash"), "-c", script], capture_output=True, text=True).stdout
    assert commands(script, "/")[0].words[2:] == printed.splitlines()


def test_every_session_is_asked_even_where_the_toolkit_never_ran(clone):
    tutor, other = mapped(clone)
    assert tutor.bash("make db-reset") == other.bash("make db-reset", cwd="docs") == "ask"
    assert "`make db-reset`" in other.reason
    assert other.call("Monitor", command="make db-reset") == "ask"
    assert other.bash("echo make db-reset") is None


def test_any_text_can_be_read_and_quoted_words_come_back_whole(clone):
    tree = find(str(clone.root))
    chance = random.Random(4)
    pieces = [
        *" \n\t'\"\\`$(){}<>|&;#=*-,",
        *("find ", "-exec ", "xargs ", "rm "),
        "<<",
        "$(",
        "sh -c ",
        "git ",
        "cp ",
        "cd ",
        "a",
        "é",
        "-t ",
    ]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randrange(14)))
        found = commands(text, tree.root)
        targets(found, tree), runs(found, "rm -r a", tree.root), runs(found, "a b", tree.root)
        (command,) = commands(shlex.join(["say", text, "end"]), "/")
        assert command.words == ["say", text, "end"]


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
