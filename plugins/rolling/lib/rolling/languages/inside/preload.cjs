// Node loads this as it starts. In a test runner it adds the run's words, narrows the command's
// tests to the chosen files, and takes out the flags that pick, watch or rewrite.
const fs = require("fs");
const path = require("path");

const real = (file) => (fs.existsSync(file) ? fs.realpathSync(file) : path.resolve(file));

function isChosen(request, file) {
  const found = real(file);
  return request.chosen.some((choice) => found === choice || found.startsWith(choice + path.sep));
}

// Returns the words without the flags that `names` matches, and without their values. A value
// is the word after the flag, if `value` matches that.
function without(words, names, value = /^(true|false)$/) {
  const isFlag = (word) => names.test(word.split("=")[0]);
  const takesValue = (word = "") => isFlag(word) && !word.includes("=");
  return words.filter(
    (word, at) => !isFlag(word) && !(takesValue(words[at - 1]) && value.test(word)),
  );
}

const ANY_VALUE = /^[^-]/;
const NUMBER = /^(\d+|true|false)$/;

function jest(request, own) {
  let words = without(own, /^(-b|--bail)$/, NUMBER);
  words = without(words, /^--changed-?since$/i, ANY_VALUE);
  words = without(words, /^(-[uof]|--(no-)?(ci|watch|watch-?all)|--update-?snapshot)$/i);
  words = without(words, /^--(only-?(changed|failures)|last-?commit|changedFilesWithAncestor)$/i);
  if (request.flags.length) words = without(words, /^--output-?file$/i, ANY_VALUE);
  if (request.chosen.length) {
    const ownFilter = words.join("\0").match(/(?:^|\0)--filter[=\0]([^\0]+)/);
    globalThis[Symbol.for("rolling.jest")] = {
      isChosen: (file) => isChosen(request, file),
      ownFilter: ownFilter && path.resolve(ownFilter[1]),
    };
    words = without(without(words, /^--filter$/, ANY_VALUE), /^--passWithNoTests$/);
    words.push(`--filter=${path.join(__dirname, "jest-filter.cjs")}`, "--passWithNoTests");
  }
  if (request.flags.length) {
    if (!words.some((word) => word.startsWith("--reporters"))) words.push("--reporters=default");
    words.push(`--reporters=${path.join(__dirname, "jest.cjs")}`);
  }
  const flags = [...request.flags, "--ci", "--all", "--watchAll=false", "--bail=0"];
  return withOurs(words, flags, request);
}

// Vitest's flags that take no value. After any other, the next word is that flag's.
const VITEST_SWITCHES =
  /^--(no-.*|run|coverage(\.enabled)?|silent|passWithNoTests|globals|dom|typecheck|isolate|ui|logHeapUsage|color|clearScreen|hideSkippedTests|disableConsoleIntercept|dangerouslyIgnoreUnhandledErrors)$/;

function vitest(request, own) {
  if (own[0] === "list" || own[0] === "bench") return own;
  let words = /^(run|watch|dev)$/.test(own[0]) ? own.slice(1) : own;
  words = without(words, /^--(bail|retry)$/, NUMBER);
  words = without(words, /^--changed$/, ANY_VALUE);
  words = without(words, /^(-[uw]|--(no-)?(update|watch|run|allowOnly))$/, /^(true|false|all|new)$/);
  if (request.flags.length) words = without(words, /^--outputFile(\.json)?$/, ANY_VALUE);
  if (request.chosen.length) words = narrowedForVitest(request, words);
  if (request.flags.length) globalThis[Symbol.for("rolling.report")] = request.report;
  const flags = [...request.flags, "--run", `--reporter=${path.join(__dirname, "vitest.cjs")}`];
  if (!words.some((word) => word.startsWith("--reporter"))) flags.push("--reporter=default");
  return withOurs(words, [...flags, "--bail=0"], request);
}

