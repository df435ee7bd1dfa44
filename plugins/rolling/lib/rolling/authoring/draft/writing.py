"""Writes a draft into a map's folder, in an order that leaves a sound map wherever it is killed."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from rolling.authoring.draft import outline
from rolling.authoring.draft.lessons import SETUP, DraftLesson
from rolling.authoring.draft.regions import Region
from rolling.authoring.draft.tree import Tree
from rolling.maps.amend import MapText
from rolling.maps.model import Map
from rolling.system import files


@dataclass
class MapWriter:
    old: Map
    staying: Map  # the old map without what the draft replaces
    text: MapText  # of map.md
    mode: int | None  # of the files

    def write(
        self, tree: Tree, regions: list[Region], lessons: list[DraftLesson], *, renews_course: bool
    ) -> list[str]:
        """Write the new regions and lessons, and return the headings of the sections added."""
        slugs = {*self.staying.lessons, *(lesson.slug for lesson in lessons)}
        names = [region.name for region in regions]
        headings = self._add_regions(regions)
        if renews_course or not self.text.has_section(outline.COURSES):
            headings += [] if renews_course else [outline.COURSES]
            # The best lesson's region comes first, wherever it is listed.
            in_order = [*(lesson.region for lesson in lessons), *self._regions_in_use()]
            course = outline.course(list(dict.fromkeys(in_order)), has_setup=SETUP in slugs)
            self.text.replace_section(outline.COURSES, course)
        for heading, section in outline.background(tree).items():
            if not self.text.has_section(heading):
                self.text.add_to_section(heading, section)
                headings.append(heading)

        # A folder is a map once it has map.md, and a lesson may name only a region that is there.
        if self.old.regions:
            self._save(self.old.folder / "map.md", str(self.text))
        for lesson in lessons:
            self._save(self.old.folder / "lessons" / f"{lesson.slug}.md", lesson.text(slugs))
        for slug in self.old.lessons.keys() - slugs:
            files.remove(self.old.lessons[slug].file)
        for name in self.old.regions.keys() - {*names, *self.staying.regions}:
            self.text.drop_region(name)
        self._save(self.old.folder / "map.md", str(self.text))
        return headings

    def _regions_in_use(self) -> list[str]:
        return [lesson.region for lesson in self.staying.lessons.values()]

    def _add_regions(self, regions: list[Region]) -> list[str]:
        if not regions:
            return []
        items = outline.region_items(regions)
        if "<!-- guessed" not in str(self.text):
            items = f"{outline.REGIONS_MARK}\n{items}"
        self.text.add_to_section("Regions", items)
        for region in regions:
            if region.name in self.old.regions:
                self.text.drop_region(region.name)  # This takes the first item, which is the old.
        return ["Regions"]

    def _save(self, file: Path, text: str) -> None:
        if not file.exists() or file.read_bytes() != text.encode(errors="replace"):
            files.write(file, text, self.mode)
