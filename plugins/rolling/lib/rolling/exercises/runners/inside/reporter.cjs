// Reports node:test's results in the shape of Jest's JSON, one document for each test.
const { appendFileSync } = require("fs");
const { resolve } = require("path");

const write = (...testResults) =>
  appendFileSync(process.env.ROLLING_REPORT, JSON.stringify({ testResults }) + "\n");

module.exports = async function* (events) {
  const titles = [];
  const printed = {};
  write();
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") {
      const file = resolve(data.file);
      printed[file] = ((printed[file] || "") + data.message).slice(-8000);
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const name = data.file || "";
    const { error, type: shape } = data.details;
    const cause = error?.cause ?? error;
    const message = String(cause?.stack ?? cause);
    if (error?.failureType === "subtestsFailed") continue;
    if (error?.failureType === "cancelledByParent") continue;
    // A file that names no test, or does not load, is reported as a test of its own name.
    if (resolve(data.name) === name) {
      if (error) write({ name, message: printed[name] || message });
    } else if (shape === "suite") {
      if (error) write({ name, message });
    } else {
      const test = { ancestorTitles: titles.slice(0, data.nesting), title: data.name };
      const excused = data.skip || data.todo || data.expectFailure;
      const status = excused ? "skipped" : error ? "failed" : "passed";
      write({ name, assertionResults: [{ ...test, status, failureMessages: [message] }] });
    }
  }
};
