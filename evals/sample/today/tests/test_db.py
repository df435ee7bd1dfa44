import unittest

from shop.platform import db


class MigrationTest(unittest.TestCase):
    def test_each_migration_runs_once(self):
        connection = db.connect(":memory:")
        self.addCleanup(connection.close)
        db.migrate(connection)
        self.assertEqual(db.version(connection), len(db.MIGRATIONS))
