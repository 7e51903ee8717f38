import { call, downloads, jobsIn, send } from "./api.js";
import { addOptions, byId, distance, el, figures, fill, note, number, percent, quiet, words } from "./dom.js";
import { Sheet } from "./map.js";

const STREETS_SHOWN = 3;
const FORMATS = { same: "Same format", gpx: "GPX", geojson: "GeoJSON", html: "Map page" };

export function trackView(map, config) {
  const run = jobsIn(byId("track-status"));
  const sheet = new Sheet(map);
  let file;
  let result;
  addOptions(byId("track-activity"), config.activities);

  function upload(chosen) {
    if (!chosen) return;
    file = chosen;
    run(`Filling the gaps of ${file.name}…`, async (signal) => {
      const limit = config.limits.upload_bytes;
      if (file.size > limit) throw new Error(`${file.name} is over the limit of ${limit / 1e6} MB. Use groundway fill for it.`);
      const body = new FormData();
      body.set("file", file);
      for (const name of ["activity", "model"]) if (byId(`track-${name}`).value) body.set(name, byId(`track-${name}`).value);
      show(await call("fill", { body, signal }));
      sheet.fit();
    });
  }

  // Choices go one after another, so that the server ends with the last one made.
  let choices = Promise.resolve();
  function choose(gap, candidate) {
    const { id } = result;
    choices = choices.then(() => id === result.id && run("Changing the gap…", async (signal) => {
      let changed = result;
      try {
        changed = await call(`fill/${id}/gaps/${gap}`, { method: "PUT", body: { candidate }, signal });
      } finally {
        show(changed);
        document.querySelector(`[name=gap-${gap}]:checked`).focus();
      }
    }));
  }

  function show(shown) {
    result = shown;
    const gaps = result.tracks.flatMap((track) => track.gaps);
    const linesOf = (index) => result.features.filter(({ properties }) => properties.gap === index);
    const cards = gaps.map((gap, index) => gapCard(gap, index, choose, () => sheet.fit(linesOf(index))));
    fill(byId("track-result"), summary(result, gaps), downloads(`fill/${result.id}`, FORMATS), cards);
    sheet.draw(result.features, { onClick: ({ role, gap, candidate }) => role === "alternative" && choose(gap, candidate) });
    sheet.pin(gaps.map((_, index) => [String(index + 1), startOf(linesOf(index).at(-1))]));
  }

  byId("track-file").onchange = ({ target }) => {
    upload(target.files[0]);
    target.value = "";
  };
  byId("track-activity").onchange = byId("track-model").onchange = () => upload(file);
  byId("track-sample").hidden = !config.sample_track;
  byId("track-sample").onclick = () => run("Fetching the track…", async (signal) => {
    upload(new File([await (await send("sample-track", { signal })).blob()], config.sample_track));
  });
  acceptDrops(upload);
  return sheet;
}

/** A file may be dropped anywhere, in any view. */
function acceptDrops(onFile) {
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dragging");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    byId("track-tab").click();
    onFile(event.dataTransfer.files[0]);
  });
}

function startOf({ geometry }) {
  const [lon, lat] = geometry.coordinates[0];
  return { lat, lon };
}

function summary({ name, tracks, notes }, gaps) {
  const total = (key) => tracks.reduce((sum, track) => sum + track[key], 0);
  const activities = [...new Set(tracks.map((track) => words(track.activity)))].join(", ");
  return [
    el("h2", { className: "title" }, name),
    quiet(activities, tracks.length > 1 && ` · ${tracks.length} tracks`),
    figures([
      ["Points read", number(total("points_read"))],
      ["Gaps filled", `${gaps.filter((gap) => gap.status === "filled").length} of ${gaps.length}`],
      ["Added", distance(total("added_m"))],
    ]),
    notes.map((text) => note(text)),
    !gaps.length && note("This recording has no gaps."),
  ];
}

function gapCard(gap, index, choose, zoom) {
  const ways = [...(gap.candidate === null ? [] : [gap]), ...gap.alternatives].sort((a, b) => a.candidate - b.candidate);
  const option = (candidate, text, confidence) => {
    const radio = { type: "radio", name: `gap-${index}`, checked: candidate === gap.candidate, onchange: () => choose(index, candidate) };
    const sure = confidence != null && el("strong", { title: "The chance that this way is right" }, percent(confidence));
    return el("label", {}, el("input", radio), el("span", {}, text), sure);
  };
  const times = gap.start_time && gap.end_time && ` · ${gap.start_time.slice(11, 19)} to ${gap.end_time.slice(11, 19)} UTC`;
  return el(
    "fieldset",
    { className: "gap" },
    el("legend", {}, el("button", { onclick: zoom, title: "Show it on the map" }, `Gap ${index + 1}`), el("span", { className: "quiet" }, times)),
    quiet(`${words(gap.status)}: ${gap.reason}`),
    ways.map((way) => option(way.candidate, described(way), way.confidence)),
    option(null, "Leave it open"),
  );
}

function described({ length_m: length, streets, path_kind: kind }) {
  const named = streets.slice(0, STREETS_SHOWN).join(", ") + (streets.length > STREETS_SHOWN ? ", …" : "");
  const course = { free: "in a free line", "great-circle": "on a great circle" }[kind] ?? "on unnamed ways";
  return `${distance(length)} ${named ? `via ${named}` : course}`;
}
