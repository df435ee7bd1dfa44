// Follows Mocha's tests, by wrapping the method that runs a test or a hook. Unlike a reporter,
// that is also in the workers of a parallel run.
const onLoad = require("./on-load.cjs");

const RUNNABLE = /\/mocha\/lib\/runnable\.c?js$/;

// Returns the test file that a test or a hook serves, or null if it serves the whole run.
function fileOf(runnable) {
  if (runnable.type === "test") return runnable.file ?? null;
  if (!runnable.title.includes('each" hook') && runnable.parent?.root) return null;
  return runnable.ctx?.currentTest?.file ?? runnable.file ?? null;
}

function follow(Runnable, timeline) {
  const { run } = Runnable.prototype;
  const tests = new WeakMap();
  // A test's clock starts with its first `beforeEach`.
  const begun = (test) => {
    if (!tests.has(test)) tests.set(test, timeline.begin(test.titlePath()));
    return tests.get(test);
  };
  Runnable.prototype.run = function (done) {
    timeline.enterFile(fileOf(this));
    if (this.type !== "test") {
      const served = this.ctx?.currentTest;
      if (served && this.title.startsWith('"before each"')) begun(served);
      return run.call(this, done);
    }
    const test = begun(this);
    timeline.enterBody(test);
    return run.call(this, (...outcome) => {
      timeline.end(test);
      return done(...outcome);
    });
  };
}

module.exports = (start) => {
  const followed = new WeakSet();
  onLoad("runnable", RUNNABLE, (loaded) => {
    const Runnable = loaded.Runnable ?? loaded;
    if (!followed.has(Runnable) && start()) follow(Runnable, start());
    followed.add(Runnable);
    return loaded;
  });
};
