/* global document, requestAnimationFrame, performance */
// Prints how long a page takes to open and, for a timeline, how long its frames take while it is
// dragged at three scales. Usage: node time-page.mjs FILE
import console from "node:console";
import process from "node:process";
import { pathToFileURL } from "node:url";

import { launchChromium } from "./browser.mjs";

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
const nextFrame = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));

async function frameSecondsOfDrag() {
  const seconds = [];
  await page.mouse.move(700, 300);
  await page.mouse.down();
  for (let step = 1; step <= 40; step++) {
    const start = performance.now();
    await page.mouse.move(700 + 5 * step, 300);
    seconds.push((performance.now() - start) / 1000);
  }
  await page.mouse.up();
  return seconds;
}

const start = performance.now();
await page.goto(pathToFileURL(process.argv[2]).href, { timeout: 0 });
const isTimeline = await page.evaluate(() => document.querySelector("canvas#lanes") !== null);
if (isTimeline) await page.waitForSelector("#lanes[data-view]");
await nextFrame();
const open = (performance.now() - start) / 1000;

const frames = [];
for (const keys of isTimeline ? ["", "0+", "++++++++"] : []) {
  for (const key of keys) await page.keyboard.press(key);
  frames.push(...(await frameSecondsOfDrag()));
}
console.log(JSON.stringify({ open, frames }));
await browser.close();
