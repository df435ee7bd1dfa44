// Finds which of the watched lines have run, from V8's counts of blocks.
//
// A line has points, which are the places in the code that ran that were compiled from it. It has
// run once any of them has.

const BASE_64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// Returns the numbers in one segment of a source map. Each digit has five bits and a sixth that
// says that more follow. The lowest bit of a number is its sign.
function numbersOf(segment) {
  const numbers = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = BASE_64.indexOf(character);
    value += (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value & 1 ? -(value >> 1) : value >> 1);
    value = 0;
    shift = 0;
  }
  return numbers;
}

// Yields each entry of a source map. Node's class can only look one up by its generated place.
function* entriesOf(mappings) {
  let source = 0;
  let writtenLine = 0;
  for (const [line, segments] of mappings.split(";").entries()) {
    let column = 0;
    for (const segment of segments.split(",").filter(Boolean)) {
      const steps = numbersOf(segment);
      column += steps[0];
      if (steps.length === 1) continue;
      source += steps[1];
      writtenLine += steps[2];
      yield { line, column, source, writtenLine };
    }
  }
}

function holds({ startOffset, endOffset }, offset) {
  return startOffset <= offset && offset < endOffset;
}

// Says whether a reading shows that a point has run.
function hasRun(point, functions) {
  let count = 0;
  for (const { ranges } of functions) {
    const [whole] = ranges;
    const length = whole.endOffset - whole.startOffset;
    // A later reading may leave the point's own function out, and have only those around it.
    if (!holds(whole, point.offset) || length > point.functionLength) continue;
    point.functionLength = length;
    count = ranges.filter((range) => holds(range, point.offset)).pop().count;
  }
  return count > 0;
}

class Lines {
  #waiting = new Map(); // the watched lines that have not run yet, by path
  #points = new Map(); // their points, by the id of the script

  constructor(lines) {
    for (const [path, numbers] of Object.entries(lines)) {
      if (/\.[cm]?[jt]sx?$/.test(path)) this.#waiting.set(path, new Set(numbers));
    }
  }

  get paths() {
    return [...this.#waiting.keys()];
  }

  // Yields the events for a reading of one script. `read` gives the script, if it may matter.
  *events({ scriptId, functions }, read) {
    if (!this.#points.has(scriptId)) yield* this.#findPoints(scriptId, read());
    for (const point of this.#points.get(scriptId)) {
      const waiting = this.#waiting.get(point.path);
      if (!waiting.has(point.line) || !hasRun(point, functions)) continue;
      waiting.delete(point.line);
      yield { executed: point.path, lines: [point.line] };
    }
  }

  *#findPoints(scriptId, script) {
    const points = [];
    this.#points.set(scriptId, points);
    for (const [path, waiting] of this.#waiting) {
      if (!script?.isMadeFrom(path)) continue;
      const found = script.pointsOf(path);
      if (!found) {
        yield { executed: path, lines: null };
        continue;
      }
      // A compiler may drop a line, and what has no code cannot run.
      yield { statements: path, lines: [...new Set(found.map(({ line }) => line))] };
      for (const { line, offset } of found) {
        if (waiting.has(line)) points.push({ path, line, offset, functionLength: Infinity });
      }
    }
  }
}

module.exports = { Lines, entriesOf };
