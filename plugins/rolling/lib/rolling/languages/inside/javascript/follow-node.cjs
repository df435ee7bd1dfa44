// Follows the tests of node:test, in the process that Node starts for each test file.
//
// A hook of ours would change what the runner reports, and would not see the project's hooks end.
// So this wraps the methods of Node's own class, which it finds when the first test is made.
const { createHook } = require("async_hooks");

function titlesOf(test) {
  return test.parent ? [...titlesOf(test.parent), test.name] : [];
}

function follow(prototype, timeline) {
  const { run, runHook, postRun } = prototype;
  const tests = new Map();

  prototype.run = function (...rest) {
    // Hooks and the root of the file are of this class too, and have no parent.
    if (this.parent && !this.skipped) {
      const test = timeline.begin(titlesOf(this));
      tests.set(this, test);
      const body = this.fn;
      // Node uses a function's `length` to know whether it takes a callback.
      this.fn = new Proxy(body, {
        apply(...call) {
          timeline.enterBody(test);
          return Reflect.apply(...call);
        },
      });
    }
    return run.apply(this, rest);
  };

  prototype.runHook = function (hook, given, ...rest) {
    if (hook === "after" || hook === "afterEach") {
      for (const [running, test] of tests) {
        if (running.signal === given?.ctx?.signal) timeline.leaveBody(test);
      }
    }
    return runHook.call(this, hook, given, ...rest);
  };

  prototype.postRun = function (...rest) {
    if (tests.has(this)) timeline.end(tests.get(this));
    tests.delete(this);
    return postRun.apply(this, rest);
  };
}

module.exports = (start) => {
  const timeline = process.env.NODE_TEST_CONTEXT && start();
  if (!timeline) return;
  timeline.enterFile(process.argv[1]);
  const watcher = createHook({
    init(id, type, trigger, resource) {
      if (type !== "Test" || resource.constructor.name !== "Test") return;
      watcher.disable();
      follow(Object.getPrototypeOf(resource), timeline);
    },
  });
  watcher.enable();
};
