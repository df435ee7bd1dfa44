// Follows Jest's tests, by wrapping the function of jest-circus that runs one test file.
const onLoad = require("./on-load.cjs");

const CIRCUS = /\/jest-circus\/(build\/)?runner\.js$/;
const FILES_BETWEEN_RELEASES = 8;

function titlesOf(entry) {
  return entry.parent ? [...titlesOf(entry.parent), entry.name] : [];
}

// Forwards to the timeline the events that circus sends to a test environment.
function listen(environment, timeline) {
  const handleOwn = environment.handleTestEvent;
  const tests = new Map();
  environment.handleTestEvent = function (event, ...rest) {
    const test = tests.get(event.test);
    if (event.name === "test_start") {
      tests.set(event.test, timeline.begin(titlesOf(event.test)));
    } else if (test && event.name === "test_fn_start") {
      timeline.enterBody(test);
    } else if (test && (event.name === "test_fn_success" || event.name === "test_fn_failure")) {
      timeline.leaveBody(test);
    } else if (test && event.name === "test_done") {
      timeline.end(test);
    }
    return handleOwn?.call(this, event, ...rest);
  };
}

module.exports = (start) => {
  let files = 0;
  // Jest requires this for each test file, before it runs any of the project's set-up files.
  onLoad("jest-circus", CIRCUS, (circus) => {
    const timeline = start();
    if (!timeline) return circus;
    const runFile = circus.default ?? circus;
    return async (globalConfig, config, environment, runtime, file, ...rest) => {
      timeline.copiedEnvironment = environment.global.process.env;
      timeline.enterFile(file);
      listen(environment, timeline);
      try {
        return await runFile(globalConfig, config, environment, runtime, file, ...rest);
      } finally {
        timeline.enterFile(null);
        files += 1;
        if (files % FILES_BETWEEN_RELEASES === 0) await timeline.release().catch(() => {});
      }
    };
  });
};
