import unittest
from pathlib import Path

from shop.platform import settings


class SettingsTest(unittest.TestCase):
    def test_defaults(self):
        self.assertEqual(settings.load({}), settings.Settings(Path("var/shop.db"), False))

    def test_logging_can_be_turned_off(self):
        for word in ("0", "false", "No", "off"):
            self.assertFalse(settings.load({"SHOP_LOG_SQL": word}).log_sql, word)

    def test_logging_can_be_turned_on(self):
        for word in ("1", "true", "Yes", "on"):
            self.assertTrue(settings.load({"SHOP_LOG_SQL": word}).log_sql, word)
