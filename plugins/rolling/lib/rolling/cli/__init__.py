"""The command lines of `rolling` and `rolling-map`.

To add a verb:

1. Give it a row in `VERBS`, in `tutor.py` for `rolling` or in `author.py` for `rolling-map`. The
   row has its name, its handler's module, a summary and its arguments.
2. Write `do_NAME` in that module, with `do_pause` in `lesson.py` as the model. The modules go by
   subject. `@in_workspace` locks and recovers the clone, and gives the handler a `Workspace`. Pass
   on only the parts that are needed, since nothing below this package takes a `Workspace`.
3. Put the work in a use case, such as those in `tutor` and `authoring`, and more than a line or two
   of wording in `views`. What has happened in a lesson goes through `learner/evidence.py`.
4. Return a `Reply`. `--json` prints its data, whose keys `docs/commands.md` lists.
5. If it runs the map's commands, call `agreement.agree` first, and name the verb in
   `hooks/rules/agreement.py` so that the user is asked. An author's verb that needs no prompt is
   listed in `hooks/rules/authoring.py`.
"""
