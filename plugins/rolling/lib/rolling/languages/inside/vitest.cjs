// A reporter for Vitest, which changes settings that have no flag, and names results as they come.
const { appendFileSync } = require("fs");

const MESSAGE_LENGTH = 1500;
const report = globalThis[Symbol.for("rolling.report")]; // the hook sets it, if Vitest is read

module.exports = class {
  onInit(vitest) {
    for (const { config } of [vitest, ...(vitest.projects || [])]) {
      if (config.snapshotOptions) config.snapshotOptions.updateSnapshot = "none";
      Object.assign(config, { changed: false, allowOnly: false, bail: 0, retry: 0 });
    }
  }

  // Vitest's own report is written only at the end, so these are all that a stopped run leaves.
  onTestCaseResult(testCase) {
    if (!report) return;
    const { state: status, errors = [] } = testCase.result();
    const test = `${testCase.module.moduleId} > ${testCase.fullName}`;
    const stacks = errors.map((error) => error.stack || error.message);
    const message = stacks.join("\n").slice(0, MESSAGE_LENGTH);
    appendFileSync(report, JSON.stringify({ test, status, message }) + "\n");
  }
};
