import { worded } from "../api.js";
import { button, distance, duration, el, figures, folded, note, number, percent, quiet, table, words } from "../dom.js";
import { downloads } from "../jobs.js";

const STREETS_SHOWN = 3;
const ON_FOOT = ["walking", "running", "hiking"];

export const waysOf = (gap) => [...(gap.candidate === null ? [] : [gap]), ...gap.alternatives].sort((a, b) => a.candidate - b.candidate);

export function fillReport(result, gaps, hints, confidence, handlers) {
  const { id, tracks, same_format: same } = result;
  const increase = tracks.reduce((sum, track) => sum + track.totals.increase_m, 0);
  const bad = tracks.flatMap((track) => track.bad_fixes);
  const redrawn = bad.filter((run) => run.redrawn).length;
  const hintNotes = tracks.flatMap((track) => track.hints);
  const card = (gap, index) => {
    const hint = hints.get(gap.key)?.text ?? "";
    return gapCard(gap, index, hint, hintNotes.find(({ text }) => text === hint), handlers);
  };
  return [
    heading(result),
    figures([
      ["Points read", number(tracks.reduce((sum, track) => sum + track.points_read, 0))],
      ["Gaps filled", `${gaps.filter((gap) => gap.status === "filled").length} of ${gaps.length}`],
      [increase < 0 ? "Taken off" : "Added", distance(Math.abs(increase))],
    ]),
    totals(tracks),
    redrawn > 0 && note(`Cleaning redrew ${runs(redrawn)} of bad fixes.`),
    bad.length > redrawn && !redrawn && note(`${runs(bad.length)} of bad fixes would be redrawn by the task “Fill and clean”.`),
    !gaps.length && note("This recording has no gaps."),
    downloads(`fill/${id}`, formats(same), handlers.settled),
    gaps.length > 0 && quiet(confidence),
    gaps.map(card),
  ];
}

export function matchReport(result) {
  const streets = result.tracks.flatMap((track) => joined(track.streets));
  const speed = ({ length_m: length, duration_s: seconds }) => (seconds ? `${((3.6 * length) / seconds).toFixed(1)} km/h` : "");
  const row = (street) => [street.name ?? `Unnamed ${street.road_class.replaceAll("_", " ")}`, distance(street.length_m), speed(street)];
  const sum = (read) => result.tracks.reduce((total, track) => total + read(track), 0);
  return [
    heading(result),
    figures([
      ["Distance", distance(sum((track) => track.length_m))],
      ["On the streets", percent(sum((track) => track.matched_m) / sum((track) => track.length_m) || 0)],
      ["Moving time", duration(sum((track) => track.totals.moving_s) || null)],
    ]),
    result.tracks.flatMap((track) => track.unmatched).map((stretch) => note(`Points ${stretch.start_point} to ${stretch.end_point}: ${worded(stretch.reason)}`)),
    downloads(`match/${result.id}`, { gpx: "GPX", geojson: "GeoJSON", csv: "CSV", html: "Map page" }),
    Object.assign(folded(`Streets, in order (${streets.length})`, table(null, streets.map(row))), { open: true }),
  ];
}

/** One street is often several OSM ways. */
function joined(passes) {
  const streets = [];
  for (const pass of passes) {
    const last = streets.at(-1);
    if (last && last.name === pass.name && (pass.name || last.road_class === pass.road_class)) {
      Object.assign(last, { length_m: last.length_m + pass.length_m, duration_s: last.duration_s + pass.duration_s });
    } else streets.push({ ...pass });
  }
  return streets;
}

const runs = (count) => `${number(count)} ${count === 1 ? "run" : "runs"}`;

/** The first button names the format that it really gives, since not every one that is read can be written. */
function formats(same) {
  const { [same]: _, ...others } = { gpx: "GPX", fit: "FIT", geojson: "GeoJSON", html: "Map page" };
  return { same: same === "geojson" ? "GeoJSON" : same.toUpperCase(), ...others };
}

function heading({ name, tracks, notes }) {
  const activities = [...new Set(tracks.map((track) => words(track.activity)))].join(", ");
  return [el("h2", { className: "title" }, name), quiet(activities, tracks.length > 1 && ` · ${tracks.length} tracks`), notes.map((text) => note(worded(text)))];
}

function totals(tracks) {
  const sum = (side, key) => tracks.reduce((total, { totals }) => (total === null || totals[side][key] === null ? null : total + totals[side][key]), 0);
  const row = (label, key, shown) => sum("after", key) !== null && [label, ...["before", "after"].map((side) => shown(sum(side, key)))];
  const onFoot = ON_FOOT.includes(tracks[0].activity);
  const speed = (kmh) => (kmh ? (onFoot ? `${clock(3600 / kmh)} /km` : `${kmh.toFixed(1)} km/h`) : "unknown");
  const rows = [
    row("Distance", "distance_m", distance),
    row("Elapsed time", "elapsed_s", duration),
    row("Moving time", "moving_s", duration),
    tracks.length === 1 && row(onFoot ? "Pace" : "Speed", "speed_kmh", speed),
    row("Climb", "ascent_m", distance),
  ];
  return table(["", "Recorded", "Repaired"], rows.filter(Boolean));
}

const clock = (seconds) => `${Math.floor(Math.round(seconds) / 60)}:${String(Math.round(seconds) % 60).padStart(2, "0")}`;

function gapCard(gap, index, hint, hintOutcome, { onChoice, onHint, onZoom }) {
  const option = (candidate, text, confidence, remark) => {
    const radio = { type: "radio", name: `gap-${index}`, checked: candidate === gap.candidate, onchange: () => onChoice(index, candidate) };
    const label = el("span", {}, text, remark && el("span", { className: "quiet" }, worded(remark)));
    return el("label", {}, el("input", radio), label, confidence != null && el("strong", {}, percent(confidence)));
  };
  const times = gap.start_time && gap.end_time && ` · ${gap.start_time.slice(11, 19)} to ${gap.end_time.slice(11, 19)} UTC`;
  const memory = el("input", { value: hint, maxLength: 500, placeholder: "I remember: along the river…", ariaLabel: `A hint for gap ${index + 1}` });
  const onsubmit = (event) => {
    event.preventDefault();
    onHint(index, memory.value.trim());
  };
  return el(
    "fieldset",
    { className: "gap" },
    el("legend", {}, button(`Gap ${index + 1}`, () => onZoom(index), { title: "Show it on the map" }), el("span", { className: "quiet" }, times)),
    quiet(`${words(gap.status)}: ${worded(gap.reason)}`),
    waysOf(gap).map((way) => option(way.candidate, described(way), way.confidence, way.note)),
    option(null, "Leave it open"),
    el("form", { className: "row", onsubmit }, memory, el("button", {}, "Hint")),
    hintOutcome && quiet(`${hintOutcome.used ? "Hint used" : "Hint not used"}: ${worded(hintOutcome.note)}`),
  );
}

function described({ length_m: length, streets, path_kind: kind }) {
  const named = streets.slice(0, STREETS_SHOWN).join(", ") + (streets.length > STREETS_SHOWN ? ", …" : "");
  const course = { free: "in a free line", "great-circle": "on a great circle" }[kind] ?? "on unnamed ways";
  return `${distance(length)} ${named ? `via ${named}` : course}`;
}
