"""Recognises the files that people keep secrets in."""

from __future__ import annotations

import os
import re

_MOST_READ = 100_000  # bytes of a file
# These suffixes mark a backup, as in `.env.bak` or `.env~`, which is as secret as the original.
_BACKUP = r"(~|\.(bak|backup|old|orig|save|sw[op]|rolling-kept(-\d+)?))+$"
# A template, such as `.env.example`, is meant to be shared.
_TEMPLATE = r"(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema)s?($|[._-])"
_SOURCE = r"\.(py|[cm]?[jt]sx?|rb|go|rs|java|kt|c|h|md|rst|html)$"
# A file with one of these names, such as `.env.local` or `id_rsa`, is secret whatever it holds.
_SECRET_NAMES = r"""(?x)
    \.env([._-].*|rc(\..*)?)? | .+\.env(\.local)? | \.dev\.vars(\..+)?
  | id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)? | .+\.(p8|p12|pfx|ppk|jks|keystore|keytab|kdbx)
  | (master|production|staging|development|secret|private)\.key
  | [._]netrc | \.pgpass | \.htpasswd | \.git-credentials | \.pypirc | \.s3cfg | \.dockercfg
  | \.vault[_-](token|pass(word)?)(\.txt)? | \.?kubeconfig(\.ya?ml)? | .+\.tfstate
  | (.*[._-])?(credentials|secrets?)([._-](local|dev|development|staging|prod|production))?
    \.(json|ya?ml|toml|ini|cfg|conf|properties|txt|xml|csv|tfvars)
  | \.?credentials | \.secrets? | client_secret.*\.json | service[_-]?account.*key.*\.json
"""
# These usually hold plain settings, and are secret only when they set a credential.
_SETTINGS_NAMES = r"""(?x)
    \.npmrc | \.yarnrc(\.yml)? | \.my\.cnf | \.boto | \.flaskenv | \.terraformrc | pip\.conf
  | auth\.json | tokens?\.json | (gradle|local|key|keystore)\.properties | .+\.tfvars(\.json)?
"""
# This matches `_authToken=abc` or `https://user:abc@host`, but no reference such as `${TOKEN}`.
_SETS_CREDENTIAL = r"""(?ix)
    (token|password|secret|_auth|authident|(api|access|secret)_?key|github\.com)
    ["']?[ \t]{0,20}[=:][ \t]{0,20}["']?[^\s"'${]
  | ://[^\s/:@]{1,200}:[^\s/@$]{1,200}@
"""
# These show a private key in a file of any name: PEM, age, a service account or a kubeconfig.
_KEY_FILE = r"""(?mx)
    ^-----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY | ^AGE-SECRET-KEY-1
  | "private_key":\ ?"-----BEGIN | ^\ {0,8}client-key-data:\ \S
"""


def is_secret(path: str, text: str = "") -> bool:
    """Say whether a file looks like a secret, by its name and by whatever is known of its text."""
    name = _plain_name(path)
    if re.search(_SOURCE, name) or re.search(_TEMPLATE, name):
        return False
    if re.fullmatch(_SECRET_NAMES, name) or f"/{path}".endswith("/.docker/config.json"):
        return True
    if re.fullmatch(_SETTINGS_NAMES, name):
        return bool(re.search(_SETS_CREDENTIAL, text))
    return bool(re.search(_KEY_FILE, text))


def is_secret_in(root: str | os.PathLike[str], path: str) -> bool:
    """Say whether a file in a working tree looks like a secret. Source code is never read."""
    if re.search(_SOURCE, path):
        return False
    return is_secret(path, read(os.path.join(root, path)))


def has_suspicious_name(path: str) -> bool:
    """Say whether a file's name suggests that it may contain secrets."""
    return is_secret(path) or bool(re.fullmatch(_SETTINGS_NAMES, _plain_name(path)))


def read(file: str) -> str:
    """Return the start of a regular file. Some tools make `.env` a pipe, which is never opened."""
    if not os.path.isfile(file):
        return ""
    try:
        with open(file, "rb") as stream:
            return stream.read(_MOST_READ).decode(errors="replace")
    except OSError:
        return ""


def _plain_name(path: str) -> str:
    """Return a file's name in lower case, without any ending that marks a copy."""
    return re.sub(_BACKUP, "", os.path.basename(path).lower())
