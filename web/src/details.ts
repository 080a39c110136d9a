// What is known of one bar, as text nodes: nothing from a history is ever parsed as markup.
import { timeText } from "./data";
import type { Scene } from "./scene";

export function textElement(tag: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function factsOf({ timeline, orders }: Scene, bar: number): [string, string][] {
  const end =
    timeline.ends[bar] < Infinity ? timeText(timeline, timeline.ends[bar]) : "never returned";
  const facts: [string, string][] = [
    ["lane", timeline.laneNames[timeline.lanes[bar]]],
    ["key", timeline.keyNames[timeline.keys[bar]]],
    ["line", timeline.lines[bar] > 0 ? String(timeline.lines[bar]) : ""],
    ["time", `${timeText(timeline, timeline.starts[bar])} – ${end}`],
  ];
  const order = orders.orderOf(bar);
  const step = orders.stepOf(bar);
  if (order && step !== undefined) {
    facts.push(
      ["step", `${step + 1} of ${order.steps.length}`],
      ["state before", order.states[step]],
      ["state after", order.states[step + 1]],
    );
  }
  const rejecting = orders.rejecting(bar);
  if (rejecting) facts.push(["illegal in state", rejecting.states[rejecting.steps.length]]);
  facts.push(["details", timeline.details[bar]]);
  return facts.filter(([, value]) => value !== "");
}

export function describe(into: HTMLElement, scene: Scene, bar: number | undefined): void {
  if (into.dataset.bar === String(bar)) return;
  into.dataset.bar = String(bar);
  if (bar === undefined)
    return into.replaceChildren("Select an operation to keep its details here.");
  const list = document.createElement("dl");
  for (const [name, value] of factsOf(scene, bar)) {
    list.append(textElement("dt", name), textElement("dd", value));
  }
  into.replaceChildren(textElement("strong", scene.timeline.labels[bar]), list);
}
