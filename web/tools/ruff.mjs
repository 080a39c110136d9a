// Runs Ruff's linter and formatter: node ruff.mjs --check|--write FILE...
// Debian 12 has no Ruff, so this uses its makers' WebAssembly build.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";

import ruff from "@astral-sh/ruff-wasm-nodejs";

const settings = {
  "line-length": 100,
  "target-version": "py311",
  lint: { select: ["E4", "E7", "E9", "F", "B", "UP", "SIM"] },
};
const workspace = new ruff.Workspace(settings, ruff.PositionEncoding.Utf16);
const [mode, ...files] = process.argv.slice(2);

function complain(place, message) {
  process.stderr.write(`${place}: ${message}\n`);
  process.exitCode = 1;
}

for (const file of files) {
  const source = readFileSync(file, "utf8");
  for (const { code, message, start_location: start } of workspace.check(source)) {
    complain(`${file}:${start.row}`, `${code} ${message}`);
  }
  const formatted = workspace.format(source);
  if (formatted === source) continue;
  if (mode === "--write") writeFileSync(file, formatted);
  else complain(file, "is not formatted; run scripts/lint --changed");
}
