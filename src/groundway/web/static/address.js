// The view, the place, the route and their settings stand in the address, so that reload, Back and sharing work.

export function address() {
  const [view, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

/** Makes `changes` a step in the history, or with `replace` a part of the last one. Empty values are left out. */
export function remember(changes, { replace = false } = {}) {
  const { view, ...values } = { ...address(), ...changes };
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString().replaceAll("%2C", ",");
  const hash = `#/${view}${query && `?${query}`}`;
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
}

/** The values that `defaults` names, as the address has them. */
export function recall(defaults) {
  const values = address();
  return Object.fromEntries(Object.entries(defaults).map(([name, usual]) => [name, values[name] ?? usual]));
}

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export const pointText = ({ lat, lon }) => `${lat.toFixed(5)},${lon.toFixed(5)}`;

/** The point that "LAT,LON" means, or null for any other text. */
export function parsePoint(text) {
  const found = text.match(/^\s*(-?\d+(?:\.\d+)?)\s*[,\s]\s*(-?\d+(?:\.\d+)?)\s*$/);
  if (!found) return null;
  const [lat, lon] = found.slice(1).map(Number);
  if (Math.abs(lat) > 90 || Math.abs(lon) > 180) throw new Error(`${text} is not on Earth. Give the latitude, then the longitude.`);
  return { lat, lon };
}
