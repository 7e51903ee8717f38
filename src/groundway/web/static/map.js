import * as L from "../leaflet/leaflet-src.esm.js";
import { send } from "./api.js";
import { actions, button, byId, el, fill, svg } from "./dom.js";

const OSM_CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
const SAMPLES = { point: "M14 7h0", line: "M3 7h22", area: "M3 2h22v10h-22z" };
const DOUBLE_CLICK_MS = 280;
const BACKDROP_GRID_PX = 256;
const BACKDROP_SIDE_PX = 5888;
const BACKDROP_RETRY_MS = 3000;

export const shapeOf = ({ type }) => (type.includes("Point") ? "point" : type.includes("Line") ? "line" : "area");

/** The classes in map.css that colour a feature. */
export const lookOf = ({ role, group }) => `role-${role}${group ? ` grouped group-${group}` : ""}`;

export function pointOf(latlng) {
  const { lat, lng } = latlng.wrap();
  return { lat, lon: lng };
}

/** How much of the map's left side lies under the panel. On a phone the panel is below it. */
const coveredPx = () => (innerWidth > 760 ? byId("panel").getBoundingClientRect().right : 0);

/** The one map. Each view draws on a sheet of its own, and one sheet shows at a time. */
export class StreetMap {
  constructor(config) {
    const [south, west, north, east] = config.map.bounds;
    [this.roles, this.groups] = [config.roles, config.groups];
    this.middle = { lat: (south + north) / 2, lon: (west + east) / 2 };
    this.leaflet = L.map("map", { zoomControl: false, zoomSnap: 0.25, minZoom: 3, maxZoom: 19 });
    this.leaflet.createPane("streets").style.zIndex = 150;
    this.leaflet.attributionControl.setPrefix(false).addAttribution(OSM_CREDIT);
    L.control.zoom({ position: "bottomright" }).addTo(this.leaflet);
    L.control.scale({ imperial: false }).addTo(this.leaflet);
    this.addControl(button("⌂", () => this.goHome(), { className: "home", ariaLabel: "Show the whole map" }), "bottomright");
    this.legend = this.addControl(el("ul", { className: "legend", ariaLabel: "Legend" }), "bottomleft");
    this.shadeOutside(config.map.bounds);
    if (config.tiles) this.offerTiles(config.tiles);
    this.leaflet.on("moveend", () => this.drawStreets(config.map.sha256));
    this.listen();
    // A square in the middle, so that a long, thin map doesn't open as a sliver.
    const corner = L.latLng(south, west);
    const side_m = Math.min(corner.distanceTo([north, west]), corner.distanceTo([south, east]));
    this.home = L.latLng(this.middle).toBounds(side_m);
    this.bounds = L.latLngBounds([south, west], [north, east]);
    this.goHome();
  }

