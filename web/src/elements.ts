function byId<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export const page = {
  data: byId("data"),
  verdict: byId("verdict"),
  title: byId("title"),
  headline: byId("headline"),
  blamed: byId("blamed"),
  search: byId<HTMLInputElement>("search"),
  matches: byId("matches"),
  keyFilter: byId("key-filter"),
  key: byId<HTMLInputElement>("key"),
  keys: byId("keys"),
  failure: byId("failure"),
  zoomIn: byId("zoom-in"),
  zoomOut: byId("zoom-out"),
  fit: byId("fit"),
  realTime: byId("real-time"),
  theme: byId("theme"),
  minimap: byId<HTMLCanvasElement>("minimap"),
  scroller: byId("scroller"),
  lanes: byId<HTMLCanvasElement>("lanes"),
  selection: byId("selection"),
  tooltip: byId("tooltip"),
};