// Vitest runs the files that match any filter. So those of the chosen files that match the
// command's own filters take the place of these.
function narrowedForVitest(request, words) {
  const isValue = (before = "") =>
    before.startsWith("-") && !before.includes("=") && !VITEST_SWITCHES.test(before);
  const isFilter = (word, at) => !word.startsWith("-") && !isValue(words[at - 1]);
  const filters = words.filter(isFilter).map((word) => path.relative(".", word).toLowerCase());
  const matches = (file) => {
    const name = path.relative(real("."), file).toLowerCase();
    return !filters.length || filters.some((filter) => name.includes(filter));
  };
  const files = request.chosen.filter(matches);
  const options = without(words.filter((word, at) => !isFilter(word, at)), /^--passWithNoTests$/);
  // With no filter at all it would run everything, so it gets one that matches no test.
  return [...(files.length ? files : [__filename]), ...options, "--passWithNoTests"];
}

function mocha(request, own) {
  let words = without(own, /^(-[bw]|--(bail|watch))$/);
  if (request.flags.length) words = without(words, /^(-R|--reporter)$/, ANY_VALUE);
  return withOurs(words, [...request.flags, "--no-watch", "--no-bail"], request);
}

// Mocha takes its files from its arguments and its settings together, so they are narrowed
// once it has found them. A file that has no tests stays, since it may set up the others.
function narrowMocha(request, folder) {
  const Module = require("module");
  const load = Module._load;
  const hasTests = (file) =>
    /[._-](test|spec)\.\w+$/.test(file) ||
    /(^|[^.\w])x?(describe|context|suite|it|specify|test)(\.\w+)*\s*\(/.test(
      fs.readFileSync(file, "utf8"),
    );
  const narrowing = (collect) => (options) => {
    hide(folder);
    if (!request.chosen.length) return collect(options);
    const isDefault = request.bare && /^(\.\/)?test$/.test(options.spec.join());
    const found = collect(isDefault ? { ...options, spec: request.chosen } : options);
    const first = (options.file || []).map(real);
    const isKept = (file) => isChosen(request, file) || first.includes(real(file)) || !hasTests(file);
    return Array.isArray(found) ? found.filter(isKept) : { ...found, files: found.files.filter(isKept) };
  };
  Module._load = function (name, ...rest) {
    const loaded = load.call(this, name, ...rest);
    return /^\.\/collect-files(\.c?js)?$/.test(name) ? narrowing(loaded) : loaded;
  };
}

// Ours go before any `--`, and a flag with its value goes before the words, which it keeps from
// being taken for the values of the command's last flag.
function withOurs(words, flags, request) {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const before = words.slice(0, end).filter((word) => !flags.includes(word));
  return [...before, ...new Set(flags), ...request.words, ...words.slice(end)];
}

// A runner that a test starts is not ours to change or to read.
function hide(folder) {
  process.env.ROLLING_STARTED = folder;
}

function runnerOf(script) {
  if (/[/\\]mocha[/\\]lib[/\\]cli[/\\]cli\.c?js$/.test(script)) return "mocha's child";
  if (/[/\\]react-scripts[/\\]scripts[/\\]test\.js$/.test(script)) return "jest";
  return path.parse(script).name.replace(/^_/, "");
}

// `folder` is the run's own, which holds its request.
module.exports = (folder) => {
  if (process.env.ROLLING_STARTED === folder) return;
  const asked = JSON.parse(fs.readFileSync(path.join(folder, "request.json"), "utf8"));
  if (!process.env.ROLLING_REQUEST) {
    // Turborepo has hidden our variables from this task.
    for (const [name, value] of Object.entries(asked.variables)) {
      if (!(name in process.env)) process.env[name] = value;
    }
  }
  const [node, script = "", ...own] = process.argv;
  const runner = process.env.NODE_TEST_CONTEXT ? "node:test" : runnerOf(script);
  const isRead = runner.replace("'s child", "") === asked.runner;
  const request = isRead ? asked : { chosen: [], flags: [], words: [] };
  if (runner === "node:test") {
    // Node starts a process for each test file, and one that is not chosen ends at once.
    if (request.chosen.length && !isChosen(request, script)) process.exit(0);
    hide(folder);
  } else if (runner === "jest" || runner === "vitest") {
    process.argv = [node, script, ...(runner === "jest" ? jest : vitest)(request, own)];
    hide(folder);
  } else if (runner.startsWith("mocha")) {
    // Given an option of Node's, Mocha starts a child and passes its own words on to that.
    if (runner === "mocha") process.argv = [node, script, ...mocha(request, own)];
    narrowMocha(request, folder);
  }
};
