// Vitest has no flag that stops it writing snapshots, but a reporter may change its settings.
module.exports = class {
  onInit(vitest) {
    for (const { config } of [vitest, ...(vitest.projects || [])]) {
      if (config.snapshotOptions) config.snapshotOptions.updateSnapshot = "none";
      Object.assign(config, { changed: false, allowOnly: false, bail: 0, retry: 0 });
    }
  }
};
