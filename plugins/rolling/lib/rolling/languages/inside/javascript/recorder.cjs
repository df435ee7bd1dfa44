// Records which functions JavaScript's tests reach. languages/recorders.py describes the events.
//
// Node loads this into every process and thread of a run. It starts counting only in those that
// run tests, and in those that a test starts.

// This variable tells a process or a thread that a test starts which test it is a part of.
const INHERITED = "ROLLING_RECORDING_MOMENTS";
const COLLECT_EVERY = 200; // milliseconds

const FOLLOWERS = {
  jest: "./follow-jest.cjs",
  mocha: "./follow-mocha.cjs",
  "node:test": "./follow-node.cjs",
  vitest: "./follow-vitest.cjs",
};

// Returns a function that starts the timeline when it is first called, and gives it each time.
// It gives null if nothing can be recorded, and the tests then run as they would have.
function timelineStarter(folder) {
  let timeline;
  return () => {
    if (timeline !== undefined) return timeline;
    timeline = null;
    try {
      const { Timeline } = require("./timeline.cjs");
      timeline = new Timeline(folder, INHERITED);
    } catch {
      // The request cannot be read, or this Node has no inspector.
    }
    return timeline;
  };
}

// `folder` holds the request and gets the events. `runner` is the name of the command's runner.
module.exports = (folder, runner) => {
  const start = timelineStarter(folder);
  if (!process.env[INHERITED]) {
    require(FOLLOWERS[runner])(start);
    return;
  }
  // A test's server is usually killed, so write its events on a timer, and not only at exit.
  const timeline = start();
  if (timeline) setInterval(() => timeline.collect(), COLLECT_EVERY).unref();
};
