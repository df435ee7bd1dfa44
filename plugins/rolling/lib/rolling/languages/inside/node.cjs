// A reporter for node:test, which writes a line of JSON for each result.
const { appendFileSync } = require("fs");
const { resolve } = require("path");

// In a container this file is a copy, and the report goes beside it.
const report = process.env.ROLLING_REPORT || `${__dirname}/report.txt`;
const write = (line) => appendFileSync(report, JSON.stringify(line) + "\n");

const STDERR_KEPT = 8000; // characters, from the end
// A test that fails in one of these ways is only echoing another's failure.
const SECONDHAND_FAILURES = ["subtestsFailed", "cancelledByParent"];

function statusOf(data) {
  if (data.skip || data.todo || data.expectFailure) return "skipped";
  return data.details.error ? "failed" : "passed";
}

// Reports a test or a suite that has ended. `titles` has the latest title at each depth.
function recordResult(data, titles, stderrByFile) {
  const file = data.file || "";
  const { error, type } = data.details;
  const cause = error?.cause ?? error;
  const message = String(cause?.stack ?? cause);
  if (SECONDHAND_FAILURES.includes(error?.failureType)) return;
  // A file that names no test, or does not load, is reported as a test of its own name.
  if (resolve(data.name) === file) {
    if (error) write({ test: file, status: "error", message: stderrByFile[file] || message });
  } else if (type === "suite" && !data.skip) {
    if (error) write({ test: file, status: "error", message });
  } else {
    const test = [file, ...titles.slice(0, data.nesting), data.name].filter(Boolean).join(" > ");
    write({ test, status: statusOf(data), message });
  }
}

module.exports = async function* (events) {
  let titles = [];
  const stderrByFile = {};
  write({}); // this says that the runner has started
  for await (const { type, data } of events) {
    if (type === "test:start") {
      titles = [...titles.slice(0, data.nesting), data.name];
    } else if (type === "test:stderr") {
      const file = resolve(data.file);
      const earlier = stderrByFile[file] || "";
      stderrByFile[file] = (earlier + data.message).slice(-STDERR_KEPT);
    } else if (type === "test:pass" || type === "test:fail") {
      recordResult(data, titles, stderrByFile);
    }
  }
};
