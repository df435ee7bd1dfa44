// Node loads this into every process of a run that has an overlay.
module.exports = (folder) => {
  try {
    require("./overlay.cjs").install(folder);
  } catch {
    // The tests load the real files, and the toolkit sees that nothing was overlaid.
  }
};
