// A reporter for Vitest that reports nothing. It adds our set-up file, for which there is no flag.
const { realpathSync } = require("fs");
const { createRequire } = require("module");
const { join } = require("path");

const SETUP = join(__dirname, "vitest-setup.js");

module.exports = class {
  onInit(vitest) {
    try {
      const fromVitest = createRequire(realpathSync(process.argv[1]));
      process.env.ROLLING_VITEST_RUNNER = fromVitest.resolve("@vitest/runner");
      if (vitest.config.coverage?.enabled) process.env.ROLLING_VITEST_COVERAGE = "1";
      for (const project of vitest.projects) {
        if (project.config.browser?.enabled) continue; // V8's counters are out of reach there
        // Vite serves a file from outside the project to a DOM environment only if it is allowed.
        (project.vite ?? project.server).config.server.fs.allow.push(__dirname);
        project.config.setupFiles = [SETUP, ...project.config.setupFiles];
      }
    } catch {
      // This Vitest has different internals, so its tests run without being recorded.
    }
  }
};
