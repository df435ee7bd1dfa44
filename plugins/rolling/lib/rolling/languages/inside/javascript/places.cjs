// Finds where in the project's files a function that V8 has counted was written.
//
// V8 gives offsets in the code that it ran, which a runner has often compiled and wrapped.
const { existsSync, readFileSync, realpathSync } = require("fs");
const { SourceMap } = require("module");
const { dirname, isAbsolute, relative, resolve } = require("path");
const { fileURLToPath } = require("url");

const { ask } = require("./counters.cjs");
const { entriesOf } = require("./lines.cjs");

// The start of the function in which a runner wraps a module, known by its parameters.
const MODULE_WRAPPER = /^[^{)]*\b(__dirname|__vite_ssr_\w+__)\b/;
// V8's name for the initialiser of a class's fields, or that of the counter which Istanbul adds.
const GENERATED_NAME = /^(<\w+>|cov_[a-z\d]+)$/;
const LINE_END = /\r\n|[\n\r\u2028\u2029]/g;

// Returns the file that a script's URL or a source map's entry names.
function fileOf(url) {
  return url.startsWith("file:") ? fileURLToPath(url) : url;
}

function mayBeProjects(url) {
  return (url.startsWith("file:///") || isAbsolute(url)) && !url.includes("/node_modules/");
}

// Says whether a file was built from others, going by its link to a source map.
function isBuilt(file) {
  return existsSync(file) && readFileSync(file, "utf8").includes("sourceMappingURL=");
}

class Places {
  #root;
  #paths;
  #written; // the paths that are known to be written by hand, and not built from other files
  #overlay;
  #session;
  #parsed = new Map(); // what V8 said of each script that may be the project's, by its id
  #scripts = new Map(); // those of them that have run

  constructor({ root, sources, helpers, lines, overlay }) {
    this.#root = root;
    this.#paths = new Set([...sources, ...helpers]);
    this.#written = new Set([...this.#paths, ...Object.keys(lines)]);
    this.#overlay = overlay;
  }

