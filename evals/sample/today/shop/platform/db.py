"""The SQLite database and its schema."""

import sqlite3

# Append only: a database remembers how many of these it has had.
MIGRATIONS = [
    """CREATE TABLE products (
        sku TEXT PRIMARY KEY, name TEXT NOT NULL, price INTEGER NOT NULL,
        tax_class TEXT NOT NULL, on_hand INTEGER NOT NULL CHECK (on_hand >= 0))""",
    "CREATE TABLE refunds (invoice TEXT NOT NULL, amount INTEGER NOT NULL)",
]


def connect(path, trace=False):
    """An up-to-date database. Write inside `with connection:`, which commits or rolls back."""
    connection = sqlite3.connect(path)
    connection.row_factory = sqlite3.Row
    if trace:
        connection.set_trace_callback(print)
    migrate(connection)
    return connection


def version(connection):
    return connection.execute("PRAGMA user_version").fetchone()[0]


def migrate(connection):
    for number, statement in enumerate(MIGRATIONS, start=1):
        if number > version(connection):
            connection.executescript(f"BEGIN; {statement}; PRAGMA user_version = {number}; COMMIT")
