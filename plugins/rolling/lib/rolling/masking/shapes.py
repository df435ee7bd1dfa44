"""Finds secrets by their format, or by their position in a URL or a command."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rolling.masking.words import is_placeholder

# A word starts here, though perhaps after a line break that is written as `\n`.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nt])|(?<=^-)|(?<=\n-))"
_HAS_DIGIT = r"(?=[\w.~+/-]{0,200}\d)"
# This is a command's argument, in quotes or bare, that is not itself an option.
_ARGUMENT = r"""(?P<secret>(?<=')[^'\n]+|(?<=")[^"\n]+|[^\s'"\\-][^\s'"\\]*)"""

# Each pattern is compiled and tried only if the text, in lower case, has one of its hints. The
# secret is the group named `secret`, or else the whole match.
_SHAPES = (
    # Services give their tokens these prefixes.
    ("ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("github_pat_", r"github_pat_\w{20,}"),
    ("glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{16,}"),
    ("sk-", _START + r"sk-(?:(?:ant|proj|svcacct|or)-[\w-]{16,}|[A-Za-z0-9]{20,}[\w-]*)"),
    ("k_live_ k_test_ whsec_", _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9+/]{16,}"),
    ("xox xapp-", r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}"),
    ("akia asia", _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("aiza ya29. gocspx-", r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}"),
    ("npm_ hf_ gsk_ xai- r8_", _START + r"(?:npm_|hf_|gsk_|xai-|r8_)[A-Za-z0-9]{30,}"),
    ("_v1_ shpat_ shpss_ sbp_", r"(?:do[opr]_v1|shpat|shpss|sbp)_[A-Za-z0-9]{30,}"),
    ("lin_api_ dckr_pat_ sntry glsa_", r"(?:lin_api|dckr_pat|sntry[su]|glsa)_[\w+/=-]{24,}"),
    ("pypi- hvs. atatt", r"(?:pypi-Ag|hvs\.|ATATT3)[\w=-]{24,}"),
    ("rubygems_", r"rubygems_[a-f0-9]{40,}"),
    ("age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{20,}"),
    ("sg.", _START + r"SG\.[\w-]{16,100}\.[\w-]{16,}"),
    # A Telegram bot's token is its number, `:AA` and the rest.
    (":aa", r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    # A JSON web token has three parts, with dots between them.
    ("eyj", _START + r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*[\w-]"),
    # The path of a Slack or Discord webhook is its secret.
    ("hooks.slack.com", r"hooks\.slack\.com/(?:services|workflows)/(?P<secret>[\w/]{16,})"),
    ("/api/webhooks/", r"/api/webhooks/\d{10,30}/(?P<secret>[\w-]{20,})"),
    # https://user:SECRET@host, where the secret is not a port
    (
        "://",
        r"""://[^\s/:@'"]{0,200}:(?!\d{1,5}[/?])"""
        r"""(?P<secret>[^\s'"]{1,200}?)@(?![^\s/'"]{0,200}@)""",
    ),
    # https://SECRET@host
    ("://", r"://" + _HAS_DIGIT + r"(?P<secret>[\w-]{20,200})(?::[\w-]{0,20})?@"),
    # ?sig=SECRET, or &X-Amz-Signature=SECRET
    ("sig= signature=", r"(?i)[?&](?:sig|[\w-]{0,10}signature)=(?P<secret>[\w%+/=-]{16,})"),
    # Bearer SECRET
    ("bearer", r"(?i)\bbearer " + _HAS_DIGIT + r"(?P<secret>[\w.~+/-]{8,}=*)"),
    # Authorization: Basic SECRET
    (
        "authorization",
        r"""(?i)authorization[\\"'\]]{0,3} ?(?:[:=,]|=>) ?[\\"']{0,2}"""
        r"""(?:bearer|basic|token|apikey|api-key|bot|negotiate) +(?P<secret>[^\s"'`\\,]{4,})""",
    ),
    # Cookie: a=1; b=2, all of which is secret
    (
        "cookie",
        r"""(?i)(?:cookie[\\"'\]]{0,3}(?:: ?| = (?=["']))|--cookie[ =])[\\"']{0,2}"""
        r"""(?P<secret>[\w.-]{1,100}=[^\s;"'\\]+(?:; ?[\w.-]{1,100}=[^\s;"'\\]*)*)""",
    ),
    # curl -b name=SECRET
    ("curl", r"""\bcurl [^\n|;]{0,300}?(?<= )-b ["']?[\w.-]{1,100}=(?P<secret>[^\s"'\\]+)"""),
    # curl -u user:SECRET, but not `docker run -u 1000:1000`
    (
        "-u -auth",
        r"""(?<!\S)(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =]|--auth[ =])\\?["']?"""
        r"""(?!\d+:\d+\b)[\w.@$-]{0,100}:(?!//)(?P<secret>[^\s'"\\]+)""",
    ),
    # mysql -pSECRET
    ("mysql mariadb", r"""\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p["']?""" + _ARGUMENT),
    # docker login -p SECRET
    (
        "sshpass login mongo",
        r"""\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?)"""
        r"""(?: [^\n|;&]{0,200}?)?? -p ?["']?""" + _ARGUMENT,
    ),
    # redis-cli -a SECRET
    ("redis-cli", r"""\bredis-cli[^\n|;&]{0,200}? -a ["']?""" + _ARGUMENT),
    # user:SECRET@tcp(host)
    ("@tcp( @unix(", r"""\w:(?P<secret>[^\s:'"]{1,200})@(?:tcp|unix)\("""),
    # auth=("user", "SECRET")
    ("auth", r"""(?i)auth=?\(["'][\w.@-]{1,100}["'], ?["'](?P<secret>[^"'\n]{1,200})["']\)"""),
    # echo SECRET | docker login --password-stdin
    ("--password-stdin", r"""\becho ["']?(?P<secret>[^\s"']{1,200})["']? ?\|.{0,200}-stdin"""),
    # AWS's secret key is 40 characters of base64 soon after its name, and is no commit's id.
    (
        "aws akia",
        r"(?s)(?:AWS|aws |AKIA).{0,80}?(?<![\w/+])(?![0-9a-f]{40})(?=[A-Za-z/+]{0,39}\d)"
        r"(?=[a-z0-9/+]{0,39}[A-Z])(?P<secret>[A-Za-z0-9/+]{40})(?![\w/+.])",
    ),
    # CREATE USER name IDENTIFIED BY 'SECRET'
    ("identified", r"(?i)\bidentified (?:with \w{1,40} )?by '(?P<secret>[^'\n]{1,200})'"),
)

_KEY_EDGE = r"-----(BEGIN|END)[ A-Z0-9]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# These are lines of base64, perhaps quoted, in a diff, or with their line breaks escaped.
_KEY_BODY = r"""(?:(?:[\s>"',-]|\\[nr]){0,40}[A-Za-z0-9+/=]{16,})+"""
# Between a key's first and last lines, this much base64 shows that a key is really there.
_SOME_BASE64 = r"[A-Za-z0-9+/]{40}|^(\s|\\n)+[> +-]*[A-Za-z0-9+/]{4}"
# A diff or the end of an output may show a key's lines without its first.
_KEY_LINE = r"(?m)^[> +-]{0,12}([A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})\r?$"


def find(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each secret starts and ends."""
    lowered = text.lower()
    for hints, pattern in _SHAPES:
        if not any(hint in lowered for hint in hints.split()):
            continue
        for match in re.finditer(pattern, text):
            if "secret" not in match.re.groupindex:
                yield match.span()
            elif not is_placeholder(match["secret"]):
                yield match.span("secret")
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    for match in re.finditer(_KEY_LINE, text):
        line = match[1]
        is_one_case = line.islower() or line.isupper()
        if not is_one_case and re.search(r"\d", line):
            yield match.span(1)


def _private_keys(text: str) -> Iterator[tuple[int, int]]:
    """Yield the text between a key's BEGIN and END lines, unless it is code that mentions them."""
    edges = list(re.finditer(_KEY_EDGE, text))
    for edge, following in zip(edges, [*edges[1:], None]):
        if edge[1] != "BEGIN":
            continue
        start = edge.end()
        end = following.start() if following else len(text)
        between = text[start:end]
        is_closed = following is not None and following[1] == "END"
        if is_closed and re.search(_SOME_BASE64, between):
            yield start, end
            continue
        body = re.match(_KEY_BODY, between)
        if body:
            yield start, start + body.end()
