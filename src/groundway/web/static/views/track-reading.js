import { call } from "../api.js";
import { el, folded, table } from "../dom.js";

const ROWS_SHOWN = 4;
const COLUMNS = { lat_column: "Latitude", lon_column: "Longitude", time_column: "Time", id_column: "Track column" };
const DATE_ORDERS = { dmy: "Day first: 5/6 is 5 June", mdy: "Month first: 5/6 is 6 May", ymd: "Year first" };

/** Asks how to read a file, beside its first rows. It opens by itself if `error` or the result calls for it. */
export async function readingForm(upload, error, onApply) {
  const body = new FormData();
  body.set("file", upload.file);
  const preview = await (upload.preview ??= call("preview", { body }).catch(() => null));
  const remarks = JSON.stringify([upload.result?.notes, upload.result?.tracks]);
  const asked = error ? (error.settings ?? []) : ["swap_axes", "timezone"].filter((name) => remarks.includes(`\`${name}\``));
  if (!preview && !asked.length && !Object.keys(upload.reading).length) return null;

  const select = (name, label, choices) => {
    const options = [["", "Work it out"], ...choices].map(([value, words]) => el("option", { value, selected: upload.reading[name] === value }, words));
    return el("label", {}, label, el("select", { name }, options));
  };
  // By number, since a header may repeat or hold a comma.
  const columns = (preview?.header ?? []).map((name, index) => [String(index + 1), name || `Column ${index + 1}`]);
  const choicesFor = (name) => (name.startsWith("l") ? columns : [...columns, ["none", "None"]]);
  const onsubmit = (event) => {
    event.preventDefault();
    upload.reading = Object.fromEntries(new FormData(event.target));
    upload.hints.clear();
    onApply();
  };
  const form = el("form", { onsubmit },
    preview && el("div", { className: "scroll" }, table(preview.header, preview.rows.slice(0, ROWS_SHOWN))),
    select("date_order", "Date order", Object.entries(DATE_ORDERS)),
    select("timezone", "Time zone", ["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => [zone, zone.replaceAll("_", " ")])),
    preview && Object.entries(COLUMNS).map(([name, label]) => select(name, label, choicesFor(name))),
    el("label", { className: "tick" }, el("input", { type: "checkbox", name: "swap_axes", value: "true", checked: Boolean(upload.reading.swap_axes) }), "Swap latitude and longitude"),
    el("button", { className: "primary" }, "Read it this way"));
  return Object.assign(folded("How the file is read", form), { open: Boolean(error) || asked.includes("swap_axes") });
}
