import { freshSurface } from "./canvas";
import { connectControls } from "./controls";
import { decode, type Timeline } from "./data";
import { describe, textElement } from "./details";
import { drawLanes } from "./draw-lanes";
import { page } from "./elements";
import { Minimap } from "./minimap";
import { Scene } from "./scene";
import { Viewport } from "./viewport";

const MOST_BLAME_BUTTONS = 24;
const MOST_SUGGESTED_KEYS = 2000;

function showHeading(timeline: Timeline, select: (bar: number) => void): void {
  document.title = `${timeline.verdict}: ${timeline.title}`;
  page.verdict.textContent = page.verdict.className = timeline.verdict;
  page.title.textContent = timeline.title;
  page.headline.textContent = timeline.headline;
  page.failure.hidden = timeline.blamed.length === 0;
  for (const bar of timeline.blamed.slice(0, MOST_BLAME_BUTTONS).sort((a, b) => a - b)) {
    const line = timeline.lines[bar] > 0 ? ` (line ${timeline.lines[bar]})` : "";
    page.blamed.appendChild(textElement("button", timeline.labels[bar] + line)).onclick = () =>
      select(bar);
  }
  const keys = timeline.keyNames.filter((name) => name !== "").slice(0, MOST_SUGGESTED_KEYS);
  page.keyFilter.hidden = keys.length < 2;
  keys.sort(new Intl.Collator(undefined, { numeric: true }).compare);
  page.keys.append(...keys.map((name) => textElement("option", name)));
}

function draw(scene: Scene, minimap: Minimap): void {
  drawLanes(freshSurface(page.lanes), scene);
  minimap.draw(freshSurface(page.minimap));
  describe(page.selection, scene, scene.selected);
  describe(page.tooltip, scene, scene.hovered);
  page.tooltip.hidden = scene.hovered === undefined;
  page.realTime.ariaPressed = String(scene.realTime);
  page.matches.textContent = page.search.value && `${scene.matches.length.toLocaleString()} found`;
  if (document.activeElement !== page.key) {
    page.key.value = scene.rows.key === undefined ? "" : scene.timeline.keyNames[scene.rows.key];
    page.key.ariaInvalid = "false";
  }
  const [from, to] = scene.view.momentsInView();
  page.lanes.dataset.view = `${from.toFixed(1)} ${to.toFixed(1)}`;
}

async function start(): Promise<void> {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = prefersDark ? "dark" : "light";
  const timeline = await decode(page.data.textContent ?? "");
  showHeading(timeline, (bar) => scene.select(bar));

  let frame = 0;
  const redraw = (): void => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => draw(scene, minimap));
  };
  const scene = new Scene(timeline, new Viewport(page.lanes, page.scroller, redraw));
  const minimap = new Minimap(scene);
  connectControls(scene, redraw);
  redraw();
}

start().catch((failure: unknown) => {
  page.title.textContent = `This page cannot be shown: ${String(failure)}`;
});
