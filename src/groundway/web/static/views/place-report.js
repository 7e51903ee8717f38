import { worded } from "../api.js";
import { button, distance, el, figures, folded, note, number, percent, quiet, table, words } from "../dom.js";
import { downloads } from "../jobs.js";

const KINDS_SHOWN = 8;
const MEANINGS = [
  ["Catchment", "The land along the streets that can be reached within the walk."],
  ["Block depth", "How far back from those streets the catchment reaches, to take in the buildings on them."],
  ["Of the circle", "The catchment as a share of a circle with the walk as its radius."],
  ["Destinations", "Places within the walk that people go to, such as shops, cafés and schools. Benches, bins and the like are left out."],
  ["Small grey dots", "Street furniture and parking. Click any dot for its name."],
];

/** `onKind(kind or null)` picks a kind out on the map, and `onPlace(place)` shows the walk to one. */
export function placeReport({ id, title, brief, nearest, features }, name, { onKind, onPlace }) {
  const { indicators, point, population, retrieval_method: method } = brief;
  const circle_m2 = Math.PI * method.network_distance_m ** 2;
  const from = brief.start?.street && `From ${brief.start.street}`;
  const destinations = features.map(({ properties }) => properties).filter(({ group }) => group && group !== "furniture");
  return [
    el("h2", { className: "title" }, name || title),
    quiet([from, `${point.lat.toFixed(5)}, ${point.lon.toFixed(5)}`].filter(Boolean).join(" · ")),
    figures([
      ["Catchment", `${(indicators.catchment_area_m2 / 1e4).toFixed(1)} ha`],
      ["Of the circle", percent(indicators.catchment_area_m2 / circle_m2)],
      ["Residents", number(population.residents)],
      ["Destinations", number(destinations.length)],
      ["Buildings", number(indicators.building_count)],
      ["Built over", percent(indicators.building_coverage_ratio)],
    ]),
    folded("What these mean", MEANINGS.map(([term, meaning]) => quiet(el("strong", {}, `${term}. `), meaning))),
    brief.warnings.length > 0 && folded(`Before you rely on this (${brief.warnings.length})`, brief.warnings.map((text) => note(worded(text)))),
    el("h3", {}, "Nearest on foot"),
    nearestTable(nearest, brief.nearest.limit_m, onPlace),
    el("h3", {}, "Within the walk"),
    kinds(destinations, onKind),
    folded("More figures", moreFigures(brief)),
    downloads(`brief/${id}`, { html: "Map page", json: "JSON", geojson: "GeoJSON", csv: "CSV" }),
  ];
}

function kinds(places, onKind) {
  const counts = new Map();
  for (const { kind } of places) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const sorted = [...counts].sort((a, b) => b[1] - a[1]);
  if (!sorted.length) return quiet("No destination is mapped within the walk.");
  const bars = sorted.map(([kind, count]) => {
    const onclick = ({ currentTarget }) => {
      const pressed = currentTarget.ariaPressed !== "true";
      for (const bar of bars) bar.ariaPressed = String(pressed && bar === currentTarget);
      onKind(pressed ? kind : null);
    };
    const length = el("i", { style: `width: ${(100 * count) / sorted[0][1]}%` });
    const parts = [el("span", {}, words(kind)), length, el("span", { className: "figure" }, number(count))];
    return button(parts, onclick, { className: "bar", ariaPressed: "false", title: "Show these on the map" });
  });
  const rest = bars.slice(KINDS_SHOWN);
  return [bars.slice(0, KINDS_SHOWN), rest.length > 0 && folded(`${rest.length} more kinds`, rest)];
}

function nearestTable(nearest, limit_m, onPlace) {
  const sorted = Object.entries(nearest).sort((a, b) => (a[1]?.walk_m ?? Infinity) - (b[1]?.walk_m ?? Infinity));
  return table(null, sorted.map(([need, place]) => {
    if (!place) return [words(need), el("span", { title: "None is mapped within this walk" }, `over ${distance(limit_m)}`)];
    const link = button(words(need), () => onPlace({ ...place, kind: need }), { className: "link", title: "Show the walk" });
    return [[link, " ", el("span", { className: "quiet" }, place.name)], distance(place.walk_m)];
  }));
}

function moreFigures({ indicators, population, ...brief }) {
  const rows = [
    ["Street length", distance(brief.road_length_m)],
    ["Residents per km²", number(indicators.population_density_per_km2)],
    ["Residents per building", indicators.people_per_building ?? "unknown"],
    ["Average footprint, m²", number(indicators.avg_building_footprint_m2)],
    ["Points of interest in the catchment", number(brief.poi_total)],
    ["Points of interest per 1,000 residents", indicators.poi_per_1000_residents ?? "unknown"],
  ];
  return [table(null, rows), population.residents === null && quiet("This server has no population data for this place.")];
}
