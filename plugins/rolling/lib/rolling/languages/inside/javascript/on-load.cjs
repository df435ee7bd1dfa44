const Module = require("module");

// Passes what a CommonJS file exports through `change` whenever one whose path matches is required.
// `hint` is in every name that it is required by, which spares resolving all the others twice.
module.exports = function onLoad(hint, pattern, change) {
  const load = Module._load;
  Module._load = function (name, parent, ...rest) {
    const loaded = load.call(this, name, parent, ...rest);
    if (!name.includes(hint)) return loaded;
    return pattern.test(Module._resolveFilename(name, parent)) ? change(loaded) : loaded;
  };
};
