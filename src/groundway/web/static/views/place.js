import { parsePoint, pointText, recall, remember, same } from "../address.js";
import { call, pause } from "../api.js";
import { actions, button, byId, fill, note, number, showValue, spaced } from "../dom.js";
import { SETTLE_MS, jobsIn } from "../jobs.js";
import { Sheet } from "../sheet.js";
import { chatPanel } from "./chat.js";
import { placeReport } from "./place-report.js";

const USUAL = { at: "", name: "", walk: "400", depth: "40", walker: "walking" };
const MATCHES_OFFERED = 4;
const ROLES = { walk: "The walk there", named: "Named in an answer" };

export function placeView(map, config) {
  const controls = { walk: byId("distance"), depth: byId("depth"), walker: byId("place-walker") };
  const panel = byId("place-result");
  const welcome = [...panel.children];
  const sheet = new Sheet(map, { panel, onPick: (point) => go({ point }), pickWords: "Start from here", roles: ROLES });
  const run = jobsIn(byId("place-status"), recover);
  const chat = chatPanel(config, pointAt);
  let shown = null; // the settings, the brief and what is picked out on it
  let target = null; // a point with perhaps a name, or the `text` of a search; the sliders apply to it
  let pointing;

  function go(wanted, { settle = false } = {}) {
    if (!(target = wanted)) return;
    sheet.setStale(true);
    run("Walking the streets…", async (signal) => {
      if (settle) await pause(SETTLE_MS, signal);
      const [first, ...others] = wanted.point ? [wanted] : await search(wanted.text, signal);
      const values = Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.value]));
      const settings = { at: pointText(first.point), name: first.name ?? "", ...values };
      const lengths = { distance_m: Number(values.walk), block_depth_m: Number(values.depth) };
      const body = { ...parsePoint(settings.at), ...lengths, walker: values.walker, features: true };
      show(settings, await call("brief", { body, signal }));
      remember(settings, { replace: wanted.restoring });
      return first.words && note(`Found ${first.words}.`, actions(offers(others, "Or ")));
    });
  }

  const offers = (matches, lead = "") => matches.slice(0, MATCHES_OFFERED).map((match) => button(lead + match.words, () => go(match)));

  function show(settings, result) {
    shown = { settings, result, extras: [] };
    target = placeOf(settings);
    pointing?.abort();
    fill(panel, placeReport(result, settings.name, { onKind: (kind) => draw({ kind }), onPlace: (place) => pointAt([place]) }));
    chat.about(result.brief, settings.at, `${settings.name || result.title}, within ${number(settings.walk)} m`);
    sheet.setStale(false);
    draw();
    sheet.fit();
  }

  function draw(changes) {
    const { result, extras, kind } = Object.assign(shown, changes);
    sheet.draw([...result.features, ...extras], { classOf: (properties) => emphasis(properties, kind) });
  }

  /** Lights places up, and draws the walk to the first. */
  async function pointAt(places) {
    pointing?.abort();
    const { signal } = (pointing = new AbortController());
    const dots = places.map(dotOf);
    draw({ extras: dots });
    if (!places.length) return;
    const { at, walker } = shown.settings;
    const body = { start: parsePoint(at), end: { lat: places[0].lat, lon: places[0].lon }, walker };
    // The dots say enough where there is no walk to draw.
    const planned = await call("route", { body, signal }).catch(() => null);
    if (signal.aborted) return;
    if (planned) draw({ extras: [{ ...planned.route, properties: { role: "walk" } }, ...dots] });
    sheet.fit();
  }

  /** After a failure, the controls and the target go back to what is on the screen. */
  function recover(error) {
    target = shown && placeOf(shown.settings);
    if (shown) setControls(shown.settings);
    sheet.setStale(false);
    return [offers(error.similar ?? []), error.code === "outside_map" && button("Show the whole map", () => map.goHome())];
  }

  function setControls(settings) {
    for (const [name, control] of Object.entries(controls)) control.value = settings[name];
    controls.walker.value ||= USUAL.walker;
    for (const slider of [controls.walk, controls.depth]) showValue(slider, "m");
  }

  function restore() {
    const settings = recall(USUAL);
    if (same(settings, shown?.settings ?? USUAL)) return;
    setControls(settings);
    byId("place-name").value = settings.name || settings.at;
    if (settings.at) return go({ text: settings.at, ...(settings.name && placeOf(settings)), restoring: true });
    run("", () => {
      shown = target = null;
      fill(panel, welcome);
      byId("chat").hidden = true;
      sheet.setStale(false);
      sheet.draw([]);
    });
  }

  byId("place-form").onsubmit = (event) => {
    event.preventDefault();
    go({ text: byId("place-name").value });
  };
  byId("place-centre").onclick = () => go({ point: map.middle });
  controls.walk.max = config.limits.brief_distance_m;
  controls.depth.max = config.limits.block_depth_m;
  for (const control of Object.values(controls)) {
    control.oninput = () => {
      if (control.type === "range") showValue(control, "m");
      go(target && { ...target, restoring: false }, { settle: true });
    };
  }
  setControls(USUAL);
  return { sheet, restore };
}

const placeOf = ({ at, name }) => ({ point: parsePoint(at), name });

/** What a name or "LAT,LON" may mean, the likeliest first. */
async function search(text, signal) {
  const point = parsePoint(text);
  if (point) return [{ point }];
  const found = await call(`places?${new URLSearchParams({ name: text })}`, { signal });
  const matches = found.map(({ name, kind, street, lat, lon }) => {
    const where = street && street !== name ? ` on ${street}` : "";
    return { name, point: { lat, lon }, words: `${name} (${spaced(kind)}${where})` };
  });
  if (found[0]?.exact) return matches;
  const remedy = matches.length ? "Did you mean:" : "Check the spelling, or click the map.";
  throw Object.assign(new Error(`This map has no place named “${text}”. ${remedy}`), { similar: matches });
}

function dotOf({ name, kind, lat, lon }) {
  const properties = { role: "named", label: name ? `${name} (${kind})` : kind };
  return { type: "Feature", geometry: { type: "Point", coordinates: [lon, lat] }, properties };
}

function emphasis({ role, kind }, picked) {
  if (role !== "poi" || !picked) return "";
  return kind === picked ? "picked" : "faded";
}
