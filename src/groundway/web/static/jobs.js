import { send } from "./api.js";
import { busy, button, el, failure, fill } from "./dom.js";

/** How long a control must rest before its request goes, so that a held key sends one. */
export const SETTLE_MS = 200;

/**
 * Runs one job at a time, with its progress or its failure shown in `status`. A new job cancels the last.
 * `onFailure(error)` may tidy up, and may return buttons to go with the message.
 */
export function jobsIn(status, onFailure = () => null) {
  let current;
  return async (words, job) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    fill(status, words && busy(words));
    try {
      const remarks = await job(signal);
      if (!signal.aborted) fill(status, remarks);
    } catch (error) {
      if (signal.aborted) return;
      fill(status, failure(error, onFailure(error)));
      status.scrollIntoView({ block: "nearest" });
    }
  };
}

/** Buttons that save a result, once `settled()` resolves. `formats` maps each format to its button's words. */
export function downloads(path, formats, settled = () => null) {
  const status = el("div");
  const run = jobsIn(status);
  const save = (format) => run("Writing the file…", async (signal) => {
    await settled();
    const response = await send(`api/v1/${path}/file?format=${format}`, { signal });
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  const buttons = Object.entries(formats).map(([format, words]) => button(words, () => save(format)));
  const row = el("div", { className: "downloads", role: "group", ariaLabel: "Download" }, el("span", { className: "quiet" }, "Download"), buttons);
  return [row, status];
}
