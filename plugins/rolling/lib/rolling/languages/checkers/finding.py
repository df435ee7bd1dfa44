"""Picks a project's checks from the commands that it mentions, and says which may be run."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from rolling.languages.checkers import launchers, sources
from rolling.languages.checkers.launchers import CheckStep
from rolling.languages.checkers.sources import MentionedCommand
from rolling.languages.checkers.steps import Follower, objection_to
from rolling.languages.project import Guess, Project, Purpose
from rolling.languages.suites import finding as suites
from rolling.masking import mask

# A name is a reason to tell the learner of a command. It is never a reason to run one.
_CHECK_WORD = r"(?:lint\w*|(?:type)?check(?:s|er)?|vet|validate)"
_NAMED_AS_CHECK = re.compile(
    r"(?:cd \S+ && )?(?:\w+=\S* )*"
    r"(?:(?:make|just|task|p?npm|yarn|bun|turbo|composer|rake|node|python3?|(?:ba)?sh|\S*gradlew"
    r"|bundle exec rake|[tn]ox)(?: run| -\S+(?: (?!add |i |install )[^-\s]\S*)??)* |(?=\S*/))"
    rf"(?:\S*[/:_.-])?{_CHECK_WORD}(?:[:_.-][^\s/]*)?(?: .*)?"
)
_SHIPS = re.compile(r"\b(deploy|publish|release|upload|push)\b")
_FIXES = re.compile(r"\b(fix|write)\b")
# The toolkit takes a command for one that runs tests if its key has such a word.
_TEST_WORD = re.compile("test|spec")


@dataclass
class ProjectCheck:
    """A command with which the project checks a change, other than by its tests."""

    mention: MentionedCommand
    steps: list[CheckStep]

    @property
    def shell(self) -> str:
        return self.mention.shell

    @property
    def obstacle(self) -> str:
        """Return why it is not run for the learner, or nothing if it may be."""
        if "${{" in self.shell:
            return "it needs a value that only CI has"
        objection = objection_to(self.steps)
        missing = [step.missing for step in self.steps if step.missing]
        if missing and not objection:
            return f"`{missing[0]}` is not installed here"
        return objection

    @property
    def tools(self) -> set[tuple[str, str]]:
        """Return each checker that it starts, with the folder in which that runs."""
        return _tools(self.steps)

    def guess(self) -> Guess:
        """Return it as a line for a map."""
        key = self.mention.name or self.shell.split()[-1]
        is_script = len(self.steps) > 1 or not self.shell.endswith(self.steps[0].text)
        if not is_script or _TEST_WORD.search(key) or not re.fullmatch(r"[a-z][a-z:_-]*", key):
            key = self.steps[0].tool
        key = re.sub("[ :_]", "-", key)
        return Guess(Purpose.CHECK, key, self.shell, self.mention.origin, also_verify=True)


@dataclass(frozen=True)
class UnrunCheck:
    """One of the project's checks that `verify` does not run. Its texts are masked."""

    shell: str
    origin: str
    in_ci: bool
    reason: str

    def sentence(self, subject: str) -> str:
        """Say who runs the check and why we do not. `subject` stands for the check."""
        who = "CI also runs" if self.in_ci else "The project also has"
        return f"{who} {subject} ({self.origin}), not run here: {self.reason}."


def project_checks(project: Project) -> list[ProjectCheck]:
    """Return CI's checks, and then the others that start a checker which those do not."""
    follower = Follower(project)

    def checks_among(mentions: Collection[MentionedCommand]) -> list[ProjectCheck]:
        by_shell: dict[str, ProjectCheck] = {}
        for mention in mentions:
            if mention.shell not in by_shell:
                by_shell[mention.shell] = ProjectCheck(mention, follower.steps(mention.shell))
        checks = [runnable(check) for check in by_shell.values() if _is_check(project, check)]
        return list({check.shell: check for check in checks}.values())

    def runnable(check: ProjectCheck) -> ProjectCheck:
        shell = launchers.in_environment(project, check.shell)
        if check.obstacle or shell == check.shell:
            return check
        return ProjectCheck(check.mention._replace(shell=shell), follower.steps(shell))

    found = checks_among(list(sources.in_ci(project)))
    others = checks_among([*sources.in_scripts(project), *sources.in_pre_commit(project)])
    # One that can be run comes first, and then the widest, which makes its parts needless.
    others.sort(key=lambda check: (bool(check.obstacle), -len(check.tools)))
    for check in others:
        rivals = [each for each in found if check.obstacle or not each.obstacle]
        if not _is_covered(check.tools, set().union(*(each.tools for each in rivals))):
            found.append(check)
    return found


def unrun(project: Project, shells: Collection[str]) -> list[UnrunCheck]:
    """Return the project's checks that none of `shells`, which `verify` runs, stands for."""
    follower = Follower(project)
    steps_run = set()
    for shell in shells:
        steps_run.update(follower.steps(shell))
    found = []
    for check in project_checks(project):
        is_run = check.shell in shells or steps_run.issuperset(check.steps)
        # CI's own arguments may be stricter, so only there is the same tool not enough.
        if is_run or (not check.mention.in_ci and _is_covered(check.tools, _tools(steps_run))):
            continue
        reason = check.obstacle or "it is not among the map's `also-verify`"
        mention = check.mention
        found.append(UnrunCheck(mask(check.shell), mention.origin, mention.in_ci, mask(reason)))
    return found


def _tools(steps: Collection[CheckStep]) -> set[tuple[str, str]]:
    return {(step.folder, step.tool) for step in steps if step.tool}


def _is_covered(tools: set[tuple[str, str]], others: set[tuple[str, str]]) -> bool:
    """Say whether each checker is among the others, in the same folder or at the root."""
    return all((folder, tool) in others or ("", tool) in others for folder, tool in tools)


def _is_check(project: Project, check: ProjectCheck) -> bool:
    """Tell a check from a step that sets up, tests, builds, fixes or ships."""
    working = [step for step in check.steps if step.text]
    if working and all(step.tool for step in working):
        return True
    if not _NAMED_AS_CHECK.fullmatch(check.shell) or _FIXES.search(check.shell):
        return False
    if _SHIPS.search(check.shell) or any(_SHIPS.search(step.text) for step in working):
        return False
    if check.tools:
        return True
    if not (working and check.mention.in_ci):
        return False
    return not suites.suites_run_by(project, check.shell, "")
