// A reporter for Mocha, which writes a line of JSON for each result.
const { appendFileSync } = require("fs");

// In a container this file is a copy, and the report goes beside it.
const report = process.env.ROLLING_REPORT || `${__dirname}/report.txt`;
const write = (line) => appendFileSync(report, JSON.stringify(line) + "\n");

module.exports = function (runner) {
  const record = (status) => (runnable, error) => {
    const test = [runnable.file, ...runnable.titlePath()].filter(Boolean).join(" > ");
    const message = error ? String(error.stack || error.message || error) : "";
    if (error) console.log(`${test}\n${message}\n`);
    write({ test, status: runnable.type === "hook" ? "error" : status, message });
  };
  write({});
  runner.on("pass", record("passed")).on("fail", record("failed")).on("pending", record("skipped"));
  runner.on("retry", record("failed")); // a second try does not undo a failure
  runner.on("end", () => console.log(`${runner.stats.passes} passing, ${runner.failures} failing`));
};
