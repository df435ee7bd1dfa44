// A reporter for Mocha, which writes a line of JSON for each result.
const { appendFileSync } = require("fs");

// In a container this file is a copy, and the report goes beside it.
const report = process.env.ROLLING_REPORT || `${__dirname}/report.txt`;
const write = (line) => appendFileSync(report, JSON.stringify(line) + "\n");

// Returns a listener that reports a test, or one of Mocha's hooks, with this status.
function recordAs(status) {
  return (runnable, error) => {
    const test = [runnable.file, ...runnable.titlePath()].filter(Boolean).join(" > ");
    const message = error ? String(error.stack || error.message || error) : "";
    if (error) console.log(`${test}\n${message}\n`);
    write({ test, status: runnable.type === "hook" ? "error" : status, message });
  };
}

module.exports = function (runner) {
  write({}); // this says that the runner has started
  runner.on("pass", recordAs("passed"));
  runner.on("fail", recordAs("failed"));
  runner.on("pending", recordAs("skipped"));
  runner.on("retry", recordAs("failed")); // a second try does not undo a failure
  runner.on("end", () => console.log(`${runner.stats.passes} passing, ${runner.failures} failing`));
};
