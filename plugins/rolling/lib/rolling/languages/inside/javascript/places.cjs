// Finds where in the project's files a function that V8 has counted was written.
//
// V8 gives offsets in the code that it ran, which a runner has often compiled and wrapped.
const { existsSync, readFileSync, realpathSync } = require("fs");
const { SourceMap } = require("module");
const { dirname, isAbsolute, relative, resolve } = require("path");
const { fileURLToPath } = require("url");

const { ask } = require("./counters.cjs");

// The start of the function in which a runner wraps a module, known by its parameters.
const MODULE_WRAPPER = /^[^{)]*\b(__dirname|__vite_ssr_\w+__)\b/;
// V8's name for the initialiser of a class's fields, or that of the counter which Istanbul adds.
const GENERATED_NAME = /^(<\w+>|cov_[a-z\d]+)$/;
const LINE_END = /\r\n|[\n\r\u2028\u2029]/g;

// Returns the file that a script's URL or a source map's entry names.
function fileOf(url) {
  return url.startsWith("file:") ? fileURLToPath(url) : url;
}

class Places {
  #root;
  #paths;
  #session;
  #parsed = new Map(); // what V8 said of each script that may be the project's, by its id
  #scripts = new Map(); // those of them that have run

  constructor({ root, sources, helpers }) {
    this.#root = root;
    this.#paths = new Set([...sources, ...helpers]);
  }

  // Only the debugger can give the code of a script as it ran, whichever loader made it.
  watch(session) {
    this.#session = session;
    session.on("Debugger.scriptParsed", ({ params }) => {
      const { scriptId, url } = params;
      const isFile = url.startsWith("file:///") || isAbsolute(url);
      if (isFile && !url.includes("/node_modules/")) this.#parsed.set(scriptId, params);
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

  #script(scriptId) {
    if (!this.#scripts.has(scriptId)) {
      const { scriptSource } = ask(this.#session, "Debugger.getScriptSource", { scriptId });
      const pathOf = (file) => this.pathOf(file);
      const script = new Script(this.#parsed.get(scriptId), scriptSource, pathOf, this.#paths);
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
  #map = null;
  #mapFolder = null; // where the map's sources are found from, if they are other files than this
  #written = []; // the lines of the file itself, which are read only if there is no map

  constructor({ url, sourceMapURL, startColumn }, code, pathOf, projectPaths) {
    const file = fileOf(url);
    this.#code = code;
    this.#firstColumn = Math.min(startColumn, 0);
    this.#pathOf = pathOf;
    this.#path = pathOf(file);
    for (const end of code.matchAll(LINE_END)) this.#lineStarts.push(end.index + end[0].length);
    try {
      if (sourceMapURL) this.#readMap(file, sourceMapURL, projectPaths.has(this.#path));
      if (!this.#map) this.#written = readFileSync(file, "utf8").split(LINE_END);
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

  #readMap(file, url, isProjects) {
    if (url.startsWith("data:")) {
      const text = Buffer.from(url.slice(url.indexOf(",") + 1), "base64").toString();
      this.#map = new SourceMap(JSON.parse(text));
      if (!isProjects) this.#mapFolder = dirname(file);
    } else {
      const mapFile = resolve(dirname(file), fileOf(url));
      this.#map = new SourceMap(JSON.parse(readFileSync(mapFile, "utf8")));
      this.#mapFolder = dirname(mapFile);
    }
  }

  #find(fullName, start, end) {
    const isModule = !fullName && start === 0 && end >= this.#code.length;
    const isWrapper = MODULE_WRAPPER.test(this.#code.slice(start, end));
    if (isModule || isWrapper || GENERATED_NAME.test(fullName)) return null;
    const name = fullName.split(/[. ]/).pop(); // V8 says `exports.total` and `get total`
    return this.#map ? this.#byMap(name, start, end) : this.#byText(name, start);
  }

  #byMap(name, start, end) {
    const [line, column] = this.#positionOf(start);
    const first = this.#map.findEntry(line, column);
    const last = this.#map.findEntry(...this.#positionOf(end - 1));
    // What a compiler adds, such as the getter of an export, has no entry of the map inside it.
    const hasEntry =
      last.generatedLine > line || (last.generatedLine === line && last.generatedColumn >= column);
    const entry = first.generatedLine === line && first.originalSource ? first : last;
    if (!hasEntry || !entry.originalSource) return null;
    const source = this.#mapFolder && resolve(this.#mapFolder, fileOf(entry.originalSource));
    return [source ? this.#pathOf(source) : this.#path, entry.originalLine + 1, name];
  }

  // Trusts a line only if it matches the source, apart from a wrapper or blanked-out types.
  #byText(name, start) {
    const [line] = this.#positionOf(start);
    const ran = this.#code.slice(this.#lineStarts[line], this.#lineStarts[line + 1]);
    const written = this.#written[line];
    const isInPlace =
      written && (ran.includes(written) || ran.replace(LINE_END, "").length === written.length);
    if (isInPlace) return [this.#path, line + 1, name];
    return name ? [this.#path, null, name] : null;
  }

  // Returns an offset's line and column, which both count from 0.
  #positionOf(offset) {
    const next = this.#lineStarts.findIndex((start) => start > offset);
    const line = (next < 0 ? this.#lineStarts.length : next) - 1;
    return [line, offset - this.#lineStarts[line] + (line === 0 ? this.#firstColumn : 0)];
  }
}

module.exports = { Places };
