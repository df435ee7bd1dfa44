"""Looks after the local database."""

import argparse

from shop.platform import db, money, settings

PRODUCTS = [
    ("PEN-01", "Fountain pen", 2450, "standard", 12),
    ("INK-02", "Blue ink", 625, "standard", 40),
    ("MAP-03", "City atlas", 1800, "reduced", 3),
]


def main():
    parser = argparse.ArgumentParser(prog="python3 -m shop", description=__doc__)
    parser.add_argument("action", choices=["migrate", "seed", "stock", "reset-db"])
    action = parser.parse_args().action
    config = settings.load()
    if action == "reset-db":
        config.database.unlink(missing_ok=True)
    config.database.parent.mkdir(parents=True, exist_ok=True)
    connection = db.connect(config.database, trace=config.log_sql)
    if action == "seed":
        with connection:
            connection.executemany("INSERT OR IGNORE INTO products VALUES (?,?,?,?,?)", PRODUCTS)
    if action == "stock":
        for row in connection.execute("SELECT * FROM products ORDER BY sku"):
            print(row["sku"], row["name"], money.display(row["price"]), row["on_hand"], sep="\t")


if __name__ == "__main__":
    main()
