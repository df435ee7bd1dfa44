// V8's counts of calls, shared with the project's own coverage.
//
// A thread has one set of counters, and reading them sets them to zero. So only this class reads
// them. It adds up the readings, and gives the sum to any coverage tool that asks.
const fs = require("fs");
const { Session } = require("inspector");
const { join } = require("path");
const v8 = require("v8");
const { threadId } = require("worker_threads");

const { CoverageSum } = require("./coverage-sum.cjs");

const { post } = Session.prototype;

// Sends a message that V8 answers at once, and returns the answer.
function ask(session, method, parameters = {}) {
  let answer;
  post.call(session, method, parameters, (error, result) => (answer = { error, result }));
  if (answer.error) throw answer.error;
  return answer.result;
}

class Counters {
  session = new Session();
  #mode = { callCount: true, detailed: false };
  #onCounts;
  #sums = new Map(); // what each other reader has yet to be given

  // `onCounts` is given each reading, as V8's list of scripts.
  constructor(onCounts, { wantsBlocks, wantsEveryCall }) {
    this.#onCounts = onCounts;
    this.#mode.detailed = wantsBlocks;
    if (wantsBlocks && wantsEveryCall) this.#wantBlocks();
    process.on("exit", () => this.collect());
    // Do this first, since starting coverage resets what Node has counted so far.
    if (process.env.NODE_V8_COVERAGE) this.#serveNode(process.env.NODE_V8_COVERAGE);
    this.session.connect();
    ask(this.session, "Profiler.enable");
    ask(this.session, "Profiler.startPreciseCoverage", this.#mode);
    this.#serveOtherSessions();
  }

  collect() {
    try {
      const { result } = ask(this.session, "Profiler.takePreciseCoverage");
      for (const sum of this.#sums.values()) sum.add(result);
      this.#onCounts(result);
    } catch {
      // This runs among the tests, so an error here must lose only these events.
    }
  }

  // V8 keeps all code for as long as it counts, so this stops it for one garbage collection.
  async release() {
    if (this.#sums.has(process)) return; // Node's coverage is of the whole process
    this.collect();
    ask(this.session, "Profiler.stopPreciseCoverage");
    await new Promise((done) => post.call(this.session, "HeapProfiler.collectGarbage", done));
    ask(this.session, "Profiler.startPreciseCoverage", this.#mode);
  }

  // Coverage tools want blocks counted too. In that mode V8 goes on optimising unless it is told
  // not to, and would then leave a function that runs often out of the next reading.
  #wantBlocks() {
    this.#mode.detailed = true;
    v8.setFlagsFromString("--no-opt --no-maglev");
  }

  // Jest and Vitest get their coverage from sessions of their own. Intercept their messages.
  #serveOtherSessions() {
    const counters = this;
    Session.prototype.post = function (method, ...rest) {
      if (!/^Profiler\./.test(method)) return post.call(this, method, ...rest);
      const answer = counters.#answer(this, method);
      if (!answer) return post.call(counters.session, method, ...rest);
      rest.find((argument) => typeof argument === "function")?.(null, answer);
    };
  }

  // Returns the answer to a message that would disturb the counters, and null for any other.
  #answer(session, method) {
    const timestamp = process.uptime();
    switch (method) {
      case "Profiler.enable":
        return {};
      case "Profiler.startPreciseCoverage":
        this.collect();
        this.#wantBlocks();
        ask(this.session, "Profiler.startPreciseCoverage", this.#mode);
        this.#sums.set(session, new CoverageSum());
        return { timestamp };
      case "Profiler.takePreciseCoverage":
        this.collect();
        return { result: this.#sums.get(session)?.take() ?? [], timestamp };
      case "Profiler.stopPreciseCoverage":
      case "Profiler.disable":
        this.#sums.delete(session);
        return {};
      default:
        return null;
    }
  }

  // Node itself writes coverage into a folder, for c8 and for its own test runner. Its last
  // reading will find nothing left, so this adds a file with the sum.
  #serveNode(folder) {
    const sum = new CoverageSum();
    // Node names a file by the time, so it cannot write another under this name later.
    const file = join(folder, `coverage-${process.pid}-${Date.now() - 1}-${threadId}.json`);
    this.#wantBlocks();
    sum.add(takeFromNode(folder).result);
    this.#sums.set(process, sum);
    process.on("exit", () => {
      try {
        const coverage = takeFromNode(folder); // This has the source maps too.
        sum.add(coverage.result);
        fs.writeFileSync(file, JSON.stringify({ ...coverage, result: sum.take() }));
      } catch {
        // The folder is gone, and so Node can write no coverage either.
      }
    });
  }
}

// Has Node write a reading into its folder of coverage, and takes that out again.
function takeFromNode(folder) {
  v8.takeCoverage();
  const isOurs = (name) =>
    name.startsWith(`coverage-${process.pid}-`) && name.endsWith(`-${threadId}.json`);
  const latest = join(folder, fs.readdirSync(folder).filter(isOurs).sort().pop());
  const coverage = JSON.parse(fs.readFileSync(latest, "utf8"));
  fs.unlinkSync(latest);
  return coverage;
}

module.exports = { Counters, ask };
