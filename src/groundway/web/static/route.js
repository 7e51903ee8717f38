import { call, downloads, findPlaces, jobsIn } from "./api.js";
import { addOptions, byId, distance, el, figures, fill, folded, note, number, percent, spaced, table, words } from "./dom.js";
import { Sheet } from "./map.js";

const STANCES = { seek: "Seek", avoid: "Avoid", exclude: "Never", via: "By way of", not_via: "Not by" };
const UNWANTED = ["avoid", "exclude", "not_via"];

export function routeView(map, config) {
  const run = jobsIn(byId("route-status"));
  const [from, to] = [byId("route-start"), byId("route-end")];
  const sheet = new Sheet(map, pick);
  addOptions(byId("route-activity"), config.activities.filter((activity) => activity !== "flying"));

  function pick(point) {
    const text = `${point.lat.toFixed(5)},${point.lon.toFixed(5)}`;
    if (from.value && !to.value) {
      to.value = text;
      return plan();
    }
    [from.value, to.value] = [text, ""];
    run("", () => {
      clear();
      sheet.pin([["A", point]]);
      fill(byId("route-result"), note("Now click the end."));
    });
  }

  function clear() {
    sheet.draw([]);
    fill(byId("route-result"));
  }

  function plan() {
    if (!from.value || !to.value) return;
    run("Planning the route…", async (signal) => {
      clear();
      const found = await Promise.all([from, to].map((input) => findPlaces(input.value, signal)));
      const [start, end] = found.map(([{ lat, lon }]) => ({ lat, lon }));
      sheet.pin([["A", start], ["B", end]]);
      const wish = { prefer: byId("wish").value.trim() || null, max_detour: Number(byId("detour").value) || null };
      const body = { start, end, ...wish, activity: byId("route-activity").value, model: byId("route-model").value || null };
      const result = await call("route", { body, signal });
      fill(byId("route-result"), report(result));
      sheet.draw(result.features.filter(({ properties }) => !["origin", "alternative"].includes(properties.role)));
      sheet.fit();
      byId("route-result").firstChild.scrollIntoView({ block: "nearest" });
    });
  }

  byId("route-form").onsubmit = (event) => {
    event.preventDefault();
    plan();
  };
  for (const id of ["route-activity", "detour", "route-model"]) byId(id).onchange = plan;
  return sheet;
}

function report({ id, route: { properties: route } }) {
  const amount = (value, unit) => (unit === "m" ? distance(value) : number(value));
  const gains = route.gains.map((gain) => [words(gain.label), amount(gain.route, gain.unit), amount(gain.shortest, gain.unit)]);
  const steps = route.directions.map((step) => [step.instruction, distance(step.length_m)]);
  return [
    figures([
      ["This route", distance(route.length_m)],
      ["Shortest", distance(route.shortest_length_m)],
      ["Detour", percent(route.extra_m / route.shortest_length_m || 0)],
    ]),
    understood(route),
    route.explanation && note(el("strong", {}, "The model's reason: "), route.explanation),
    gains.length > 0 && table(["", "This route", "Shortest"], gains),
    route.notes.map((text) => note(text)),
    folded(`Directions (${steps.length})`, table(null, steps)),
    downloads(`route/${id}`, { gpx: "GPX", geojson: "GeoJSON", html: "Map page" }),
  ];
}

function understood({ preference }) {
  const chips = Object.entries(STANCES).flatMap(([stance, verb]) => {
    const className = UNWANTED.includes(stance) ? "avoid" : "seek";
    return preference[stance].map((name) => el("li", { className }, `${verb} ${stance.endsWith("via") ? name : spaced(name)}`));
  });
  if (!chips.length) return null;
  const budget = el("li", {}, `At most ${percent(preference.max_detour - 1)} longer`);
  return [el("h3", {}, "Understood as"), el("ul", { className: "chips" }, chips, budget)];
}
