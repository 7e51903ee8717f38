import { call, jsonLines, refusal } from "../api.js";
import { actions, addOptions, busy, button, byId, distance, el, failure, fill, note, quiet, words } from "../dom.js";
import { checkedText } from "./claims.js";

const PLACES_OFFERED = 6;
const STORED = "groundway-conversation";

/** The conversation beside a place. `pointAt(places)` lights places up on the map. */
export function chatPanel(config, pointAt) {
  const turns = byId("turns");
  // It outlives a change of the walk, a move to another place and a reload.
  const talk = JSON.parse(sessionStorage.getItem(STORED)) ?? { entries: [] };
  let brief;
  let answering;

  function add(entry, element = el("div")) {
    talk.entries.push(entry);
    sessionStorage.setItem(STORED, JSON.stringify(talk));
    fill(element, shownEntry(entry, pointAt));
    return element;
  }

  /** `work(signal, turn)` gives the entry for the log. */
  async function take(question, progress, work) {
    answering?.abort();
    const mine = (answering = new AbortController());
    if (talk.about !== talk.said) turns.append(add({ about: (talk.said = talk.about) }));
    const turn = el("div", { ariaBusy: "true" }, question && el("p", { className: "asked" }, question), busy(progress));
    turns.append(turn);
    turn.scrollIntoView({ block: "nearest" });
    byId("suggestions").hidden = true;
    fill(byId("ask"), "Stop");
    try {
      add(await work(mine.signal, turn), turn);
    } catch (error) {
      const isOver = talk.after && ["past_limit", "not_found"].includes(error.code);
      const again = isOver && button("Begin a new conversation", () => beginAnew(question));
      turn.lastChild.replaceWith(mine.signal.aborted ? quiet("Stopped.") : failure(error, again));
    }
    if (answering === mine) {
      answering = null;
      fill(byId("ask"), "Ask");
    }
    turn.ariaBusy = "false";
    turn.scrollIntoView({ block: "nearest" });
  }

  const ask = (question) => take(question, "Asking the map…", async (signal, turn) => {
    const { at } = talk;
    const reply = el("p", { className: "answer" });
    turn.lastChild.before(reply);
    const body = { brief, after: talk.after, question, persona: byId("persona").value, model: byId("chat-model").value || null };
    const { id, text, notes, truncated, places, premises } = await streamed(body, signal, (piece) => reply.append(piece));
    if (talk.at === at) {
      talk.after = id;
      pointAt(places.slice(0, PLACES_OFFERED));
    }
    const wrong = premises.filter(({ verdict }) => verdict === "contradicted").map((premise) => premise.text);
    return { question, answer: { text, notes, truncated, wrong, places: places.slice(0, PLACES_OFFERED) } };
  });

  function beginAnew(question) {
    Object.assign(talk, { entries: [], after: null, said: null });
    fill(turns);
    ask(question);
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
  byId("check-form").onsubmit = (event) => {
    event.preventDefault();
    const body = { brief, text: byId("check-text").value };
    take(null, "Checking…", async (signal) => ({ checked: await call("check", { body, signal }) }));
  };
  for (const suggestion of byId("suggestions").children) suggestion.onclick = () => ask(suggestion.textContent);
  addOptions(byId("persona"), config.personas);
  byId("persona").value = "general";
  byId("persona").closest(".row").hidden = !config.models.length;
  fill(turns, talk.entries.map((entry) => el("div", {}, shownEntry(entry, pointAt))));
  byId("suggestions").hidden = talk.entries.length > 0;

  return {
    /** Later questions are about this brief. Follow-ups carry on, unless the point `at` has moved. */
    about(newBrief, at, title) {
      brief = newBrief;
      Object.assign(talk, { at, about: title, after: at === talk.at ? talk.after : null });
      byId("chat").hidden = false;
    },
  };
}

async function streamed(body, signal, onText) {
  for await (const line of jsonLines("ask/stream", { body, signal })) {
    if (line.error) throw refusal(line.error);
    if (line.answer) return line.answer;
    onText(line.text);
  }
  throw new Error("The answer broke off. Ask again.");
}

function shownEntry({ about, question, answer, checked }, pointAt) {
  if (about) return el("p", { className: "about quiet" }, `About ${about}`);
  if (checked) return checkedText(checked);
  const offer = (place) => button(`${place.name ?? words(place.kind)} · ${distance(place.walk_m)}`, () => pointAt([place]), { title: "Show the walk" });
  return [
    el("p", { className: "asked" }, question),
    answer.wrong.map((text) => el("p", { className: "error" }, el("strong", {}, "False premise: "), `“${text}”`)),
    el("p", { className: "answer" }, answer.text),
    answer.truncated && note("The answer stopped at the model's token limit."),
    answer.notes.map((text) => quiet(text)),
    actions(answer.places.map(offer)),
  ];
}
