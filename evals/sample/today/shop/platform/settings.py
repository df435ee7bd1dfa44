"""The only module that reads the environment."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    database: Path
    log_sql: bool


def load(environ=os.environ):
    return Settings(
        database=Path(environ.get("SHOP_DATABASE", "var/shop.db")),
        log_sql=_flag(environ.get("SHOP_LOG_SQL", "")),
    )


def _flag(text):
    return text.strip().lower() in ("1", "true", "yes", "on")
