import { execSync } from "node:child_process";
import process from "node:process";

import { chromium } from "playwright-core";

/** Starts the Chromium named by $CHROMIUM, or the one on PATH. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
