// Knows which tests are running, and credits them with the functions that V8 has counted.
//
// These are bound now, since a test may mock their modules or fake the clock.
const { openSync, readFileSync, writeSync } = require("fs");
const { join } = require("path");
const { env } = process;
const { stringify } = JSON;
const nanoseconds = process.hrtime.bigint;

const { Counters } = require("./counters.cjs");
const { Lines } = require("./lines.cjs");
const { Places } = require("./places.cjs");

const STARTUP = [{ part: "startup" }];
// A reading of the counters takes some milliseconds, which is far more than many tests do. Once
// readings have taken this long, and this share of the time, the next file is recorded as a whole.
const LEAST_OVERHEAD = 2e9; // nanoseconds
const GREATEST_SHARE = 0.5;

class Timeline {
  #file = null; // the test file that is loading or running
  #running = new Set(); // the tests whose own code is running, which are several if concurrent
  #moments; // the tests that own the calls since the last collection, as event prefixes
  #written = new Set(); // the events of this test file so far
  #overhead = 0n; // nanoseconds spent collecting, which are not counted as test time
  #began = nanoseconds();
  #isByFile = false; // whether the tests of this file count as one
  #only; // the id of the one test that is wanted, if it is not all of them
  #wantsFunctions; // if not, only lines are watched, and one reading of each file is enough
  #variable;
  #lines;
  #places;
  #counters;
  #events;

  // `variable` names the environment variable that tells a child process which test started it.
  constructor(folder, variable) {
    const wanted = JSON.parse(readFileSync(join(folder, "wanted.json"), "utf8"));
    this.#only = wanted.only;
    this.#variable = variable;
    this.#moments = env[variable] ? JSON.parse(env[variable]) : STARTUP;
    this.#events = openSync(join(folder, "javascript.jsonl"), "a");
    this.#places = new Places(wanted);
    this.#lines = new Lines(wanted.lines);
    this.#wantsFunctions = wanted.sources.length + wanted.helpers.length > 0;
    const watched = this.#lines.paths;
    const mode = { wantsBlocks: watched.length > 0, wantsEveryCall: this.#wantsFunctions };
    this.#counters = new Counters((scripts) => this.#credit(scripts), mode);
    if (this.#wantsFunctions) this.#places.watch(this.#counters.session);
    for (const path of watched) this.#write([stringify({ executed: path, lines: [] })]);
    // Jest gives tests a copy of the environment, which its follower adds here.
    this.copiedEnvironment = {};
  }

  // Counts what is called outside any test as a fixture of this file, or as start-up if it is null.
  enterFile(file) {
    const path = file && this.#places.pathOf(file);
    if (path === this.#file) return;
    const overhead = Number(this.#overhead);
    const share = overhead / Number(nanoseconds() - this.#began);
    this.#isByFile = !this.#only && overhead > LEAST_OVERHEAD && share > GREATEST_SHARE;
    this.#file = path;
    this.#running.clear();
    this.#move();
    this.#written.clear();
  }

  // Starts a test's clock before its fixtures are made, and returns it for the methods below.
  begin(titles) {
    const id = [this.#file, ...titles].filter(Boolean).join(" > ");
    return { file: this.#file, id: this.#isByFile ? undefined : id, began: this.#now() };
  }

  // Counts what is called from now on as the test's own.
  enterBody(test) {
    if (!this.#wantsFunctions || (this.#isByFile && this.#running.size)) return;
    this.#running.add(test);
    this.#move();
  }

  leaveBody(test) {
    if (!this.#isByFile && this.#running.delete(test)) this.#move();
  }

  end(test) {
    this.leaveBody(test);
    if (!this.#wantsFunctions || !this.#isWanted(test.id)) return;
    const seconds = Number(this.#now() - test.began) / 1e9;
    this.#write([stringify({ file: test.file, test: test.id, seconds })]);
  }

  // Writes the events for what has been called since the last time.
  collect() {
    const began = nanoseconds();
    this.#counters.collect();
    this.#overhead += nanoseconds() - began;
  }

  // Lets V8 free the code of the test files that have ended.
  release() {
    this.#places.forget();
    return this.#counters.release();
  }

  #isWanted(id) {
    return !this.#only || !id || id === this.#only;
  }

  #now() {
    return nanoseconds() - this.#overhead;
  }

  #move() {
    this.collect();
    this.#moments = this.#currentMoments();
    const inherited = stringify(this.#moments);
    env[this.#variable] = inherited;
    this.copiedEnvironment[this.#variable] = inherited;
  }

  #currentMoments() {
    if (this.#running.size) {
      return [...this.#running].map(({ file, id }) => ({ file, test: id, part: "own" }));
    }
    return this.#file ? [{ file: this.#file, part: "fixture" }] : STARTUP;
  }

  #credit(scripts) {
    if (this.#wantsFunctions) this.#creditFunctions(scripts);
    if (this.#lines.paths.length) this.#creditLines(scripts);
  }

  #creditLines(scripts) {
    for (const script of scripts) {
      const read = () => this.#places.scriptOf(script, this.#lines.paths, this.#counters.session);
      const events = [...this.#lines.events(script, read)];
      if (events.length) this.#write(events.map((event) => stringify(event)));
    }
  }

  #creditFunctions(scripts) {
    const lines = [];
    const moments = this.#moments.filter(({ test }) => this.#isWanted(test));
    for (const place of this.#places.called(scripts)) {
      for (const moment of moments) {
        const line = stringify({ ...moment, function: place });
        if (!this.#written.has(line)) lines.push(line);
        this.#written.add(line);
      }
    }
    if (lines.length) this.#write(lines);
  }

  // Writes at once, since a runner ends its workers without warning.
  #write(lines) {
    try {
      writeSync(this.#events, lines.join("\n") + "\n");
    } catch {
      // A full disk must not fail the test.
    }
  }
}

module.exports = { Timeline };
