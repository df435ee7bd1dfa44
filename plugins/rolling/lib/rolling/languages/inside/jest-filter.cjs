// Jest gives this the test files that the command would run, and runs those that it returns.
module.exports = async (files) => {
  // preload.cjs leaves these. `ownFilter` is the path of the command's own --filter, if it has one.
  const { isChosen, ownFilter } = globalThis[Symbol.for("rolling.jest")];
  let kept = files.filter(isChosen);
  if (ownFilter) {
    const { filtered } = await require(ownFilter)(kept);
    kept = filtered.map((entry) => entry.test || entry);
  }
  // Jest 30 reads paths, and earlier releases read objects.
  return { filtered: kept.flatMap((test) => [test, { test }]) };
};
