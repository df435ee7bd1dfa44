// The hooks that overlay.cjs registers for `import`. Node runs them in a thread of their own.
const { Overlay } = require("./overlay.cjs");

let overlay;

exports.initialize = (folder) => {
  overlay = new Overlay(folder);
};

exports.load = async (url, context, next) => overlay.inPlaceOf(url, await next(url, context));
