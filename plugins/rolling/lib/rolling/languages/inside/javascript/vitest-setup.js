// Follows Vitest's tests. Vitest runs this before each test file, as one of its set-up files.

function titlesOf(task) {
  const isFile = !task || "filepath" in task;
  return isFile ? [] : [...titlesOf(task.suite), task.name];
}

function follow(timeline, { afterAll, afterEach, beforeEach, getFn, setFn }) {
  const tests = new Map();
  // The project chooses the order of hooks, so wrap the test's body instead of adding a hook.
  beforeEach(({ task }) => {
    const test = timeline.begin(titlesOf(task));
    tests.set(task, test);
    const body = getFn(task);
    setFn(task, async (...given) => {
      setFn(task, body);
      timeline.enterBody(test);
      try {
        return await body(...given);
      } finally {
        timeline.leaveBody(test);
      }
    });
  });
  // A body that runs out of time may never return, but this is called all the same.
  afterEach(({ task }) => {
    if (tests.has(task)) timeline.end(tests.get(task));
  });
  afterAll(() => timeline.collect());
}

try {
  const timeline = process[Symbol.for("rolling.timeline")]?.();
  if (timeline) {
    timeline.enterFile(globalThis.__vitest_worker__.filepath);
    // The name `vitest` cannot be resolved from here, which is outside the project.
    follow(timeline, await import(/* @vite-ignore */ process.env.ROLLING_VITEST_RUNNER));
  }
} catch {
  // The tests run without being recorded.
}

export {};
