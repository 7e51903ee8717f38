import { parsePoint, pointText, recall, remember, same } from "../address.js";
import { call } from "../api.js";
import { addOptions, button, byId, fill, note } from "../dom.js";
import { jobsIn } from "../jobs.js";
import { Sheet } from "../sheet.js";
import { routeReport } from "./route-report.js";

// `km` makes it a round trip. `chips` is a preference that was edited by hand, and stands in for the wish.
const USUAL = { from: "", to: "", km: "", wish: "", activity: "", traveller: "", detour: "", chips: "" };
const USUAL_LOOP_KM = 3;

export function routeView(map, config) {
  const field = (name) => byId(`route-${name}`);
  const panel = field("result");
  const welcome = [...panel.children];
  const sheet = new Sheet(map, { panel, onPick: pick, pickWords: "Use this point" });
  const run = jobsIn(field("status"), offers);
  let shown = USUAL;
  let chips = "";
  let ends = {}; // where the pins stand

  function settings() {
    const values = Object.fromEntries(Object.keys(USUAL).map((name) => [name, field(name)?.value.trim()]));
    return { ...values, ...(field("loop").checked ? { to: "" } : { km: "" }), chips };
  }

  function setFields(values) {
    for (const name of Object.keys(USUAL)) if (field(name)) field(name).value = values[name];
    field("loop").checked = Boolean(values.km);
    chips = values.chips;
    showLoop();
  }

  function showLoop() {
    field("to-label").hidden = field("loop").checked;
    field("km-label").hidden = !field("loop").checked;
    field("km").value ||= USUAL_LOOP_KM;
  }

  /** A click fills an empty end. With a route on the map it asks first, so that a slip destroys nothing. */
  function pick(point) {
    const names = field("loop").checked ? ["from"] : ["from", "to"];
    const empty = names.find((name) => !field(name).value.trim());
    if (empty) return move(empty, point);
    const choices = names.map((name) => button(name === "from" ? "Start here" : "End here", () => move(name, point)));
    map.offer(point, choices);
  }

  function move(name, point) {
    map.leaflet.closePopup();
    field(name).value = pointText(point);
    pinEnds({ ...ends, [name]: point });
    plan({ fit: shown === USUAL });
  }

  function pinEnds(points) {
    ends = points;
    const names = ["from", "to"].filter((name) => ends[name] && field(name).value && !field(name).parentElement.hidden);
    sheet.pin(names.map((name) => ({ text: name === "from" ? "A" : "B", point: ends[name], onDrag: (to) => move(name, to) })));
  }

  function plan({ fit = true, replace = false, submitted = replace } = {}) {
    const wanted = settings();
    // With no end, a submitted wish may still hold a length, as in "a 5 km run".
    const isWhole = wanted.from && (wanted.to || wanted.km || (submitted && wanted.wish));
    sheet.setStale(shown !== USUAL);
    run(isWhole && "Planning the route…", async (signal) => {
      if (!isWhole) return note(wanted.from ? "Now click the end, or type it." : "Click the start, or type it.");
      const result = await call("route", { body: requestFor(wanted, field("model").value), signal });
      shown = wanted;
      remember(wanted, { replace });
      show(result, fit);
    });
  }

  function show(result, fit) {
    const route = result.route.properties;
    fill(panel, routeReport(result, (preference) => edit(preference, route)));
    sheet.setStale(false);
    sheet.draw(result.features.filter(({ properties }) => !["origin", "alternative"].includes(properties.role)));
    pinEnds({ from: route.start, to: route.end });
    if (fit) sheet.fit();
    panel.querySelector(".figures").scrollIntoView({ block: "nearest" });
  }

  /** The wish's activity and length are no part of a preference, so they move into their fields. */
  function edit(preference, { activity, asked_length_m: length }) {
    setFields({ ...settings(), activity, km: length ? String(length / 1000) : "", chips: JSON.stringify(preference) });
    plan({ fit: false });
  }

  function offers({ message, suggestions = [], code }) {
    const name = message.includes(field("from").value.trim()) ? "from" : "to";
    const use = (place) => () => {
      field(name).value = place.name;
      plan();
    };
    const distinct = [...new Map(suggestions.map((place) => [place.name, place])).values()];
    return [distinct.slice(0, 4).map((place) => button(place.name, use(place))), code === "outside_map" && button("Show the whole map", () => map.goHome())];
  }

  function restore() {
    const wanted = recall(USUAL);
    if (same(wanted, shown)) return;
    setFields(wanted);
    if (wanted.from) return plan({ replace: true });
    run("", () => {
      shown = USUAL;
      fill(panel, welcome);
      sheet.setStale(false);
      sheet.draw([]);
      pinEnds({});
    });
  }

  field("form").onsubmit = (event) => {
    event.preventDefault();
    plan({ submitted: true });
  };
  field("wish").oninput = () => (chips = "");
  field("loop").onchange = () => {
    showLoop();
    pinEnds(ends);
    plan();
  };
  for (const name of ["activity", "traveller", "detour", "model"]) field(name).onchange = () => plan();
  addOptions(field("activity"), config.route_activities);
  field("km").max = config.limits.route_m / 1000;
  showLoop();
  return { sheet, restore };
}

function requestFor({ from, to, km, wish, activity, traveller, detour, chips }, model) {
  const end = (text) => (text ? (parsePoint(text) ?? text) : null);
  const wanted = chips ? { preference: JSON.parse(chips) } : { prefer: wish || null };
  const limits = { max_detour: Number(detour) || null, length_m: km * 1000 || null };
  return { start: end(from), end: end(to), ...wanted, ...limits, activity: activity || null, walker: traveller || null, model: model || null };
}
