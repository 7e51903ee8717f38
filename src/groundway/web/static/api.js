const BUSY_TRIES = 4;
const BUSY_PAUSE_MS = 700;

// The server names a setting in backticks. These are the page's controls for them.
const CONTROLS = {
  activity: "Activity", block_depth_m: "Block depth", clean: "Clean", date_order: "Date order", distance_m: "Walk",
  end: "To", hint: "the hint", hints: "the hint", id_column: "Track column", lat_column: "Latitude", length_m: "Length",
  lon_column: "Longitude", max_detour: "Detour", minutes: "Minutes", model: "Model", prefer: "your wish", question: "The question",
  start: "From", swap_axes: "Swap latitude and longitude", text: "The text", time_column: "Time", timezone: "Time zone",
  walker: "Walker",
};
const SETTING = /`([a-z][a-z0-9_]*)`/g;

/** A message in the page's words. Advice about settings that the page lacks is left out. */
export function worded(message) {
  const usable = (part) => [...part.matchAll(SETTING)].every(([, name]) => name in CONTROLS);
  const [cause, ...advice] = message.replace(/ \([^()]*\)/g, (aside) => (usable(aside) ? aside : "")).split(/(?<=[.;]) /);
  const text = [cause, ...advice.filter(usable)].join(" ").replace(/;$/, ".");
  return text.replace(SETTING, (_, name) => (name in CONTROLS ? `“${CONTROLS[name]}”` : name.replaceAll("_", " ")));
}

export const pause = (ms, signal) => new Promise((resolve, reject) => {
  setTimeout(() => (signal?.aborted ? reject(signal.reason) : resolve()), ms);
});

/** A response that succeeded, or an Error with the server's `code`, `settings` and `suggestions`. */
export async function send(path, { body, method = body ? "POST" : "GET", signal } = {}, tries = BUSY_TRIES) {
  const json = body && !(body instanceof FormData);
  const options = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(path, { method, signal, ...options }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server can't be reached. Check that it is still running.");
  });
  if (response.ok) return response;
  if (response.status === 429 && tries > 1) {
    await pause(BUSY_PAUSE_MS, signal);
    return send(path, { body, method, signal }, tries - 1);
  }
  const problem = await response.json().catch(() => null);
  throw refusal(problem?.error ?? { message: `The server answered HTTP ${response.status}. Try again.` });
}

export const refusal = ({ message, ...details }) => Object.assign(new Error(worded(message)), details);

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
