"""What is masked and what is left readable. Secrets are made up, and assembled at run time."""

import json

import pytest

from rolling.masking import MASKED, mask, mask_data
from rolling.secret_files import is_secret
from rolling.text import clip, short, tail, without_middle

RANDOM = "Zq7" + "wXv4Lm9T" * 5
KEY_EDGE = "-----{} RSA PRIVATE" + " KEY-----"
KEY_LINES = [("Ab3/" + letter * 4) * 8 for letter in "pq"] + ["Zm9v=="]
KEY = "\n".join([KEY_EDGE.format("BEGIN"), *KEY_LINES, KEY_EDGE.format("END")])

# Each has § where a secret goes.
ANY_SECRET = r"""
DB_PASSWORD=§ python3 -m unittest
export GITHUB_TOKEN=§
PGPASSWORD='§' psql
+SECRET_KEY_BASE=§
DATABASE_URL=postgres://app:§@localhost/app
redis://:§@cache:6379/0
tool --password § --verbose
tool --api-key=§
tool --token §
curl -u ada:§ localhost
curl -H "Authorization: Bearer §" localhost
{"Authorization": "Basic §"}
mysql -u root -p§ shop
docker login -u ada -p § registry
sshpass -p '§' ssh box
redis-cli -a § ping
  password: §
password = §
spring.datasource.password=§
{"client_secret": "§", "id": 3}
{\"password\": \"§\"}
const apiKey = '§';
password: str = "§"
apiKey := "§"
'password' => '§',
config["SECRET_KEY"] = "§"
SECRET_KEY = os.environ.get("SECRET_KEY", "§")
login(user="ada", password="§")
user.set_password("§")
<password>§</password>
- name: DB_PASSWORD⏎  value: §
${DB_PASSWORD:-§}
/login?password=§&next=home
Server=db;Password=§;Database=shop
//registry/:_authToken=§
CREATE USER ada WITH PASSWORD '§';
the password is §
Password: § please fix it
app:§@tcp(db:3306)/shop
get(url, auth=("ada", "§"))
echo § | docker login --password-stdin
My password is "§", thanks
The password for the admin user is §.
The API key is § and it works
"""
RANDOM_SECRET = """
token = "§"
The token is §.
log in with password § please
STRIPE_KEY=§
X-Api-Key: §
Authorization: §
aws_secret_access_key = §
git clone https://§@host/repo
"""
ORDINARY = r"""
token = lexer.next()
password = form["password"]
password = request.POST.get("password", "")
self.password = password
login(user=user, password=password)
connect(password=pw, token=self.token)
def login(user: str, password: str) -> Token:
  password: string;
  password: z.string().min(8),
const token = await getToken();
SECRET_KEY = os.environ["SECRET_KEY"]
API_KEY=$API_KEY make test
password: ${{ secrets.PASSWORD }}
postgres://app:${PASSWORD}@db/app
http://localhost:8000/users/@ada
ssh://git@host:22/repo
fields = ["password", "email"]
url = "/a?password=" + password + "&b"
if token == "identifier":
if password is None:
token = "("
max_tokens = 4096
PASSWORD_MIN_LENGTH = 12
TOKEN_URL = "https://host/oauth2/token"
"password": "Enter your password"
password: The user's password, in plain text
The password is required, and the token is expired.
The password is stored as a hash.
It passes the password to bcrypt.
rejects a login when the password is mangy
commit 3f9c2ab41d07e5a6b8c9d0e1f2a3b4c5d6e7f801
tests/test_auth.py::test_reset_password: AssertionError: 1 != 2
test_token (tests.test_secret.TokenTest) ... FAIL
--- PASS: TestToken2 (0.00s)
auth/password.py:120: in check
1. reset-password: solved
rolling/api-token-20260101-120000
docker run -u 1000:1000 image
git push -u origin main
mkdir -p secrets && tool --password-stdin --token TOKEN
task-sk-something-quite-long-here
cookie = response.cookies.get(name)
"""


def rows(table):
    return [row.replace("⏎", "\n") for row in table.strip().split("\n")]


@pytest.mark.parametrize(
    ("table", "secret"),
    [
        (ANY_SECRET, "swordfish"),
        (ANY_SECRET, "hunt3r!Two"),
        (ANY_SECRET + RANDOM_SECRET[1:], RANDOM),
    ],
    ids=["word", "password", "random"],
)
def test_only_the_secret_is_masked(table, secret):
    wanted = [row.replace("§", MASKED) for row in rows(table)]
    masked = [mask(row.replace("§", secret)) for row in rows(table)]
    assert [got for got, want in zip(masked, wanted) if got != want] == []
    assert [row for row in wanted if mask(row) != row] == []


