// Node loads this as it starts. In a test runner it adds the run's words, narrows the command's
// tests to the chosen files, and takes out the flags that pick, watch or rewrite.
const fs = require("fs");
const path = require("path");

// What a flag's value may look like, when that is the next word.
const BOOLEAN = /^(true|false)$/;
const NUMBER = /^(\d+|true|false)$/;
const SNAPSHOT_MODE = /^(true|false|all|new)$/;
const ANY_VALUE = /^[^-]/;

// Vitest's flags that take no value. After any other, the next word is that flag's.
const VITEST_SWITCHES = new Set([
  "--run",
  "--coverage",
  "--coverage.enabled",
  "--silent",
  "--passWithNoTests",
  "--globals",
  "--dom",
  "--typecheck",
  "--isolate",
  "--ui",
  "--logHeapUsage",
  "--color",
  "--clearScreen",
  "--hideSkippedTests",
  "--disableConsoleIntercept",
  "--dangerouslyIgnoreUnhandledErrors",
]);

// `--filter=file` or `--filter file`, among words that are joined by NUL.
const JEST_FILTER = /(?:^|\0)--filter[=\0]([^\0]+)/;
const TEST_FILE_NAME = /[._-](test|spec)\.\w+$/;
// `describe(`, `xit(` or `it.skip(`, but not a method such as `pattern.test(`.
const DEFINES_TEST = /(^|[^.\w])x?(describe|context|suite|it|specify|test)(\.\w+)*\s*\(/;
const MOCHA_DEFAULT_FOLDER = /^(\.\/)?test$/;
const MOCHA_COLLECTOR = /^\.\/collect-files(\.c?js)?$/; // Mocha's module that finds test files
const MOCHA_CHILD_SCRIPT = /[/\\]mocha[/\\]lib[/\\]cli[/\\]cli\.c?js$/;
const REACT_TEST_SCRIPT = /[/\\]react-scripts[/\\]scripts[/\\]test\.js$/;

function realPath(file) {
  return fs.existsSync(file) ? fs.realpathSync(file) : path.resolve(file);
}

// Says whether the file is one of those chosen, or is in a folder that is.
function isChosen(request, file) {
  const real = realPath(file);
  return request.chosen.some((choice) => real === choice || real.startsWith(choice + path.sep));
}

// Returns the words without the flags that `names` matches, and without their values. A value
// is the word after the flag, if `value` matches that.
function without(words, names, value = BOOLEAN) {
  const kept = [];
  let valueMayFollow = false;
  for (const word of words) {
    const isFlag = names.test(word.split("=")[0]);
    const isValue = valueMayFollow && value.test(word);
    if (!isFlag && !isValue) kept.push(word);
    valueMayFollow = isFlag && !word.includes("=");
  }
  return kept;
}

// A request has flags only if it wants a report from this runner.
function wantsReport(request) {
  return request.flags.length > 0;
}

// Returns the arguments that Jest gets in place of those that the command gave it.
function jestArguments(request, given) {
  let words = without(given, /^(-b|--bail)$/, NUMBER);
  words = without(words, /^--changed-?since$/i, ANY_VALUE);
  words = without(words, /^(-[uof]|--(no-)?(ci|watch|watch-?all)|--update-?snapshot)$/i);
  words = without(words, /^--(only-?(changed|failures)|last-?commit|changedFilesWithAncestor)$/i);
  if (wantsReport(request)) words = without(words, /^--output-?file$/i, ANY_VALUE);
  if (request.flags.some((flag) => flag.startsWith("--cacheDirectory="))) {
    words = without(words, /^--cache-?directory$/i, ANY_VALUE);
  }
  if (request.chosen.length) words = narrowedForJest(request, words);
  if (wantsReport(request)) {
    if (!words.some((word) => word.startsWith("--reporters"))) words.push("--reporters=default");
    words.push(`--reporters=${path.join(__dirname, "jest.cjs")}`);
  }
  const flags = [...request.flags, "--ci", "--all", "--watchAll=false", "--bail=0"];
  return withOurs(words, flags, request);
}

// Jest takes one --filter, so ours takes the place of the command's own, and calls that.
function narrowedForJest(request, words) {
  const ownFilter = words.join("\0").match(JEST_FILTER);
  globalThis[Symbol.for("rolling.jest")] = {
    isChosen: (file) => isChosen(request, file),
    ownFilter: ownFilter ? path.resolve(ownFilter[1]) : null,
  };
  let kept = without(words, /^--filter$/, ANY_VALUE);
  kept = without(kept, /^--passWithNoTests$/);
  return [...kept, `--filter=${path.join(__dirname, "jest-filter.cjs")}`, "--passWithNoTests"];
}

// Returns the arguments that Vitest gets in place of those that the command gave it.
function vitestArguments(request, given) {
  const [subcommand, ...afterSubcommand] = given;
  if (subcommand === "list" || subcommand === "bench") return given;
  let words = ["run", "watch", "dev"].includes(subcommand) ? afterSubcommand : given;
  words = without(words, /^--(bail|retry)$/, NUMBER);
  words = without(words, /^--changed$/, ANY_VALUE);
  words = without(words, /^(-[uw]|--(no-)?(update|watch|run|allowOnly))$/, SNAPSHOT_MODE);
  if (wantsReport(request)) {
    words = without(words, /^--outputFile(\.json)?$/, ANY_VALUE);
    globalThis[Symbol.for("rolling.report")] = request.report;
  }
  if (request.flags.includes("--coverage.enabled=false")) {
    words = without(words, /^--(no-)?coverage(\.enabled)?$/);
  }
  if (request.chosen.length) words = narrowedForVitest(request, words);
  const flags = [...request.flags, "--run", `--reporter=${path.join(__dirname, "vitest.cjs")}`];
  if (!words.some((word) => word.startsWith("--reporter"))) flags.push("--reporter=default");
  return withOurs(words, [...flags, "--bail=0"], request);
}

// Says whether a word is a flag of Vitest's whose value is the next word.
function vitestTakesValue(word) {
  if (!word.startsWith("-") || word.includes("=")) return false;
  return !word.startsWith("--no-") && !VITEST_SWITCHES.has(word);
}

// Vitest runs the files that match any filter. So those of the chosen files that match the
// command's own filters take the place of these.
function narrowedForVitest(request, words) {
  const filters = [];
  const options = [];
  let previous = "";
  for (const word of words) {
    if (word.startsWith("-") || vitestTakesValue(previous)) {
      options.push(word);
    } else {
      filters.push(path.relative(".", word).toLowerCase());
    }
    previous = word;
  }
  const files = request.chosen.filter((file) => {
    const name = path.relative(realPath("."), file).toLowerCase();
    return !filters.length || filters.some((filter) => name.includes(filter));
  });
  // With no filter at all it would run everything, so it gets one that matches no test.
  if (!files.length) files.push(__filename);
  return [...files, ...without(options, /^--passWithNoTests$/), "--passWithNoTests"];
}

// Returns the arguments that Mocha gets in place of those that the command gave it.
function mochaArguments(request, given) {
  let words = without(given, /^(-[bw]|--(bail|watch))$/);
  if (wantsReport(request)) words = without(words, /^(-R|--reporter)$/, ANY_VALUE);
  return withOurs(words, [...request.flags, "--no-watch", "--no-bail"], request);
}

// Mocha takes its files from its arguments and its settings together, so they are narrowed
// once it has found them. This wraps the function that does so, as Mocha loads it.
function narrowMocha(request, folder) {
  const Module = require("module");
  const load = Module._load;
  Module._load = function (name, ...rest) {
    const loaded = load.call(this, name, ...rest);
    if (!MOCHA_COLLECTOR.test(name)) return loaded;
    return (options) => {
      hide(folder);
      return collectChosen(request, loaded, options);
    };
  };
}

// Returns what Mocha's `collect` finds, without the test files that are not chosen.
// A file that has no tests stays, since it may set up the others.
function collectChosen(request, collect, options) {
  if (!request.chosen.length) return collect(options);
  const namesNoFiles = request.bare && MOCHA_DEFAULT_FOLDER.test(options.spec.join());
  const collected = collect(namesNoFiles ? { ...options, spec: request.chosen } : options);
  const loadedFirst = (options.file || []).map(realPath);
  const isKept = (file) =>
    isChosen(request, file) || loadedFirst.includes(realPath(file)) || !hasTests(file);
  // Older releases give a list, and newer ones an object that holds it.
  if (Array.isArray(collected)) return collected.filter(isKept);
  return { ...collected, files: collected.files.filter(isKept) };
}

function hasTests(file) {
  return TEST_FILE_NAME.test(file) || DEFINES_TEST.test(fs.readFileSync(file, "utf8"));
}

// Returns the command's words with our flags and words, which go before any `--`. Our flags come
// first, which keeps our words from being taken for the values of the command's last flag.
function withOurs(words, flags, request) {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const before = words.slice(0, end).filter((word) => !flags.includes(word));
  return [...before, ...new Set(flags), ...request.words, ...words.slice(end)];
}

// Keeps this hook out of any runner that a test starts, which is not ours to change or to read.
function hide(folder) {
  process.env.ROLLING_STARTED = folder;
}

// Returns the name of the runner that this process would be, going by the script that Node runs.
function runnerOf(script) {
  if (process.env.NODE_TEST_CONTEXT) return "node:test";
  if (MOCHA_CHILD_SCRIPT.test(script)) return "mocha";
  if (REACT_TEST_SCRIPT.test(script)) return "jest";
  return path.parse(script).name.replace(/^_/, ""); // Mocha also goes by `_mocha`
}

// Turborepo hides our variables from a task, so this puts them back.
function restoreVariables(request) {
  for (const [name, value] of Object.entries(request.variables)) {
    if (!(name in process.env)) process.env[name] = value;
  }
}

// `folder` is the run's own, which holds its request.
module.exports = (folder) => {
  if (process.env.ROLLING_STARTED === folder) return;
  const sent = JSON.parse(fs.readFileSync(path.join(folder, "request.json"), "utf8"));
  if (!process.env.ROLLING_REQUEST) restoreVariables(sent);

  const [node, script = "", ...given] = process.argv;
  const runner = runnerOf(script);
  // A runner whose results are not read gets no words, but its snapshot flags are removed.
  const request = runner === sent.runner ? sent : { chosen: [], flags: [], words: [] };
  if (runner === "node:test") {
    // Node starts a process for each test file, and one that is not chosen ends at once.
    if (request.chosen.length && !isChosen(request, script)) process.exit(0);
    hide(folder);
  } else if (runner === "jest") {
    process.argv = [node, script, ...jestArguments(request, given)];
    hide(folder);
  } else if (runner === "vitest") {
    process.argv = [node, script, ...vitestArguments(request, given)];
    hide(folder);
  } else if (runner.startsWith("mocha")) {
    // Given an option of Node's, Mocha starts a child, whose words have been changed already.
    if (runner === "mocha" && !MOCHA_CHILD_SCRIPT.test(script)) {
      process.argv = [node, script, ...mochaArguments(request, given)];
    }
    narrowMocha(request, folder);
  }
};
