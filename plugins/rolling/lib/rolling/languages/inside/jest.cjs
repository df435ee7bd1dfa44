// A reporter for Jest, which writes a line of JSON for each result as it comes. Jest's own report
// is written only at the end, so these are all that there is of a run that is stopped.
const { appendFileSync } = require("fs");

const MESSAGE_LENGTH = 1500;

module.exports = class {
  onTestResult({ path }, { testResults }) {
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const test = [path, ...ancestorTitles, title].filter(Boolean).join(" > ");
      const message = failureMessages.join("\n").slice(0, MESSAGE_LENGTH);
      appendFileSync(process.env.ROLLING_REPORT, JSON.stringify({ test, status, message }) + "\n");
    }
  }
};
