import { el, note } from "../dom.js";

const SIGNS = { supported: "✓", contradicted: "✕", unchecked: "?" };

/** A text with each claim marked, and what the map holds on each. */
export function checkedText({ text, claims, premises }) {
  const all = [...claims, ...premises];
  if (!all.length) return note("The text makes no claim that the map can test.");
  const counts = Object.keys(SIGNS).map((verdict) => [all.filter((each) => each.verdict === verdict).length, verdict]);
  return [
    el("p", { className: "answer" }, marked(text, claims)),
    el("h3", {}, counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(" · ")),
    el("ul", { className: "claims" }, all.map(item)),
  ];
}

function marked(text, claims) {
  const characters = [...text]; // The server counts code points.
  const parts = [];
  let done = 0;
  for (const claim of claims.toSorted((a, b) => a.start - b.start)) {
    const start = Math.max(claim.start, done);
    if (claim.end <= start) continue;
    const words = characters.slice(start, claim.end).join("");
    parts.push(characters.slice(done, start).join(""), el("mark", { className: claim.verdict, title: claim.evidence }, words));
    done = claim.end;
  }
  return [parts, characters.slice(done).join("")];
}

function item({ text, verdict, evidence, unread = [] }) {
  const sign = el("span", { className: "sign", role: "img", ariaLabel: verdict }, SIGNS[verdict]);
  const missed = verdict === "unchecked" && unread.length > 0 && `Not understood: ${unread.join(", ")}.`;
  const basis = [evidence, missed].filter(Boolean).join(" ") || "The map can't decide this.";
  return el("li", { className: verdict }, sign, el("span", {}, text, el("span", { className: "quiet" }, basis)));
}
