"""Shares the mined exercises out, so that no two lessons of a map would begin with the same one.

Each lesson claims its best exercise. When two claim the same, the one that it fits better keeps it,
and the other claims its next. The outcome does not depend on who claims first, so every lesson can
be asked on its own. Another lesson is mined only once something that fits it better is claimed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from rolling.exercises.candidates.lesson_code import LessonCode, Offer


class Sharing:
    """The claims of one lesson, and of the others that its exercises might belong to."""

    def __init__(
        self,
        own: LessonCode,
        others: list[LessonCode],
        taken: Collection[str] = (),
        kept: Collection[str] = (),
    ) -> None:
        """No lesson may claim what is `taken`, and only this one what is `kept`.

        Both have slugs. `taken` may also have commits' ids.
        """
        self._own = own
        self._others = others
        self._taken = taken
        self._kept = kept
        self._holders: dict[str, LessonCode] = {}  # by an exercise's slug
        self._unclaimed: dict[str, Iterator[Offer]] = {}  # by a lesson's slug

    def own_first(self, offers: Iterable[Offer]) -> Iterator[Offer]:
        """Yield the offers that are not taken, with any that another lesson keeps at the end."""
        kept_by_others = []
        for offer in offers:
            if self._is_taken(offer):
                continue
            self._settle(self._claim(self._own, offer))
            if self._holders[offer.task.slug] is self._own:
                yield offer
            else:
                kept_by_others.append(offer)
        yield from kept_by_others

    def _is_taken(self, offer: Offer) -> bool:
        if offer.change:  # An author may shorten an id to any length.
            return offer.change.fix.startswith(tuple(self._taken))
        return offer.task.slug in self._taken

    def _settle(self, waiting: list[LessonCode]) -> None:
        """Let the other lessons claim, until each holds an exercise or has none left."""
        while waiting:
            code = waiting.pop()
            if code is self._own:
                continue
            for offer in self._unclaimed[code.lesson.slug]:
                if not self._is_taken(offer) and offer.task.slug not in self._kept:
                    waiting += self._claim(code, offer)
                    break

    def _claim(self, code: LessonCode, offer: Offer) -> list[LessonCode]:
        """Enter a claim, and return the lessons that must now make one."""
        standing = _standing(code, offer)
        waiting = []
        for other in self._others:
            slug = other.lesson.slug
            if slug in self._unclaimed or not other.fit(offer):
                continue
            if _standing(other, offer) > standing:
                self._unclaimed[slug] = other.offers()
                waiting.append(other)

        holder = self._holders.get(offer.task.slug)
        if holder and _standing(holder, offer) > standing:
            return [*waiting, code]
        self._holders[offer.task.slug] = code
        return [*waiting, holder] if holder else waiting


def _standing(code: LessonCode, offer: Offer) -> tuple[tuple[float, ...], str]:
    """Rate a lesson's claim to an exercise. The slug settles a tie in the same way each time."""
    return code.fit(offer), code.lesson.slug
