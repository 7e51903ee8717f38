import { jsonLines } from "./api.js";
import { addOptions, busy, byId, el, failure, fill, folded, note, quiet, words } from "./dom.js";

const SIGNS = { supported: "✓", contradicted: "✕", unchecked: "?" };

/** Sets the panel up, and returns the function that begins a conversation about a brief. */
export function chatPanel(config) {
  const turns = byId("turns");
  let context;
  let answering;
  addOptions(byId("persona"), config.personas);

  async function ask(question) {
    const { signal } = (answering = new AbortController());
    const [reply, progress] = [el("p", { className: "answer" }), busy("Reading the brief…")];
    const turn = el("div", { ariaBusy: "true" }, reply, progress);
    const asked = el("p", { className: "asked" }, question);
    turns.append(asked, turn);
    byId("suggestions").hidden = true;
    fill(byId("ask"), "Stop");
    const body = { ...context, question, persona: byId("persona").value, model: byId("chat-model").value || null };
    try {
      progress.scrollIntoView({ block: "nearest" });
      const answer = await streamed(body, signal, (piece) => {
        reply.append(piece);
        fill(progress, "Not checked yet…");
        turns.scrollTop = turns.scrollHeight;
      });
      context = { after: answer.id };
      fill(turn, checked(answer));
    } catch (error) {
      const unchecked = reply.textContent && [reply, quiet("This answer is unfinished, and was not checked.")];
      fill(turn, unchecked, signal.aborted ? quiet("Stopped.") : failure(error));
    }
    answering = null;
    turn.ariaBusy = "false";
    fill(byId("ask"), "Ask");
    turn.scrollIntoView({ block: "nearest" });
    asked.scrollIntoView({ block: "nearest" });
  }

  byId("ask").onclick = (event) => {
    if (!answering) return;
    event.preventDefault();
    // Enter in the field also clicks this button, and must not stop an answer.
    if (event.detail || document.activeElement === byId("ask")) answering.abort();
  };
  byId("chat-form").onsubmit = (event) => {
    event.preventDefault();
    const question = byId("question").value.trim();
    byId("question").value = "";
    if (question) ask(question);
  };
  for (const button of byId("suggestions").children) button.onclick = () => ask(button.textContent);

  return (brief) => {
    answering?.abort();
    context = { brief };
    fill(turns);
    byId("chat").hidden = byId("suggestions").hidden = false;
  };
}

async function streamed(body, signal, onText) {
  for await (const line of jsonLines("ask/stream", { body, signal })) {
    if (line.error) throw new Error(line.error.message);
    if (line.answer) return line.answer;
    onText(line.text);
  }
  throw new Error("The answer broke off. Ask again.");
}

function checked(answer) {
  const falsePremises = answer.premises.filter(({ verdict }) => verdict === "contradicted");
  const wrongClaims = answer.claims.filter(({ verdict }) => verdict === "contradicted");
  return [
    // With no model, the answer itself gives the evidence.
    falsePremises.map((premise) => callOut("False premise", answer.model ? premise : { ...premise, evidence: "" })),
    el("p", { className: "answer" }, marked(answer.own_words, answer.claims)),
    answer.truncated && note("The answer stopped at the model's token limit."),
    wrongClaims.map((claim) => callOut("Correction", claim)),
    answer.claims.length > 0 && claimList(answer.claims),
    !answer.model && quiet("From the brief's fields, with no model."),
  ];
}

function callOut(heading, { text, evidence, field }) {
  return el("p", { className: "error" }, el("strong", {}, `${heading}: `), `“${text}”`, el("br"), evidence, " ", field && el("code", {}, field));
}

function marked(text, claims) {
  const characters = [...text]; // The server counts code points.
  const parts = [];
  let done = 0;
  for (const claim of claims.toSorted((a, b) => a.start - b.start)) {
    const start = Math.max(claim.start, done);
    if (claim.end <= start) continue;
    const title = [words(claim.verdict), claim.evidence, claim.field].filter(Boolean).join(" · ");
    parts.push(characters.slice(done, start).join(""), el("mark", { className: claim.verdict, title }, characters.slice(start, claim.end).join("")));
    done = claim.end;
  }
  return [parts, characters.slice(done).join("")];
}

function claimList(claims) {
  const counts = Object.keys(SIGNS).map((verdict) => [claims.filter((claim) => claim.verdict === verdict).length, verdict]);
  const items = claims.map(({ text, verdict, evidence, field }) => {
    const sign = el("span", { className: "sign", role: "img", ariaLabel: verdict }, SIGNS[verdict]);
    const basis = el("span", { className: "quiet" }, evidence || words(verdict), " ", field && el("code", {}, field));
    return el("li", { className: verdict }, sign, el("span", {}, text, basis));
  });
  const summary = counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(" · ");
  return Object.assign(folded(`Claims: ${summary}`, el("ul", { className: "claims" }, items)), { open: true });
}
