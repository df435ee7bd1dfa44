// Starts the timeline in Vitest's workers, and leaves it where vitest-setup.js finds it.
module.exports = (start) => {
  // vitest-reporter.cjs sets this variable, so only what Vitest starts has it. Of all the globals,
  // `process` is the one that the pools with a context of their own share with the worker.
  if (process.env.ROLLING_VITEST_RUNNER) process[Symbol.for("rolling.timeline")] = start();
};
