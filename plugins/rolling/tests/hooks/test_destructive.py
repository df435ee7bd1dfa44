"""Reading shell, and asking before an operation that the map marks as destructive."""

import random
import shlex
import subprocess

import pytest
from hooked import lines, mapped
from support import need

from rolling.hooks.clone import Clone
from rolling.hooks.writes import targets
from rolling.shell.commands import commands, runs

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
    tree = Clone(str(clone.root.resolve()))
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
