import { call, downloads, findPlaces, jobsIn } from "./api.js";
import { chatPanel } from "./chat.js";
import { byId, distance, el, figures, fill, folded, note, number, percent, quiet, table, words } from "./dom.js";
import { Sheet } from "./map.js";

const CATEGORIES_SHOWN = 8;

export function placeView(map, config) {
  const run = jobsIn(byId("place-status"));
  const startChat = chatPanel(config);
  const sheet = new Sheet(map, choose);
  let place;

  async function load(signal) {
    const lengths = { distance_m: byId("distance").valueAsNumber, block_depth_m: byId("depth").valueAsNumber };
    const result = await call("brief", { body: { lat: place.lat, lon: place.lon, ...lengths, features: true }, signal });
    const highlight = (category) => sheet.draw(result.features, { classOf: (feature) => emphasis(feature, category) });
    fill(byId("place-result"), report(result, place.name, highlight));
    startChat(result.brief);
    highlight(null);
    sheet.fit();
  }

  function choose(chosen) {
    place = chosen;
    fill(byId("place-matches"));
    run("Walking the streets…", load);
  }

  byId("place-form").onsubmit = (event) => {
    event.preventDefault();
    fill(byId("place-matches"));
    run("Walking the streets…", async (signal) => {
      const [first, ...others] = await findPlaces(byId("place-name").value, signal);
      const offer = (match) => el("button", { type: "button", onclick: () => choose(match) }, `Or: ${match.name} (${words(match.kind)})`);
      fill(byId("place-matches"), others.slice(0, 3).map((match) => el("li", {}, offer(match))));
      place = first;
      await load(signal);
    });
  };
  byId("place-centre").onclick = () => map.pick(map.latLng(map.middle.lat, map.middle.lon));
  for (const [id, most] of [["distance", config.limits.brief_distance_m], ["depth", config.limits.block_depth_m]]) {
    const showValue = () => fill(document.querySelector(`output[for=${id}]`), `${number(byId(id).value)} m`);
    Object.assign(byId(id), { max: most, oninput: showValue, onchange: () => place && choose(place) });
    showValue();
  }
  return sheet;
}

function emphasis({ role, category, destination }, picked) {
  if (role !== "poi") return "";
  if (!picked) return destination ? "" : "minor";
  return category === picked ? "picked" : "faded";
}

function report({ id, title, brief }, name, highlight) {
  const { indicators, point, population, retrieval_method: method } = brief;
  const circle_m2 = Math.PI * method.network_distance_m ** 2;
  const near = brief.start?.street ? `From ${brief.start.street}` : "";
  return [
    el("h2", { className: "title" }, name ?? title),
    quiet([near, `${point.lat.toFixed(5)}, ${point.lon.toFixed(5)}`].filter(Boolean).join(" · ")),
    figures([
      ["Catchment", `${(indicators.catchment_area_m2 / 1e4).toFixed(1)} ha`],
      ["Of the circle", percent(indicators.catchment_area_m2 / circle_m2)],
      ["Residents", number(population.residents)],
      ["Destinations", number(brief.poi_destinations)],
      ["Buildings", number(indicators.building_count)],
      ["Built over", percent(indicators.building_coverage_ratio)],
    ]),
    brief.warnings.length > 0 && folded(`Before you rely on this (${brief.warnings.length})`, brief.warnings.map((text) => note(text))),
    el("h3", {}, `Points of interest (${number(brief.poi_total)})`),
    categories(brief.poi_by_category, highlight),
    el("h3", {}, "Nearest on foot"),
    nearest(brief.nearest),
    folded("More figures", moreFigures(brief)),
    downloads(`brief/${id}`, { html: "Map page", json: "JSON", geojson: "GeoJSON", csv: "CSV" }),
  ];
}

function categories(counts, highlight) {
  const sorted = Object.entries(counts).sort((a, b) => b[1] - a[1]);
  if (!sorted.length) return quiet("None is mapped in this catchment.");
  const bars = sorted.map(([category, count]) => {
    const onclick = ({ currentTarget }) => {
      const pressed = currentTarget.ariaPressed !== "true";
      for (const bar of bars) bar.ariaPressed = String(pressed && bar === currentTarget);
      highlight(pressed ? category : null);
    };
    const length = el("i", { style: `width: ${(100 * count) / sorted[0][1]}%` });
    const parts = [el("span", {}, category === "yes" ? "Kind not given" : words(category)), length, el("span", { className: "figure" }, number(count))];
    return el("button", { className: "bar", ariaPressed: "false", title: "Show these on the map", onclick }, parts);
  });
  const rest = bars.slice(CATEGORIES_SHOWN);
  return [bars.slice(0, CATEGORIES_SHOWN), rest.length > 0 && folded(`${rest.length} more kinds`, rest)];
}

function nearest({ walk_m: walks, limit_m: limit }) {
  const sorted = Object.entries(walks).sort((a, b) => (a[1] ?? limit + 1) - (b[1] ?? limit + 1));
  const shown = (metres) => (metres === null ? `none mapped within ${distance(limit)}` : distance(metres));
  return table(null, sorted.map(([need, metres]) => [words(need), shown(metres)]));
}

function moreFigures({ indicators, population, ...brief }) {
  const rows = [
    ["Street length", distance(brief.road_length_m)],
    ["Residents per km²", number(indicators.population_density_per_km2)],
    ["Residents per building", indicators.people_per_building ?? "unknown"],
    ["Average footprint, m²", number(indicators.avg_building_footprint_m2)],
    ["Points of interest reachable on foot", number(brief.poi_reachable)],
    ["Points of interest per 1,000 residents", indicators.poi_per_1000_residents ?? "unknown"],
  ];
  return [table(null, rows), quiet(population.reason ?? `Residents: ${population.source}`)];
}