  // Only the debugger can give the code of a script as it ran, whichever loader made it.
  // It tells of the scripts so far as it starts, which takes a while.
  watch(session) {
    if (this.#session) return;
    this.#session = session;
    session.on("Debugger.scriptParsed", ({ params }) => {
      if (mayBeProjects(params.url)) this.#parsed.set(params.scriptId, params);
    });
    ask(session, "Debugger.enable");
    ask(session, "Debugger.setSkipAllPauses", { skip: true });
  }

  // Returns a file's path from the root.
  pathOf(file) {
    return relative(this.#root, existsSync(file) ? realpathSync(file) : file);
  }

  // Forgets the scripts that have run, whose code and maps are read again if they run again.
  forget() {
    this.#scripts.clear();
  }

  // Yields `[path, line, name]` for each of the project's functions that a reading has calls of.
  *called(scripts) {
    for (const { scriptId, functions } of scripts) {
      if (!this.#parsed.has(scriptId)) continue;
      for (const { functionName, ranges } of functions) {
        if (!ranges[0].count) continue;
        const place = this.#script(scriptId).placeOf(functionName, ranges[0]);
        if (place && this.#paths.has(place[0])) yield place;
      }
    }
  }

  // Returns a script that may have been made from one of these paths, and null for any other.
  scriptOf({ scriptId, url }, paths, session) {
    if (!mayBeProjects(url)) return null;
    const file = fileOf(url);
    if (!paths.includes(this.pathOf(file)) && !isBuilt(file)) return null;
    this.watch(session);
    return this.#parsed.has(scriptId) ? this.#script(scriptId) : null;
  }

  #script(scriptId) {
    if (!this.#scripts.has(scriptId)) {
      const { scriptSource } = ask(this.#session, "Debugger.getScriptSource", { scriptId });
      const project = {
        pathOf: (file) => this.pathOf(file),
        written: this.#written,
        overlay: this.#overlay,
      };
      const script = new Script(this.#parsed.get(scriptId), scriptSource, project);
      this.#scripts.set(scriptId, script);
    }
    return this.#scripts.get(scriptId);
  }
}

// One module's code as it ran.
class Script {
  #places = new Map();
  #lineStarts = [0];
  #code;
  #firstColumn; // negative where a runner has put its wrapper before the code that the map is of
  #pathOf;
  #path;
  #payload = null; // the source map as it was read
  #map = null; // the same for look-ups, which is made only if a function is looked up
  #mapFolder = null; // where the map's sources are found from, if they are other files than this
  #written = []; // the lines of the file itself, which are read only if there is no map

  constructor({ url, sourceMapURL, startColumn }, code, { pathOf, written, overlay }) {
    const file = fileOf(url);
    this.#code = code;
    this.#firstColumn = Math.min(startColumn, 0);
    this.#pathOf = pathOf;
    this.#path = pathOf(file);
    for (const end of code.matchAll(LINE_END)) this.#lineStarts.push(end.index + end[0].length);
    try {
      if (sourceMapURL) this.#readMap(file, sourceMapURL, written.has(this.#path));
      if (this.#payload) return;
      this.#written = (overlay[this.#path] ?? readFileSync(file, "utf8")).split(LINE_END);
    } catch {
      // With neither a map nor a file, functions are identified by name alone.
    }
  }

  // Returns `[path, line, name]`, or null for code that nobody wrote as a function.
  placeOf(name, { startOffset, endOffset }) {
    const key = `${startOffset} ${endOffset} ${name}`;
    if (!this.#places.has(key)) this.#places.set(key, this.#find(name, startOffset, endOffset));
    return this.#places.get(key);
  }

  isMadeFrom(path) {
    return path === this.#path || this.#sourcePaths().includes(path);
  }

  // Returns `{ line, offset }` for each place in this code that comes from a line of a file, or
  // null if the code was compiled with no map.
  pointsOf(path) {
    const points = this.#payload?.mappings ? this.#pointsByMap(path) : this.#pointsByText();
    return points?.length ? points : null;
  }

  #readMap(file, url, isProjects) {
    if (url.startsWith("data:")) {
      const text = Buffer.from(url.slice(url.indexOf(",") + 1), "base64").toString();
      this.#payload = JSON.parse(text);
      if (!isProjects) this.#mapFolder = dirname(file);
    } else {
      const mapFile = resolve(dirname(file), fileOf(url));
      this.#payload = JSON.parse(readFileSync(mapFile, "utf8"));
      this.#mapFolder = dirname(mapFile);
    }
  }

  #find(fullName, start, end) {
    const isModule = !fullName && start === 0 && end >= this.#code.length;
    const isWrapper = MODULE_WRAPPER.test(this.#code.slice(start, end));
    if (isModule || isWrapper || GENERATED_NAME.test(fullName)) return null;
    const name = fullName.split(/[. ]/).pop(); // V8 says `exports.total` and `get total`
    return this.#payload ? this.#byMap(name, start, end) : this.#byText(name, start);
  }

  #byMap(name, start, end) {
    this.#map ??= new SourceMap(this.#payload);
    const [line, column] = this.#positionOf(start);
    const first = this.#map.findEntry(line, column);
    const last = this.#map.findEntry(...this.#positionOf(end - 1));
    // What a compiler adds, such as the getter of an export, has no entry of the map inside it.
    const hasEntry =
      last.generatedLine > line || (last.generatedLine === line && last.generatedColumn >= column);
    const entry = first.generatedLine === line && first.originalSource ? first : last;
    if (!hasEntry || !entry.originalSource) return null;
    return [this.#pathOfSource(entry.originalSource), entry.originalLine + 1, name];
  }

  #pathOfSource(source) {
    return this.#mapFolder ? this.#pathOf(resolve(this.#mapFolder, fileOf(source))) : this.#path;
  }

  #byText(name, start) {
    const [line] = this.#positionOf(start);
    if (this.#isInPlace(line)) return [this.#path, line + 1, name];
    return name ? [this.#path, null, name] : null;
  }

  // Trusts a line only if it matches the source, apart from a wrapper or blanked-out types.
  #isInPlace(line) {
    const ran = this.#ranLine(line);
    const written = this.#written[line];
    return written && (ran.includes(written) || ran.length === written.length);
  }

  #ranLine(line) {
    const withEnd = this.#code.slice(this.#lineStarts[line], this.#lineStarts[line + 1]);
    return withEnd.replace(LINE_END, "");
  }

  #pointsByMap(path) {
    const paths = this.#sourcePaths();
    const points = [];
    for (const { line, column, source, writtenLine } of entriesOf(this.#payload.mappings)) {
      const offset = this.#lineStarts[line] + column - (line === 0 ? this.#firstColumn : 0);
      if (paths[source] === path) points.push({ line: writtenLine + 1, offset });
    }
    return points;
  }

  #pointsByText() {
    const points = [];
    for (const [line, written] of this.#written.entries()) {
      if (!written.trim()) continue;
      if (!this.#isInPlace(line)) return null;
      const start = this.#lineStarts[line] + Math.max(0, this.#ranLine(line).indexOf(written));
      points.push({ line: line + 1, offset: start + written.search(/\S/) });
    }
    return points;
  }

  #sourcePaths() {
    const sources = this.#payload?.sources ?? [];
    return sources.map((source) => source && this.#pathOfSource(source));
  }

  // Returns an offset's line and column, which both count from 0.
  #positionOf(offset) {
    const next = this.#lineStarts.findIndex((start) => start > offset);
    const line = (next < 0 ? this.#lineStarts.length : next) - 1;
    return [line, offset - this.#lineStarts[line] + (line === 0 ? this.#firstColumn : 0)];
  }
}

module.exports = { Places };