def test_a_token_is_known_by_its_shape():
    prefixes = ["ghp_", "github_pat_", "glpat-", "sk-ant-", "sk_live_", "xoxb-", "AIza", "npm_"]
    tokens = [prefix + RANDOM for prefix in prefixes]
    tokens += ["AKIA" + "Q7" * 8, ".".join(["eyJ" + RANDOM] * 3)]
    assert {mask(f"Try {token}, then") for token in tokens} == {f"Try {MASKED}, then"}
    assert mask("Cookie: a=b; sid=cde\nHost: x") == f"Cookie: {MASKED}\nHost: x"
    assert mask("amqp://ada:p@ss/w0rd@host/a").startswith(f"amqp://ada:{MASKED}")


def test_a_passphrase_is_masked_whole():
    for lead in ("  password: ", "My password is "):
        assert mask(lead + "right otter lamp desk") == lead + MASKED


def test_a_private_key_is_masked_whole_or_in_part():
    in_a_diff = "\n".join("+" + line for line in KEY.split("\n"))
    for text in (KEY, json.dumps(KEY), in_a_diff, KEY[:130], KEY.partition("\n")[2]):
        masked = mask(f"before\n{text}\nafter")
        assert "Ab3/" not in masked
        assert masked.startswith("before\n") and masked.endswith("\nafter")
    code = f'pem.replace("{KEY_EDGE.format("BEGIN")}", "").replace("{KEY_EDGE.format("END")}", "")'
    assert mask(code) == code


def test_ordinary_text_is_left_as_it_is():
    assert [mask(row) for row in rows(ORDINARY) if mask(row) != row] == []


def test_the_values_of_the_clone_and_the_environment_are_masked_anywhere(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "apps/web").mkdir(parents=True)
    settings = (
        "MAIL_PASSWORD='otter9lamp'\nDB=pg://a:heron4desk@db\nDB_PASSWORD=postgres\nA=plain12"
    )
    (tmp_path / "apps/web/.env.local").write_text(settings)
    (tmp_path / ".env.example").write_text("MAIL_PASSWORD=example123")
    monkeypatch.setenv("DEPLOY_TOKEN", "finch2door")
    monkeypatch.chdir(tmp_path / "apps")
    assert mask("otter9lamp heron4desk finch2door").split() == [MASKED] * 3
    assert mask("postgres plain12 example123") == "postgres plain12 example123"


def test_data_keeps_its_shape():
    data = {"ok": True, "runs": [("TOKEN=abc make", None)], "reset-password": "deep"}
    assert mask_data(data) == {**data, "runs": [[f"TOKEN={MASKED} make", None]]}


def test_a_cut_never_leaves_half_a_secret():
    text = "a " * 30 + "ghp_" + RANDOM + " b" * 30
    for limit in range(50, len(text)):
        assert "Zq7" not in clip(text, limit) + short(text, limit)
        assert "Lm9T" not in tail(text, limit)


@pytest.mark.lengthy
def test_hostile_text_comes_to_an_end():
    """At this size, a pattern that looks at the rest from each place would take hours."""
    pieces = ["a", "token=", "key", "://a:", "eyJ", "-eyJ", 'password="\\', " -u ", "mysql ", "sk-"]
    pieces += [KEY_EDGE.format("BEGIN"), "password is ", "Cookie: a", "bearer ", " ", "token=a.b."]
    for piece in pieces:
        text = piece * (500_000 // len(piece))
        assert mask(f"{text}\n\nghp_{RANDOM}").endswith(MASKED)


def test_which_files_look_like_secrets():
    secret = [".env", "web/.env.local", "prod.env", ".envrc", ".env.bak", "id_ed25519", "a.p12"]
    secret += [".aws/credentials", "credentials.json", "config/secrets.yml", "config/master.key"]
    plain = [".env.example", ".env.local.sample", "id_rsa.pub", "secrets.py", "env.ts", ".npmrc"]
    plain += [".env/lib/site.cfg", "docs/credentials.md", "cert.pem", "package.json"]
    assert [path for path in secret + plain if is_secret(path)] == secret
    assert is_secret("deploy", KEY) and is_secret("a.json", json.dumps({"private_key": KEY}))
    assert is_secret(".npmrc", "//host/:_authToken=" + RANDOM)
    assert not is_secret(".npmrc", "save-exact=true\n//host/:_authToken=${NPM_TOKEN}")


def test_a_text_without_its_middle_keeps_its_end_and_no_secret():
    lines = [f"prepare({number})" for number in range(200)]
    text = "\n".join(["def test_it():", *lines, "password = 'hunter2-s3cret'", "assert total == 5"])
    cut = without_middle(text, limit=600)
    assert len(cut) <= 600 and "hunter2" not in cut and "more characters]" in cut
    assert cut.startswith("def test_it():") and cut.endswith("assert total == 5")
