import { address, remember } from "./address.js";
import { call } from "./api.js";
import { addOptions, byId } from "./dom.js";
import { jobsIn } from "./jobs.js";
import { StreetMap } from "./map.js";
import { coverageView } from "./views/coverage.js";
import { placeView } from "./views/place.js";
import { routeView } from "./views/route.js";
import { trackView } from "./views/track.js";

// Each makes a view: its `sheet` on the map, and a `restore` that shows what the address says.
const VIEWS = { place: placeView, track: trackView, route: routeView, coverage: coverageView };

function offerChoices({ models, walkers }) {
  for (const select of document.querySelectorAll("select.models")) {
    addOptions(select, ["", ...models], (name) => name || "No model");
    select.closest("label").hidden = !models.length;
  }
  byId("chat-model").value = models[0] ?? "";
  for (const select of document.querySelectorAll("select.walkers")) addOptions(select, walkers);
}

function setUpTabs(map, views) {
  const names = Object.keys(views);
  const show = () => {
    const shown = names.find((name) => name === address().view) ?? names[0];
    remember({ view: shown }, { replace: true });
    for (const name of names) {
      byId(name).hidden = name !== shown;
      Object.assign(byId(`${name}-tab`), { ariaSelected: String(name === shown), tabIndex: name === shown ? 0 : -1 });
    }
    if (map.sheet !== views[shown].sheet) map.show(views[shown].sheet);
    views[shown].restore?.();
  };
  names.forEach((name, index) => {
    byId(`${name}-tab`).onclick = () => {
      remember({ view: name });
      show();
    };
    byId(`${name}-tab`).onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[key];
      if (!step) return;
      const next = byId(`${names[(index + step) % names.length]}-tab`);
      next.click();
      next.focus();
    };
  });
  addEventListener("popstate", show);
  show();
}

jobsIn(byId("app-status"))("Opening the map…", async () => {
  const config = await call("config");
  byId("map-name").textContent = [config.map.title, config.map.data_date?.slice(0, 10)].filter(Boolean).join(" · ");
  offerChoices(config);
  const map = new StreetMap(config);
  setUpTabs(map, Object.fromEntries(Object.entries(VIEWS).map(([name, view]) => [name, view(map, config)])));
});
