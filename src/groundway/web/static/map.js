import * as L from "../leaflet/leaflet-src.esm.js";
import { send } from "./api.js";
import { byId, el, fill } from "./dom.js";

const OSM_CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
const SAMPLES = { point: "M14 7h0", line: "M3 7h22", area: "M3 2h22v10h-22z" };
const WITH_HALO = ["inferred", "route"];
const BACKDROP_GRID_PX = 256;
const BACKDROP_SIDE_PX = 5888;
const BACKDROP_RETRY_MS = 3000;

const shapeOf = ({ type }) => (type.includes("Point") ? "point" : type.includes("Line") ? "line" : "area");

/** The one map. Each view draws on a sheet of its own, and one sheet shows at a time. */
export class StreetMap {
  constructor(config) {
    const [south, west, north, east] = config.map.bounds;
    this.roles = config.roles;
    this.middle = { lat: (south + north) / 2, lon: (west + east) / 2 };
    this.leaflet = L.map("map", { zoomControl: false, zoomSnap: 0.25, minZoom: 3, maxZoom: 19 });
    this.leaflet.createPane("streets").style.zIndex = 150;
    this.leaflet.attributionControl.setPrefix(false).addAttribution(OSM_CREDIT);
    L.control.zoom({ position: "bottomright" }).addTo(this.leaflet);
    L.control.scale({ imperial: false }).addTo(this.leaflet);
    this.legend = this.addControl(el("ul", { className: "legend", ariaLabel: "Legend" }), "bottomleft");
    this.shadeOutside(config.map.bounds);
    if (config.tiles) this.offerTiles(config.tiles);
    this.leaflet.on("moveend", () => this.drawStreets(config.map.sha256));
    this.leaflet.on("click", ({ latlng }) => this.pick(latlng));
    byId("map").addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target === byId("map")) this.pick(this.leaflet.getCenter());
    });
    // A square in the middle, so that a long, thin map doesn't open as a sliver.
    const corner = L.latLng(south, west);
    const side_m = Math.min(corner.distanceTo([north, west]), corner.distanceTo([south, east]));
    this.fit(L.latLng(this.middle).toBounds(side_m));
  }

  pick(latlng) {
    const { lat, lng } = latlng.wrap();
    this.sheet?.onPick?.({ lat: Number(lat.toFixed(6)), lon: Number(lng.toFixed(6)) });
  }

  show(sheet) {
    this.sheet?.group.remove();
    this.sheet = sheet;
    sheet.group.addTo(this.leaflet);
    byId("map").classList.toggle("picking", Boolean(sheet.onPick));
    sheet.fit();
    this.drawLegend();
  }

  /** Brings `bounds` into the part of the window that no panel covers. */
  fit(bounds) {
    if (!bounds.isValid()) return;
    const chat = byId("chat");
    const left = innerWidth > 760 ? byId("panel").getBoundingClientRect().right : 0;
    const right = chat.offsetWidth && getComputedStyle(chat).position === "fixed" ? chat.offsetWidth + 14 : 0;
    const margin = left ? 36 : 20;
    const padding = { paddingTopLeft: [left + margin, left ? margin : 44], paddingBottomRight: [right + margin, margin + 14] };
    this.leaflet.fitBounds(bounds, { ...padding, maxZoom: 17.5, animate: false });
  }

  /** The copy of a position that is nearest the map's middle, which matters at the antimeridian. */
  latLng(lat, lon) {
    return L.latLng(lat, lon + 360 * Math.round((this.middle.lon - lon) / 360));
  }

  drawLegend() {
    const shapes = new Map(this.sheet.features.map(({ properties, geometry }) => [properties.role, shapeOf(geometry)]));
    const shown = Object.entries(this.roles).filter(([role]) => shapes.has(role));
    fill(this.legend, shown.map(([role, words]) => el("li", {}, sample(role, shapes.get(role)), words)));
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

export class Sheet {
  constructor(map, onPick) {
    Object.assign(this, { map, onPick, features: [], drawn: L.featureGroup(), pins: L.featureGroup() });
    this.group = L.featureGroup([this.drawn, this.pins]);
  }

  /** `classOf(properties)` may add a class, and `onClick(properties)` is called for a click on a feature. */
  draw(features, { classOf = () => "", onClick } = {}) {
    const order = Object.keys(this.map.roles);
    this.features = features;
    this.drawn.clearLayers();
    for (const feature of features.toSorted((a, b) => order.indexOf(a.properties.role) - order.indexOf(b.properties.role))) {
      const { role, label } = feature.properties;
      const shape = shapeOf(feature.geometry);
      const className = `role-${role} ${shape} ${classOf(feature.properties)}`;
      if (shape === "point" || WITH_HALO.includes(role)) this.add(feature, `${className} halo`, false);
      const layer = this.add(feature, className, Boolean(label) && shape !== "area");
      if (label) layer.bindTooltip(() => el("span", {}, label), { sticky: true });
      if (onClick) layer.on("click", () => onClick(feature.properties));
    }
    if (this.map.sheet === this) this.map.drawLegend();
  }

  add(feature, className, interactive) {
    const style = { className: className.trim(), interactive, fillOpacity: 1 };
    const pointToLayer = (_, latlng) => L.circleMarker(latlng, { ...style, radius: 0.1 });
    const coordsToLatLng = ([lon, lat]) => this.map.latLng(lat, lon);
    return L.geoJSON(feature, { style, pointToLayer, coordsToLatLng }).addTo(this.drawn);
  }

  /** `pins` are [text, {lat, lon}]. */
  pin(pins) {
    this.pins.clearLayers();
    for (const [text, { lat, lon }] of pins) {
      const icon = L.divIcon({ className: "pin", html: el("span", {}, text), iconSize: [26, 26] });
      L.marker(this.map.latLng(lat, lon), { icon, interactive: false, keyboard: false }).addTo(this.pins);
    }
  }

  fit(features = this.features) {
    const coordsToLatLng = ([lon, lat]) => this.map.latLng(lat, lon);
    if (this.map.sheet === this) this.map.fit(L.geoJSON(features, { coordsToLatLng }).getBounds());
  }
}

function sample(role, shape) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("width", 28);
  svg.setAttribute("height", 14);
  path.setAttribute("class", `role-${role} ${shape}`);
  path.setAttribute("d", SAMPLES[shape]);
  svg.append(path);
  return svg;
}
