// Adds up readings of V8's coverage, to give what one reading at the end would have.
//
// A function's coverage is a list of ranges. The first is the whole function, and each of the
// others is a block that ran more or less often than the range around it.

class CoverageSum {
  #scripts = new Map();

  add(scripts) {
    for (const { scriptId, url, functions } of scripts) {
      if (!this.#scripts.has(scriptId)) this.#scripts.set(scriptId, { url, sums: new Map() });
      const { sums } = this.#scripts.get(scriptId);
      for (const counted of functions) {
        const [{ startOffset, endOffset }] = counted.ranges;
        const key = `${startOffset} ${endOffset} ${counted.functionName}`;
        sums.set(key, sums.has(key) ? addFunctions(sums.get(key), counted) : counted);
      }
    }
  }

  // Returns the sum as V8 gives a reading, and starts again from nothing.
  take() {
    const scripts = [];
    for (const [scriptId, { url, sums }] of this.#scripts) {
      const functions = [...sums.values()].sort((a, b) => outerFirst(a.ranges[0], b.ranges[0]));
      scripts.push({ scriptId, url, functions });
    }
    this.#scripts.clear();
    return scripts;
  }
}

function outerFirst(a, b) {
  return a.startOffset - b.startOffset || b.endOffset - a.endOffset;
}

function addFunctions(a, b) {
  const [whole] = a.ranges;
  const countOf = (range) => countAround(a.ranges, range) + countAround(b.ranges, range);
  const count = whole.count + b.ranges[0].count;
  const blocks = blocksOf([...a.ranges.slice(1), ...b.ranges.slice(1)], count, countOf);
  return {
    functionName: a.functionName,
    ranges: [{ ...whole, count }, ...blocks],
    isBlockCoverage: a.isBlockCoverage || b.isBlockCoverage,
  };
}

// Returns the count of the innermost of these ranges that holds all of another.
function countAround(ranges, inner) {
  let count = 0;
  for (const range of ranges) {
    const holds = range.startOffset <= inner.startOffset && inner.endOffset <= range.endOffset;
    if (holds) count = range.count;
  }
  return count;
}

// Returns the blocks with their new counts, in V8's form: none has the count of the range around
// it, and none has that of a neighbour which it touches.
function blocksOf(ranges, outerCount, countOf) {
  const blocks = [];
  let previous = null;
  for (const { range, inside } of outermost(ranges)) {
    const count = countOf(range);
    if (count === outerCount) {
      previous = null;
    } else if (previous?.count === count && previous.endOffset === range.startOffset) {
      previous.endOffset = range.endOffset;
    } else {
      previous = { ...range, count };
      blocks.push(previous);
    }
    blocks.push(...blocksOf(inside, count, countOf));
  }
  return blocks;
}

// Yields each range that no other holds, with those inside it. One that crosses its end is cut.
function* outermost(ranges) {
  let rest = [...ranges];
  while (rest.length) {
    const [range, ...others] = rest.sort(outerFirst);
    const end = range.endOffset;
    const inside = [];
    rest = [];
    for (const other of others) {
      const { startOffset, endOffset } = other;
      if (startOffset < end) inside.push({ startOffset, endOffset: Math.min(endOffset, end) });
      if (endOffset > end) rest.push({ startOffset: Math.max(startOffset, end), endOffset });
    }
    yield { range, inside };
  }
}

module.exports = { CoverageSum };
