"""The learner and their progress, as text."""

from collections import Counter
from difflib import get_close_matches

from rolling.exercises.branches import branch
from rolling.languages.codebase import Codebase
from rolling.learner.profile import Finish, Profile, topic
from rolling.maps.model import Map, Mode
from rolling.maps.personal import LEFT_MARKER
from rolling.text import joined, listing, nearest, quoted, short
from rolling.tutor import route
from rolling.tutor.catalog import Catalog
from rolling.tutor.learner import Learner
from rolling.tutor.progress import LessonStatus, Progress, Stage
from rolling.views import lessons

DROP_GAP = "Ask the tutor to drop one, or run `rolling profile --forget TOPIC`."
_MARKS = {Stage.DONE: "x", Stage.OPEN: ">", Stage.PAUSED: "=", Stage.NEXT: "*"}


def text(repo: Codebase, progress: Progress) -> str:
    if not progress.profile.destination:
        head = f"{progress.name}: no destination yet. /rolling:start picks one."
    else:
        head = (
            f"{progress.name}: {progress.done} of {progress.total} lessons on your route are done"
            f"{tally(progress)}."
        )
    head += f"\nYour goal: {short(' '.join(progress.profile.why.split()), 300)}" * bool(
        progress.profile.why
    )
    if prefers := "; ".join(progress.profile.preferences.split("\n")):
        head += f"\nYou prefer: {short(prefers, 300)}"
    own = [_row(x) for x in progress.lessons if x.ticket]
    blocks = ["\n".join(["your tickets", *own])] if own else []
    for region in dict.fromkeys([*progress.profile.destination, *progress.regions]):
        rows = [x for x in progress.lessons if x.region == region and x.state != Stage.OUTSIDE]
        depth = progress.profile.destination.get(region)
        lines = [f"{region} ({f'to {depth} depth' if depth else 'outside the destination'})"]
        lines += [_row(lesson) for lesson in rows]
        blocks += ["\n".join(lines)] if rows else []
    now = [
        f"Open: {x.slug} ({progress.doing}){x.branch and ', on ' + x.branch}."
        for x in progress.lessons
        if x.state == Stage.OPEN
    ]
    if progress.stack and not now:
        now.append(f"Paused: {progress.stack[0]}. /rolling:next resumes it.")
    label = "After that" if progress.stack else "Next"
    now += [f"{label}: {x.slug}. {x.reason}" for x in progress.lessons if x.state == Stage.NEXT]
    if progress.profile.gaps:
        now.append(f"Gaps noted: {listing(progress.profile.gaps)}. {DROP_GAP}")
    busy = {x.branch for x in progress.lessons}
    if kept := [name for name in branch.kept_branches(repo) if name not in busy]:
        now.append(f"Branches that keep your work: {listing(kept, 20)}.")
    now += lessons.parked(repo)
    return joined(head, *blocks, "\n".join(now))


def tally(progress: Progress) -> str:
    """How the destination's lessons ended."""
    inside = (x for x in progress.lessons if not (x.extra or x.detour or x.ticket))
    counts = Counter(x.finish for x in inside)
    parts = [f"{counts[how]} {how}" for how in Finish if counts[how]]
    return f" ({', '.join(parts)})" * bool(parts)


def notices(catalog: Catalog, learner: Learner) -> list[str]:
    """The resolver's, and what carried over from a personal map until they move on."""
    earlier, map_, profile = catalog.earlier_map, catalog.map, learner.profile
    if not earlier or (earlier.folder / LEFT_MARKER).exists():
        return map_.notices
    same = listing(slug for slug in profile.satisfied if slug in map_.lessons)
    others = listing(slug for slug in profile.satisfied if slug not in map_.lessons)
    lost = listing(region for region in profile.destination if region not in map_.regions)
    said = [
        "This clone now has an authored map, which takes the place of your personal one. Your "
        "profile, evidence and branches carried over.",
        same and f"Done on this map too, by name: {same}.",
        others and f"Kept in your record, though this map lacks them: {others}.",
        lost and f"It has no region {lost}, so pick a destination with /rolling:start.",
    ]
    return [*map_.notices, " ".join(filter(None, said))]


def _row(lesson: LessonStatus) -> str:
    notes: list[str] = (
        [lesson.state] if lesson.state in (Stage.OPEN, Stage.PAUSED, Stage.NEXT) else []
    )
    notes += ["detour"] * lesson.detour + ["direct"] * (lesson.mode == Mode.DIRECT)
    notes += ["outside the destination"] * lesson.extra
    if lesson.state == Stage.WAITING:
        notes.append(f"after {listing(lesson.waits_on)}")
    notes += [lesson.finish] if lesson.finish else []
    aside = f" ({', '.join(notes)})" if notes else ""
    return f"  [{_MARKS.get(lesson.state, ' ')}] {lesson.slug}: {lesson.title}{aside}"


def about(profile: Profile) -> str:
    """The profile but for its preferences, with the learner's own words quoted."""
    facts = {
        "Course": profile.course,
        "Destination": ", ".join(f"{r} ({depth})" for r, depth in profile.destination.items()),
        "Knows": listing(profile.knows, 60),
        "Gaps noted": listing(profile.gaps, 20),
        "Lessons done": listing(profile.satisfied, 60),
    }
    prose = {"Background": profile.background, "Why": profile.why}
    lines = [f"{label}: {value}" for label, value in facts.items() if value]
    return "\n".join(lines + [f"{label}:\n{quoted(text)}" for label, text in prose.items() if text])


def drift(map_: Map, profile: Profile) -> list[str]:
    """Where the profile and today's map disagree. None of it is lost or stops a route."""
    notes = []
    filled = {lesson.region for lesson in route.destination(map_, profile)}
    for region, depth in profile.destination.items():
        if region not in map_.regions:
            notes.append(f"The map has no region `{region}`.{nearest(region, map_.regions)}")
        elif region not in filled:
            notes.append(f"The map has no lesson in `{region}` at {depth} depth or above it.")
    return notes


def unknown_names(catalog: Catalog, learner: Learner) -> list[str]:
    """Names that match nothing, and so do nothing. They are kept, as the map may have changed."""
    map_, profile = catalog.map, learner.profile
    topics = {topic(each) for x in map_.lessons.values() for each in (*x.assumes, *x.topics)}
    # People know much that no lesson mentions, so only a near miss is a slip.
    near = [x for x in profile.knows if get_close_matches(x, topics, cutoff=0.85)]
    named = (
        ("course", filter(None, [profile.course]), {each.name for each in map_.courses}),
        ("lesson", profile.satisfied, {*map_.lessons, *catalog.detours, *catalog.tickets}),
        ("topic", near, topics),
    )
    return [
        f"The map has no {what} `{name}`.{nearest(name, known)}"
        for what, names, known in named
        for name in names
        if name not in known
    ]
