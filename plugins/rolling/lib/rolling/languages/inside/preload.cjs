// Jest, Vitest and Mocha take no flags from the environment, so this adds them as they start.
const program = require("path").parse(process.argv[1] || "").name.replace(/^_/, "");
const flags = JSON.parse(process.env.ROLLING_FLAGS || "{}")[program];

if (Array.isArray(flags)) {
  delete process.env.ROLLING_FLAGS; // a runner that a test starts is not ours to read
  const output = program === "mocha" ? /^(--reporter|-R)(=|$)/ : /^--outputFile(\.json)?(=|$)/;
  const unwanted = (word) => /^(--bail|-b|--watch|--watchAll)(=|$)/.test(word) || output.test(word);
  const isValue = (flag = "", word) =>
    (output.test(flag) && !flag.includes("=")) || (/^(--bail|-b)$/.test(flag) && /^\d+$/.test(word));
  const kept = process.argv.filter(
    (word, at, all) => !unwanted(word) && !isValue(all[at - 1], word) && !flags.includes(word),
  );
  process.argv = [...kept, ...flags, program === "mocha" ? "--no-bail" : "--bail=0"];
}
