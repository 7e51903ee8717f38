import { worded } from "../api.js";
import { button, distance, duration, el, figures, folded, note, number, percent, quiet, spaced, svg, table, words } from "../dom.js";
import { downloads } from "../jobs.js";

const STANCES = { seek: "Seek", avoid: "Avoid", exclude: "Never", via: "By way of", not_via: "Not by" };
const OPPOSITES = { seek: "avoid", avoid: "seek", exclude: "seek", via: "not_via", not_via: "via" };
const UNWANTED = ["avoid", "exclude", "not_via"];
const LEAST_PROFILE_M = 50; // of height, so that a level route looks level
const FORMATS = { gpx: "GPX", fit: "FIT course", tcx: "TCX course", geojson: "GeoJSON", html: "Map page" };

/** `onEdit(preference)` is called when a chip is removed or turned round. */
export function routeReport({ id, route: { properties: route } }, onEdit) {
  const amount = (value, unit) => (unit === "m" ? distance(value) : number(value));
  const gains = route.gains.map((gain) => [words(gain.label), amount(gain.route, gain.unit), amount(gain.shortest, gain.unit)]);
  const steps = route.directions.map((step) => [step.instruction, distance(step.length_m)]);
  const isLoop = Boolean(route.asked_length_m);
  return [
    figures([
      [words(route.activity), distance(route.length_m)],
      ["Time", duration(route.duration_s)],
      isLoop ? ["Asked for", distance(route.asked_length_m)] : ["Over the shortest", percent(route.extra_m / route.shortest_length_m || 0)],
    ]),
    matched("From", route.start),
    !isLoop && matched("To", route.end),
    route.ascent_m !== null && profile(route),
    understood(route.preference, onEdit, isLoop),
    route.explanation && note(el("strong", {}, "The model's reason: "), route.explanation),
    gains.length > 0 && table(["", "This route", isLoop ? "A plain one" : "Shortest"], gains),
    route.notes.map((text) => note(worded(text))),
    folded(`Directions (${steps.length})`, table(null, steps)),
    downloads(`route/${id}`, FORMATS),
  ];
}

function matched(lead, { name, what, matches }) {
  const nearest = matches === 1 ? "" : `, the nearest${matches ? ` of ${matches}` : ""}`;
  return what !== "point" && quiet(`${lead} ${name ?? "an unnamed place"} (${what}${nearest})`);
}

function profile({ profile: points, length_m: length, ascent_m: up, descent_m: down }) {
  const known = points.filter(([, height]) => height !== null);
  const [low, high] = [Math.min, Math.max].map((extreme) => extreme(...known.map(([, height]) => height)));
  const corners = known.map(([along, height]) => `${(350 * along) / length},${64 - (48 * (height - low)) / Math.max(high - low, LEAST_PROFILE_M)}`);
  return [
    el("h3", {}, `${number(up)} m up, ${number(down)} m down`),
    svg("svg", { class: "profile", viewBox: "0 0 350 72", role: "img", "aria-label": "Height along the route" },
      svg("path", { d: `M-2,74L${corners.join(" ")}L352,74` }),
      svg("text", { x: 0, y: 9 }, `${number(low)} to ${number(high)} m above sea level`)),
  ];
}

function understood(preference, onEdit, isLoop) {
  const chips = Object.entries(STANCES).flatMap(([stance, verb]) => preference[stance].map((name) => {
    const label = `${verb} ${stance.endsWith("via") ? name : spaced(name.replace(/.*=/, ""))}`;
    const without = { ...preference, [stance]: preference[stance].filter((other) => other !== name) };
    const turned = { ...without, [OPPOSITES[stance]]: [...without[OPPOSITES[stance]], name] };
    return el("li", { className: UNWANTED.includes(stance) ? "avoid" : "seek" }, label,
      button("⇄", () => onEdit(turned), { ariaLabel: `The opposite of ${label}`, title: "I meant the opposite" }),
      button("×", () => onEdit(without), { ariaLabel: `Remove ${label}`, title: "Remove" }));
  }));
  const budget = !isLoop && el("li", {}, `At most ${percent(preference.max_detour - 1)} longer`);
  return chips.length > 0 && [el("h3", {}, "Understood as"), el("ul", { className: "chips" }, chips, budget)];
}
