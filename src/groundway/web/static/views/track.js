import { call, send } from "../api.js";
import { actions, addOptions, button, byId, fill, note } from "../dom.js";
import { jobsIn } from "../jobs.js";
import { Sheet } from "../sheet.js";
import { readingForm } from "./track-reading.js";
import { fillReport, matchReport, waysOf } from "./track-report.js";

export function trackView(map, config) {
  const field = (name) => byId(`track-${name}`);
  const panel = field("result");
  const sheet = new Sheet(map, { panel });
  const run = jobsIn(field("status"));
  // Each has its `file`, how to read it, and the user's `hints` and `choices` by gap, which outlast other settings.
  const uploads = [];
  let current;
  let choosing = Promise.resolve();

  function add(files) {
    const added = [...files].map((file) => ({ file, reading: {}, hints: new Map(), choices: new Map() }));
    uploads.push(...added);
    if (added.length) open(added[0]);
  }

  function open(upload) {
    if (upload !== current) clear();
    current = upload;
    upload.refused = false;
    const others = uploads.map((each) => button(each.file.name, () => open(each), { ariaCurrent: String(each === upload) }));
    fill(field("files"), uploads.length > 1 && actions(others));
    sheet.setStale(true);
    run(`Working on ${upload.file.name}…`, async (signal) => {
      try {
        await choosing;
        show(upload, await process(upload, signal));
      } catch (error) {
        if (!signal.aborted) await refuse(upload, error);
        throw error;
      }
      fill(field("reading"), await readingForm(upload, null, () => open(upload)));
      return place(upload.result);
    });
  }

  async function process(upload, signal) {
    const [limit, task] = [config.limits.upload_bytes, field("task").value];
    if (upload.file.size > limit) throw new Error(`${upload.file.name} is over the app's limit of ${limit / 1e6} MB. The command line takes more.`);
    const body = new FormData();
    const fields = { file: upload.file, ...upload.reading, activity: field("activity").value };
    if (task !== "match") Object.assign(fields, { clean: task === "clean", model: field("model").value });
    for (const [name, value] of Object.entries(fields)) if (value) body.set(name, value);
    if (task === "match") return call("match", { body, signal });
    for (const { text, gap } of upload.hints.values()) {
      body.append("hint", text);
      body.append("hint_gap", gap);
    }
    return withChoices(await call("fill", { body, signal }), upload.choices, signal);
  }

  function clear() {
    fill(panel);
    fill(field("reading"));
    sheet.draw([]);
    sheet.pin([]);
  }

  /** A file that was never read is not sent again until the user says how to read it. */
  async function refuse(upload, error) {
    if (upload.result && !error.settings?.length) return;
    upload.refused = true;
    clear();
    fill(field("reading"), await readingForm(upload, error, () => open(upload)));
  }

  function show(upload, result) {
    upload.result = result;
    const gaps = gapsOf(result);
    const linesOf = (index) => result.features.filter(({ properties }) => properties.gap === index);
    const onHint = (index, text) => {
      upload.hints[text ? "set" : "delete"](gaps[index].key, { text, gap: index });
      upload.choices.delete(gaps[index].key);
      open(upload);
    };
    const handlers = { onChoice: choose, onHint, onZoom: (index) => sheet.fit(linesOf(index)), settled: () => choosing };
    fill(panel, result.same_format ? fillReport(result, gaps, upload.hints, config.confidence, handlers) : matchReport(result));
    sheet.setStale(false);
    sheet.draw(result.features, { onClick: ({ role, gap, candidate }) => role === "alternative" && choose(gap, candidate) });
    sheet.pin(gaps.map((_, index) => ({ text: String(index + 1), point: startOf(linesOf(index).at(-1)) })));
  }

  function place({ features }) {
    if (map.bounds.intersects(sheet.boundsOf(features))) return sheet.fit();
    map.goHome();
    const cause = `This track lies outside the map, which covers ${config.map.title} and the area that is not shaded. `;
    const remedy = "For another area, get its map with “groundway map download”, and start the app again on that map.";
    return note(cause, remedy, actions(button("Show the track", () => sheet.fit()), button("Back to the map", () => map.goHome())));
  }

  // Choices go one after another, and downloads wait for them.
  function choose(index, candidate) {
    const [upload, { id }] = [current, current.result];
    const gap = gapsOf(upload.result)[index];
    upload.choices.set(gap.key, waysOf(gap).find((way) => way.candidate === candidate) ?? null);
    const changed = choosing.then(() => call(`fill/${id}/gaps/${index}`, { method: "PUT", body: { candidate } }));
    choosing = changed.then((result) => (upload.result = result), () => upload.choices.delete(gap.key));
    run("Changing the gap…", async (signal) => {
      await choosing;
      if (signal.aborted) return;
      show(upload, upload.result);
      document.querySelector(`[name=gap-${index}]:checked`).focus();
      await changed;
    });
  }

  field("file").onchange = ({ target }) => {
    add(target.files);
    target.value = "";
  };
  for (const name of ["task", "activity", "model"]) field(name).onchange = () => current && !current.refused && open(current);
  addOptions(field("activity"), config.activities);
  field("sample").hidden = !config.sample_track;
  field("sample").onclick = () => run("Fetching the track…", async (signal) => {
    add([new File([await (await send("sample-track", { signal })).blob()], config.sample_track)]);
  });
  acceptDrops(add);
  return { sheet };
}

/** A gap's `key` is the same whatever the activity. */
const gapsOf = ({ tracks }) => tracks.flatMap((track) => (track.gaps ?? []).map((gap) => ({ ...gap, key: `${track.track_id} ${gap.start_point}` })));

/** Makes earlier choices again, wherever the gap still has a way along the same streets. */
async function withChoices(result, choices, signal) {
  for (const [index, gap] of gapsOf(result).entries()) {
    if (!choices.has(gap.key)) continue;
    const chosen = choices.get(gap.key);
    const alike = waysOf(gap).filter((way) => chosen && String(way.streets) === String(chosen.streets) && way.path_kind === chosen.path_kind);
    const [way] = alike.sort((a, b) => Math.abs(a.length_m - chosen.length_m) - Math.abs(b.length_m - chosen.length_m));
    if (chosen && !way) continue;
    result = await call(`fill/${result.id}/gaps/${index}`, { method: "PUT", body: { candidate: way?.candidate ?? null }, signal });
  }
  return result;
}

/** Files may be dropped anywhere, in any view. */
function acceptDrops(onFiles) {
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
    onFiles(event.dataTransfer.files);
  });
}

function startOf({ geometry }) {
  const [lon, lat] = geometry.coordinates[0];
  return { lat, lon };
}
