"""The rules. Each takes an `Event`, and returns an answer for Claude Code or None to pass it on.

A rule enforces something only where breaking it would cost someone their work or their trust. The
rest is left to the skills.

To add one, write a function in a file here and give it a row in `RULES` in `hooks/main.py`. The
matcher of each of its events, in the plugin's `hooks/hooks.json`, must name the tools it is for.

- To deny a call, return `event.decide("deny", reason)`. A coding agent may read the reason, so
  tell it nothing of the lesson.
- To ask the user, call `event.ask(line)` and return None, from a row above `allow.check`.
- To see what a call writes, use `event.edited()` if `event.tool in EDITORS`, and `targets` from
  `hooks/writes.py` on `event.commands()` for the shell.
- A new fact about the exercise is a field in `learner/hook_state.py`, which
  `tutor/open_lesson.py` stores. Read it with a default, since an older file lacks it.

Teaching an existing guard about another program needs no rule. A program that runs another goes in
`shell/invocation.py`, one that writes in `hooks/writes.py`, one that reads in `hooks/reads.py`, and
a test runner for the log in `hooks/check_result.py`. These files list programs themselves, because
hooks have no time to import `languages`.
"""
