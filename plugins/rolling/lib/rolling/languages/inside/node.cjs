// A reporter for node:test, which writes a line of JSON for each result.
const { appendFileSync } = require("fs");
const { resolve } = require("path");

// In a container this file is a copy, and the report goes beside it.
const report = process.env.ROLLING_REPORT || `${__dirname}/report.txt`;
const write = (line) => appendFileSync(report, JSON.stringify(line) + "\n");

module.exports = async function* (events) {
  const titles = [];
  const printed = {};
  write({});
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") {
      const file = resolve(data.file);
      printed[file] = ((printed[file] || "") + data.message).slice(-8000);
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const file = data.file || "";
    const { error, type: shape } = data.details;
    const cause = error?.cause ?? error;
    const message = String(cause?.stack ?? cause);
    if (["subtestsFailed", "cancelledByParent"].includes(error?.failureType)) continue;
    // A file that names no test, or does not load, is reported as a test of its own name.
    if (resolve(data.name) === file) {
      if (error) write({ test: file, status: "error", message: printed[file] || message });
    } else if (shape === "suite" && !data.skip) {
      if (error) write({ test: file, status: "error", message });
    } else {
      const test = [file, ...titles.slice(0, data.nesting), data.name].filter(Boolean).join(" > ");
      const excused = data.skip || data.todo || data.expectFailure;
      write({ test, status: excused ? "skipped" : error ? "failed" : "passed", message });
    }
  }
};
