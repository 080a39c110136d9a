/* global document, requestAnimationFrame */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launchChromium } from "../tools/browser.mjs";

const folder = mkdtempSync(join(tmpdir(), "seriatim-pages-"));
execFileSync(process.env.SAMPLE_PAGES, [folder]);
const browser = await launchChromium();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs `steps` on a sample page, which must raise no error and ask for no other file. */
function pageTest(name, sample, steps, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 700 }, ...options });
    const url = pathToFileURL(join(folder, `${sample}.html`)).href;
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("request", (request) => request.url() === url || problems.push(request.url()));
    await page.goto(url);
    await page.waitForSelector("#lanes[data-view]");
    const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
    const text = async (selector) => (await drawn(), page.textContent(selector));
    const view = async () => {
      await drawn();
      return (await page.getAttribute("#lanes", "data-view")).split(" ").map(Number);
    };
    await steps({ page, text, view, selected: () => text("#selection strong") });
    assert.deepEqual(problems, []);
    await page.close();
  });
}

pageTest("opens on the failure, within its key", "stale", async ({ page, text, selected }) => {
  assert.equal(await text("#headline"), "read → 3 (line 4) is stale");
  assert.equal(await selected(), "read → 3");
  assert.match(await text("#selection"), /1800000000000000051 – 1800000000000000061/);
  assert.match(await text("#selection"), /illegal in state4detailsnode n2/);
  assert.equal(await page.inputValue("#key"), "a");
  await page.click("text=write 4 (line 2)");
  assert.match(await text("#selection"), /step2 of 2state before3state after4/);
});

pageTest("shows states and annotations on hover", "stale", async ({ page, text }) => {
  const { x, y } = await page.locator("#lanes").boundingBox();
  await page.mouse.move(x + 150, y + 90);
  assert.match(await text("#tooltip"), /^write 3.*state beforenullstate after3$/);
  await page.mouse.move(x + 600, y + 46);
  assert.match(await text("#tooltip"), /^partitionlanenemesis.*n1 \| n2$/);
});

pageTest("is usable from the keyboard", "stale", async ({ page, selected }) => {
  const keys = { "[": "write 4", ArrowLeft: "write 3", "]": "write 4", ArrowDown: "read → 3" };
  for (const [key, label] of Object.entries(keys)) {
    await page.keyboard.press(key);
    assert.equal(await selected(), label, key);
  }
  await page.keyboard.press("t");
  await page.waitForSelector("#real-time[aria-pressed=true]");
});

pageTest("searches within the key filter", "stale", async ({ page, text, selected }) => {
  await page.keyboard.press("/");
  await page.keyboard.type("WRITE");
  assert.equal(await text("#matches"), "2 found");
  await page.fill("#key", "");
  assert.equal(await text("#matches"), "3 found");
  await page.fill("#key", "b");
  await page.press("#search", "Enter");
  assert.equal(await selected(), "write 9");
  assert.match(await text("#selection"), /never returned/);
  await page.fill("#search", "(");
  assert.equal(await text("#matches"), "0 found");
  await page.click("#failure");
  assert.equal(await selected(), "read → 3");
});

const paper = (page) =>
  page.evaluate(
    () => document.querySelector("#lanes").getContext("2d").getImageData(1, 1, 1, 1).data[0],
  );

pageTest(
  "follows the system's theme, and switches",
  "stale",
  async ({ page, view }) => {
    assert.ok((await paper(page)) < 50);
    await page.click("#theme");
    await view();
    assert.equal(await paper(page), 255);
  },
  { colorScheme: "dark" },
);

pageTest("keeps a history's text as text", "markup", async ({ page, text, selected }) => {
  const expected = `</script><img src=x onerror="document.title='run'">\uFFFD$& TIMELINE_DATA`;
  assert.equal(await text("#headline"), expected);
  assert.equal(await selected(), expected);
  assert.match(await text("#selection"), /TIMELINE_DATA after$/);
  assert.equal(await page.locator("img").count(), 0);
});

pageTest("survives having nothing to draw", "empty", async ({ page, text }) => {
  for (const key of "ArrowRight ArrowDown ] n f t 0 +".split(" ")) await page.keyboard.press(key);
  assert.equal(await text("#title"), "empty");
});

pageTest("zooms and pans a million operations", "million", async ({ page, view, selected }) => {
  assert.ok(statSync(join(folder, "million.html")).size < 15e6);
  assert.equal(await selected(), "read → 350000");
  const [from, to] = await view();
  assert.ok(from > 1_300_000 && to - from < 200);

  await page.mouse.move(800, 300);
  await page.mouse.down();
  await page.mouse.move(400, 300, { steps: 4 });
  await page.mouse.up();
  const [pannedFrom, pannedTo] = await view();
  assert.ok(pannedFrom > from + 5 && Math.abs(pannedTo - pannedFrom - (to - from)) < 0.5);

  await page.mouse.wheel(0, 500);
  await page.waitForFunction((width) => {
    const [left, right] = document.querySelector("#lanes").dataset.view.split(" ");
    return right - left > width * 1.5;
  }, to - from);
  await page.click("#minimap", { position: { x: 120, y: 20 } });
  assert.ok(Math.abs((await view())[0] - 200_000) < 5000);
  await page.click("#fit");
  assert.equal((await view())[0], 0);
});
