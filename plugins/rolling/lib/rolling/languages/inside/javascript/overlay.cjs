// Has a runner load an overlay's text in place of a file's own.
//
// Only loaders are changed, and only once a process is known to run tests. So a build step, or a
// test that copies a file, reads what is on the disk.
const fs = require("fs");
const Module = require("module");
const { join } = require("path");
const { fileURLToPath, pathToFileURL } = require("url");
const { isMainThread } = require("worker_threads");

const onLoad = require("./on-load.cjs");

// These are bound now, since a test may mock their module.
const { appendFileSync, readFileSync } = fs;

// This variable tells a worker, or a test's subprocess, that it is a part of the tests.
const INHERITED = "ROLLING_RECORDING_TESTS_BEGUN";
const JEST_RUNTIME = /\/jest-runtime\/build\/index\.js$/;
const MOCHA_RUNNABLE = /\/mocha\/lib\/runnable\.c?js$/;
const HAS_LOADER = /--(import|(experimental-)?loader)\b/;

class Overlay {
  #files = new Map();

  constructor(folder) {
    const { root, overlay } = JSON.parse(readFileSync(join(folder, "wanted.json"), "utf8"));
    this.folder = folder;
    for (const [path, text] of Object.entries(overlay)) {
      this.#files.set(join(root, path), { path, text });
    }
  }

  has(file) {
    return this.#files.has(file);
  }

  // Returns the text for a loader, and notes that it was loaded.
  take(file) {
    const { path, text } = this.#files.get(file);
    appendFileSync(join(this.folder, "overlay.jsonl"), JSON.stringify({ overlaid: path }) + "\n");
    return text;
  }

  // Returns what a `load` hook of Node's is to give. Code that another hook has compiled is left.
  inPlaceOf(url, loaded) {
    const file = url.startsWith("file:") && fileURLToPath(url);
    if (!this.has(file) || !loaded.source) return loaded;
    const isAsWritten = Buffer.from(loaded.source).equals(readFileSync(file));
    return isAsWritten ? { ...loaded, source: this.take(file) } : loaded;
  }
}

// Node reads a required file with `fs`, and so do the compilers that extend `require`.
function installInRequire(overlay) {
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    if (!overlay.has(file)) return load.call(this, file);
    const read = fs.readFileSync;
    const readOnce = (name, ...rest) => {
      if (name !== file) return read(name, ...rest);
      fs.readFileSync = read;
      return overlay.take(file);
    };
    fs.readFileSync = readOnce;
    try {
      return load.call(this, file);
    } finally {
      if (fs.readFileSync === readOnce) fs.readFileSync = read;
    }
  };
}

// Only the newer hooks see a module that is required, but they run after a loader such as tsx.
function installInImport(overlay) {
  const hasLoader = HAS_LOADER.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
  if (Module.registerHooks && !hasLoader) {
    const load = (url, context, next) => overlay.inPlaceOf(url, next(url, context));
    Module.registerHooks({ load });
  } else if (isMainThread) {
    const hooks = pathToFileURL(join(__dirname, "overlay-hooks.cjs"));
    Module.register?.(hooks, { data: overlay.folder });
  }
}

function installInJest(overlay, Runtime) {
  const { readFile } = Runtime.prototype;
  Runtime.prototype.readFile = function (file) {
    return overlay.has(file) ? overlay.take(file) : readFile.call(this, file);
  };
}

// Called in Vitest's main process, where Vite loads and compiles the files for every worker.
function installInVitest(overlay, project) {
  process.env[INHERITED] = "1";
  if (project.config.experimental) project.config.experimental.fsModuleCache = false;
  const server = project.vite ?? project.server;
  for (const { pluginContainer } of Object.values(server.environments ?? { server })) {
    const { load } = pluginContainer;
    pluginContainer.load = async function (id, ...rest) {
      return overlay.has(id) ? overlay.take(id) : load.call(this, id, ...rest);
    };
  }
}

// Called as each process of the run starts.
function install(folder) {
  const overlay = new Overlay(folder);
  let hasBegun = false;
  const beginTests = () => {
    if (hasBegun) return;
    hasBegun = true;
    process.env[INHERITED] = "1";
    installInRequire(overlay);
    installInImport(overlay);
  };
  if (process.env[INHERITED] || process.env.NODE_TEST_CONTEXT) beginTests();
  onLoad("runnable", MOCHA_RUNNABLE, (loaded) => {
    beginTests();
    return loaded;
  });
  const changed = new WeakSet();
  onLoad("jest-runtime", JEST_RUNTIME, (loaded) => {
    process.env[INHERITED] = "1";
    if (!changed.has(loaded)) installInJest(overlay, loaded.default ?? loaded);
    changed.add(loaded);
    return loaded;
  });
}

module.exports = { Overlay, install, installInVitest };
