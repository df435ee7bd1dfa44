// Jest and Vitest take no flags from the environment, so this adds them as the runner starts.
const program = require("path").parse(process.argv[1] || "").name;
const flags = JSON.parse(process.env.ROLLING_FLAGS || "{}")[program];

if (Array.isArray(flags)) {
  delete process.env.ROLLING_FLAGS; // a runner that a test starts is not ours to read
  const unwanted = /^(--bail|-b|--watch|--watchAll|--outputFile(\.json)?)(=|$)/;
  const isValue = (flag, word) =>
    /^--outputFile(\.json)?$/.test(flag) || (/^(--bail|-b)$/.test(flag) && /^\d+$/.test(word));
  const kept = process.argv.filter(
    (word, at, all) => !unwanted.test(word) && !isValue(all[at - 1], word) && !flags.includes(word),
  );
  process.argv = [...kept, ...flags, "--bail=0"];
}
