// Connects the buttons, the fields, the pointer and the keyboard to the scene.
import { page } from "./elements";
import { acrossRows, alongMatches, alongOrder, alongRow } from "./navigate";
import type { Scene } from "./scene";

const PAN_PIXELS = 200;

function switchTheme(): void {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

function actionsOf(scene: Scene): Record<string, (shifted: boolean) => void> {
  const sideways = (direction: number) => (shifted: boolean) =>
    shifted ? scene.view.panBy(direction * PAN_PIXELS) : scene.select(alongRow(scene, direction));
  return {
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    ArrowUp: () => scene.select(acrossRows(scene, -1)),
    ArrowDown: () => scene.select(acrossRows(scene, 1)),
    "[": () => scene.select(alongOrder(scene, -1)),
    "]": () => scene.select(alongOrder(scene, 1)),
    n: () => scene.select(alongMatches(scene, 1)),
    N: () => scene.select(alongMatches(scene, -1)),
    Home: () => scene.view.centreOn(0),
    End: () => scene.view.centreOn(1),
    Escape: () => (scene.selected = undefined),
    "/": () => page.search.select(),
    "+": () => scene.view.zoomBy(2),
    "=": () => scene.view.zoomBy(2),
    "-": () => scene.view.zoomBy(0.5),
    "0": () => scene.view.show(0, Infinity),
    f: () => scene.goToFailure(),
    t: () => scene.useRealTime(!scene.realTime),
    d: switchTheme,
  };
}

function connectKeysAndButtons(scene: Scene): void {
  const actions = actionsOf(scene);
  addEventListener("keydown", (press) => {
    if (press.target instanceof HTMLInputElement) {
      if (press.key === "Escape") page.lanes.focus();
    } else if (press.key in actions && !press.ctrlKey && !press.metaKey && !press.altKey) {
      press.preventDefault();
      actions[press.key](press.shiftKey);
    }
  });
  // Each button's title is the key that does the same.
  for (const button of [
    page.failure,
    page.zoomIn,
    page.zoomOut,
    page.fit,
    page.realTime,
    page.theme,
  ]) {
    button.onclick = () => actions[button.title](false);
  }
}

function connectFields(scene: Scene): void {
  page.search.oninput = () => scene.search(page.search.value);
  page.search.onkeydown = (press) => {
    if (press.key === "Enter") scene.select(alongMatches(scene, press.shiftKey ? -1 : 1));
  };
  page.key.oninput = () => {
    const { keyNames } = scene.timeline;
    const typed = page.key.value;
    const key = keyNames.findIndex((name) => name === typed || name === `"${typed}"`);
    page.key.ariaInvalid = String(typed !== "" && key < 0);
    if (typed === "" || key >= 0) scene.filter(typed === "" ? undefined : key);
  };
}

function connectPointer(scene: Scene): void {
  page.lanes.onpointermove = (move) => {
    scene.hovered = move.buttons ? undefined : scene.barAt(move.offsetX, move.offsetY);
    const { style } = page.tooltip;
    const [onLeft, onTop] = [move.clientX < innerWidth / 2, move.clientY < innerHeight / 2];
    style.left = onLeft ? `${move.clientX + 14}px` : "";
    style.right = onLeft ? "" : `${innerWidth - move.clientX + 14}px`;
    style.top = onTop ? `${move.clientY + 18}px` : "";
    style.bottom = onTop ? "" : `${innerHeight - move.clientY + 18}px`;
  };
  page.lanes.onpointerout = () => (scene.hovered = undefined);
  page.lanes.onclick = (click) => (scene.selected = scene.barAt(click.offsetX, click.offsetY));
  page.minimap.onpointerdown = page.minimap.onpointermove = (pointer) => {
    if (!pointer.buttons) return;
    page.minimap.setPointerCapture(pointer.pointerId);
    scene.view.centreOn(pointer.offsetX / page.minimap.clientWidth);
  };
}

export function connectControls(scene: Scene, redraw: () => void): void {
  connectKeysAndButtons(scene);
  connectFields(scene);
  connectPointer(scene);
  for (const kind of ["keydown", "click", "input", "pointermove", "pointerout"]) {
    addEventListener(kind, redraw);
  }
  new ResizeObserver(() => scene.view.arrange()).observe(page.scroller);
}
