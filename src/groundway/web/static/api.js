import { busy, el, failure, fill } from "./dom.js";

/** A response that succeeded, or an Error in the server's own words. */
export async function send(path, { body, method = body ? "POST" : "GET", signal } = {}) {
  const json = body && !(body instanceof FormData);
  const options = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(path, { method, signal, ...options }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server can't be reached. Check that groundway serve is still running.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  throw new Error(problem?.error?.message ?? `The server answered HTTP ${response.status}. Try again.`);
}

export const call = async (path, options) => (await send(`api/v1/${path}`, options)).json();

export async function* jsonLines(path, options) {
  const reader = (await send(`api/v1/${path}`, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (pending + piece.value).split("\n");
    pending = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Runs one job at a time, with its progress or its failure shown in `status`. A new job cancels the last. */
export function jobsIn(status) {
  let current;
  return async (words, job) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    fill(status, busy(words));
    try {
      await job(signal);
      if (!signal.aborted) fill(status);
    } catch (error) {
      if (!signal.aborted) fill(status, failure(error));
    }
  };
}

/** Buttons that save a result. `formats` maps each format to its button's words. */
export function downloads(path, formats) {
  const status = el("div");
  const run = jobsIn(status);
  const save = (format) => run("Writing the file…", async (signal) => {
    const response = await send(`api/v1/${path}/file?format=${format}`, { signal });
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  const buttons = Object.entries(formats).map(([format, words]) => el("button", { onclick: () => save(format) }, words));
  const row = el("div", { className: "downloads", role: "group", ariaLabel: "Download" }, el("span", { className: "quiet" }, "Download"), buttons);
  return [row, status];
}

/** What a name or "LAT,LON" may mean, the likeliest first. */
export async function findPlaces(text, signal) {
  const point = text.match(/^\s*(-?\d+(?:\.\d+)?)\s*[,\s]\s*(-?\d+(?:\.\d+)?)\s*$/);
  if (point) return [{ lat: Number(point[1]), lon: Number(point[2]) }];
  const matches = await call(`places?${new URLSearchParams({ name: text })}`, { signal });
  if (matches[0]?.exact) return matches;
  const similar = [...new Set(matches.map(({ name }) => `“${name}”`))].slice(0, 4);
  const remedy = similar.length ? `Did you mean ${similar.join(" or ")}?` : "Check the spelling, or click the map.";
  throw new Error(`This map has no place named “${text}”. ${remedy}`);
}