  listen() {
    let waiting;
    let closesLabel = false;
    this.leaflet.on("preclick", () => (closesLabel = Boolean(this.label?.isOpen())));
    this.leaflet.on("click", ({ latlng }) => {
      clearTimeout(waiting);
      if (this.sheet?.nameDotAt(latlng) || closesLabel) return;
      // The first half of a double-click is a click, and must not pick a point.
      waiting = setTimeout(() => this.pick(latlng), DOUBLE_CLICK_MS);
    });
    this.leaflet.on("dblclick", () => clearTimeout(waiting));
    this.leaflet.on("mousemove", ({ latlng }) => this.hover(this.sheet?.dotAt(latlng)));
    byId("map").addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target === byId("map")) this.pick(this.leaflet.getCenter());
    });
  }

  goHome() {
    this.fit(this.home);
  }

  hover(dot) {
    this.tooltip?.close();
    byId("map").classList.toggle("pointing", Boolean(dot));
    if (dot && !this.label?.isOpen()) this.tooltip = L.tooltip(dot.latlng, { content: el("span", {}, dot.label) }).openOn(this.leaflet);
  }

  offer({ lat, lon }, buttons) {
    this.say(this.latLng(lat, lon), actions(buttons));
  }

  say(latlng, ...content) {
    this.tooltip?.close();
    this.label = L.popup(latlng, { content: el("div", {}, content), autoPanPaddingTopLeft: [coveredPx() + 8, 36] }).openOn(this.leaflet);
  }

  pick(latlng) {
    this.leaflet.closePopup();
    this.sheet?.onPick?.(pointOf(latlng));
  }

  show(sheet) {
    this.leaflet.closePopup();
    this.sheet?.group.remove();
    this.sheet = sheet;
    sheet.group.addTo(this.leaflet);
    byId("map").classList.toggle("picking", Boolean(sheet.onPick));
    sheet.fit();
    sheet.setStale(sheet.stale);
    this.drawLegend();
  }

  /** Brings `bounds` into the part of the window that no panel covers. */
  fit(bounds) {
    if (!bounds.isValid()) return;
    const chat = byId("chat");
    const left = coveredPx();
    const right = chat.offsetWidth && getComputedStyle(chat).position === "fixed" ? chat.offsetWidth + 14 : 0;
    const margin = left ? 36 : 20;
    const padding = { paddingTopLeft: [left + margin, left ? margin : 44], paddingBottomRight: [right + margin, left ? 96 : margin + 14] };
    this.leaflet.fitBounds(bounds, { ...padding, maxZoom: 17.5, animate: false });
  }

  /** The copy of a position that is nearest the map's middle, which matters at the antimeridian. */
  latLng(lat, lon) {
    return L.latLng(lat, lon + 360 * Math.round((this.middle.lon - lon) / 360));
  }

  drawLegend() {
    const looks = new Map(this.sheet.features.map(({ properties, geometry }) => [lookOf(properties), shapeOf(geometry)]));
    const roles = Object.entries({ ...this.roles, ...this.sheet.roles }).map(([role, words]) => [lookOf({ role }), words]);
    const groups = Object.entries(this.groups).map(([group, words]) => [lookOf({ role: "poi", group }), words]);
    const shown = [...roles, ...groups].filter(([look]) => looks.has(look));
    fill(this.legend, shown.map(([look, words]) => el("li", {}, sample(look, looks.get(look)), words)));
  }

  /** The server draws the window, widened to a grid so that small moves reuse the picture. */
  async drawStreets(mapHash) {
    const zoom = this.leaflet.getZoom();
    const { min, max } = this.leaflet.getPixelBounds();
    const corner = min.divideBy(BACKDROP_GRID_PX).floor().multiplyBy(BACKDROP_GRID_PX);
    const whole = max.divideBy(BACKDROP_GRID_PX).ceil().multiplyBy(BACKDROP_GRID_PX).subtract(corner);
    const [width, height] = [whole.x, whole.y].map((side) => Math.min(side, BACKDROP_SIDE_PX));
    const url = `basemap.svg?${new URLSearchParams({ zoom, left: corner.x, top: corner.y, width, height, map: mapHash })}`;
    if (url === this.streetsUrl) return;
    this.streetsUrl = url;
    this.streetsRequest?.abort();
    const { signal } = (this.streetsRequest = new AbortController());
    const bounds = [corner, corner.add([width, height])].map((point) => this.leaflet.unproject(point, zoom));
    byId("map").classList.add("drawing");
    try {
      this.layStreets(await (await send(url, { signal })).blob(), bounds);
    } catch {
      if (signal.aborted) return;
      this.streetsUrl = null;
      setTimeout(() => this.drawStreets(mapHash), BACKDROP_RETRY_MS);
    }
    byId("map").classList.remove("drawing");
  }

  layStreets(picture, bounds) {
    const before = this.streets;
    this.streets = L.imageOverlay(URL.createObjectURL(picture), bounds, { pane: "streets", className: "streets" });
    this.streets.addTo(this.leaflet).on("load", () => before && URL.revokeObjectURL(before.remove().getElement().src));
  }

  shadeOutside([south, west, north, east]) {
    const ring = (s, w, n, e) => [[s, w], [n, w], [n, e], [s, e]];
    const rings = [ring(-85, west - 360, 85, east + 360), ring(south, west, north, east)];
    L.polygon(rings, { className: "outside", interactive: false }).addTo(this.leaflet);
  }

  offerTiles({ url, credit }) {
    const tiles = L.tileLayer(url, { maxZoom: 19, attribution: el("span", {}, credit).innerHTML });
    const onchange = ({ target }) => (target.checked ? tiles.addTo(this.leaflet) : tiles.remove());
    this.addControl(el("label", { className: "legend tiles" }, el("input", { type: "checkbox", onchange }), "Online tiles"), "bottomleft");
  }

  addControl(element, position) {
    L.DomEvent.disableClickPropagation(element);
    Object.assign(L.control({ position }), { onAdd: () => element }).addTo(this.leaflet);
    return element;
  }
}

function sample(look, shape) {
  return svg("svg", { width: 28, height: 14 }, svg("path", { class: `${look} ${shape}`, d: SAMPLES[shape] }));
}
