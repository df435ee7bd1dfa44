// A reporter for Vitest that reports nothing. It adds the overlay, for which there is no flag.
const { Overlay, installInVitest } = require("./overlay.cjs");

module.exports = class {
  onInit(vitest) {
    try {
      const overlay = new Overlay(process.env.ROLLING_RECORDING);
      for (const project of vitest.projects) installInVitest(overlay, project);
    } catch {
      // This Vitest has different internals, and the toolkit sees that nothing was overlaid.
    }
  }
};
