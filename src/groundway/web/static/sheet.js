import * as L from "../leaflet/leaflet-src.esm.js";
import { actions, button, byId, el } from "./dom.js";
import { lookOf, pointOf, shapeOf } from "./map.js";

const WITH_HALO = ["inferred", "route", "walk", "matched"];
const REACH_PX = matchMedia("(pointer: coarse)").matches ? 16 : 8;

/** What one view draws on the map. `onPick(point)` is called for a click on bare ground. */
export class Sheet {
  /** `pickWords` name the button that picks a dot's position. `roles` add to the legend. */
  constructor(map, { onPick, pickWords, panel, roles = {} } = {}) {
    Object.assign(this, { map, onPick, pickWords, panel, roles, features: [], dots: [], stale: false });
    [this.drawn, this.pins] = [L.featureGroup(), L.featureGroup()];
    this.group = L.featureGroup([this.drawn, this.pins]);
    this.toLatLng = ([lon, lat]) => map.latLng(lat, lon);
  }

  /** `classOf(properties)` may add a class, and `onClick(properties)` is called for a click on a line. */
  draw(features, { classOf = () => "", onClick } = {}) {
    const order = Object.keys({ ...this.map.roles, ...this.roles });
    this.features = features;
    this.drawn.clearLayers();
    const height = ({ geometry, properties }) => order.indexOf(properties.role) + (geometry.type === "Point" ? order.length : 0);
    for (const feature of features.toSorted((a, b) => height(a) - height(b))) {
      const shape = shapeOf(feature.geometry);
      const className = `${lookOf(feature.properties)} ${shape} ${classOf(feature.properties)}`;
      if (shape === "point" || WITH_HALO.includes(feature.properties.role)) this.add(feature, `${className} halo`, false);
      const layer = this.add(feature, className, Boolean(onClick) && shape === "line");
      if (onClick) layer.on("click", () => onClick(feature.properties));
    }
    const named = features.filter(({ geometry, properties }) => geometry.type === "Point" && properties.label);
    this.dots = named.map(({ geometry, properties }) => ({ latlng: this.toLatLng(geometry.coordinates), label: properties.label }));
    if (this.map.sheet === this) this.map.drawLegend();
  }

  add(feature, className, interactive) {
    const style = { className: className.trim(), interactive, fillOpacity: 1 };
    const pointToLayer = (_, latlng) => L.circleMarker(latlng, { ...style, radius: 0.1 });
    return L.geoJSON(feature, { style, pointToLayer, coordsToLatLng: this.toLatLng }).addTo(this.drawn);
  }

  /** The named dot under a finger or the pointer. Dots are too small to be hit exactly. */
  dotAt(latlng) {
    const pixel = (position) => this.map.leaflet.latLngToLayerPoint(position);
    const near = this.dots.map((dot) => [pixel(dot.latlng).distanceTo(pixel(latlng)), dot]).filter(([px]) => px <= REACH_PX);
    return near.sort((a, b) => a[0] - b[0])[0]?.[1];
  }

  nameDotAt(latlng) {
    const dot = this.dotAt(latlng);
    const pick = this.pickWords && actions(button(this.pickWords, () => this.map.pick(dot.latlng)));
    if (dot) this.map.say(dot.latlng, el("strong", {}, dot.label), pick);
    return Boolean(dot);
  }

  /** Each pin has `text` and `point`. One with `onDrag(point)` can be dragged. */
  pin(pins) {
    this.pins.clearLayers();
    for (const { text, point, onDrag } of pins) {
      const icon = L.divIcon({ className: "pin", html: el("span", {}, text), iconSize: [26, 26] });
      const options = { icon, keyboard: false, interactive: Boolean(onDrag), draggable: Boolean(onDrag) };
      const marker = L.marker(this.map.latLng(point.lat, point.lon), options).addTo(this.pins);
      marker.on("dragend", () => onDrag(pointOf(marker.getLatLng())));
    }
  }

  /** Figures and lines that no longer answer the controls are dimmed. */
  setStale(stale) {
    this.stale = stale;
    this.panel.classList.toggle("stale", stale);
    if (this.map.sheet === this) byId("map").classList.toggle("stale", stale);
  }

  boundsOf(features) {
    return L.geoJSON(features, { coordsToLatLng: this.toLatLng }).getBounds();
  }

  fit(features = this.features) {
    if (this.map.sheet === this) this.map.fit(this.boundsOf(features));
  }
}
