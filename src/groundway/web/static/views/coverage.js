import { parsePoint, pointText, recall, remember, same } from "../address.js";
import { call, pause, worded } from "../api.js";
import { actions, addOptions, button, byId, el, figures, fill, folded, note, number, percent, quiet, showValue, table, words } from "../dom.js";
import { SETTLE_MS, downloads, jobsIn } from "../jobs.js";
import { Sheet } from "../sheet.js";

// `added` lists the new facilities, as LAT,LON;LAT,LON.
const USUAL = { need: "pharmacy", minutes: "10", who: "walking", added: "" };

export function coverageView(map, config) {
  const controls = { need: byId("coverage-need"), minutes: byId("coverage-minutes"), who: byId("coverage-walker") };
  const panel = byId("coverage-result");
  const sheet = new Sheet(map, { panel, onPick: (point) => go([...added, pointText(point)]), pickWords: "Add one here" });
  const run = jobsIn(byId("coverage-status"), recover);
  let shown = null;
  let added = [];

  function go(points, { settle = false, replace = false } = {}) {
    added = points;
    sheet.setStale(true);
    run("Walking every street…", async (signal) => {
      if (settle) await pause(SETTLE_MS, signal);
      const [need, minutes, who] = Object.values(controls).map((control) => control.value);
      const body = { need, minutes: Number(minutes), walker: who, facilities: points.map(parsePoint) };
      const result = await call("coverage", { body, signal });
      shown = { need, minutes, who, added: points.join(";") };
      remember(shown, { replace });
      show(result, points);
    });
  }

  function show(result, points) {
    const isFirst = !sheet.features.length;
    fill(panel, report(result, shown.need, config.needs[shown.need], points.length > 0 && (() => go([]))));
    sheet.roles = Object.fromEntries(result.features.map(({ properties }) => [properties.role, properties.legend ?? words(config.needs[shown.need])]));
    sheet.setStale(false);
    sheet.draw(result.features);
    pin(points);
    if (isFirst) sheet.fit();
  }

  function pin(points) {
    const moved = (index) => (point) => go(points.with(index, pointText(point)));
    sheet.pin(points.map((text, index) => ({ text: "+", point: parsePoint(text), onDrag: moved(index) })));
  }

  /** After a failure, the controls go back to what is on the screen. */
  function recover() {
    set(shown ?? USUAL);
    pin(added);
    sheet.setStale(false);
    return !shown && button("Try again", () => go([]));
  }

  function set(settings) {
    for (const [name, control] of Object.entries(controls)) control.value = settings[name];
    showValue(controls.minutes, "min");
    added = settings.added.split(";").filter(Boolean);
  }

  function restore() {
    const settings = recall(USUAL);
    if (same(settings, shown)) return;
    set(settings);
    go(added, { replace: true });
  }

  addOptions(controls.need, Object.keys(config.needs), (need) => words(config.needs[need]));
  controls.minutes.max = config.limits.coverage_minutes;
  for (const control of Object.values(controls)) {
    control.oninput = () => {
      showValue(controls.minutes, "min");
      go(control === controls.need ? [] : added, { settle: true });
    };
  }
  return { sheet, restore };
}

function report({ id, coverage }, need, plural, onClear) {
  const found = coverage.needs[need];
  const isPeople = coverage.residents !== null;
  const amount = (value) => (isPeople ? number(value) : `${value < 100_000 ? (value / 1000).toFixed(1) : number(value / 1000)} km`);
  const total = found.within + found.beyond + found.unknown;
  const who = isPeople ? "residents" : "streets";
  const districts = found.districts.map(({ name, within, beyond }) => [name, amount(within), amount(beyond)]);
  const streets = found.worst_streets.map(({ name, district, beyond, minutes }) => [[name, " ", el("span", { className: "quiet" }, district)], amount(beyond), minutes === null ? "no walk" : `${number(minutes)} min`]);
  return [
    el("h2", { className: "title" }, `${percent(found.within / total || 0)} of ${who} are within ${coverage.minutes} minutes`),
    quiet(`${words(plural)} on the map: ${number(found.providers)}. Unknown is off the network, or too near the map's edge to tell.`),
    figures([["Within", amount(found.within)], ["Beyond", amount(found.beyond)], ["Unknown", amount(found.unknown)]]),
    onClear
      ? note(el("strong", {}, `${amount(found.gained)} ${isPeople ? "more residents" : "more street"}`), " would be within the walk. Drag a pin to try another site.", actions(button("Remove the new ones", onClear)))
      : note("Click the map to add one more, and see who gains."),
    coverage.notes.map((text) => quiet(worded(text))),
    streets.length > 0 && [el("h3", {}, "Worst-served streets"), table(["", "Beyond", "Walk"], streets)],
    districts.length > 0 && folded("By district", table(["", "Within", "Beyond"], districts)),
    downloads(`coverage/${id}`, { html: "Map page", csv: "CSV", geojson: "GeoJSON" }),
  ];
}
