// Leaves what starts the timeline where vitest-setup.js finds it, in each of Vitest's workers.
module.exports = (start) => {
  // vitest-reporter.cjs sets these variables, so only what Vitest starts has them. Of all the
  // globals, `process` is the one that the pools with a context of their own share with the worker.
  if (!process.env.ROLLING_VITEST_RUNNER) return;
  process[Symbol.for("rolling.timeline")] = start;
  // Counting slows the loading of Vitest and its DOM, so it waits for the set-up file. But it has
  // to start before the project's coverage does.
  if (process.env.ROLLING_VITEST_COVERAGE) start();
};
