import { call, jobsIn } from "./api.js";
import { addOptions, byId } from "./dom.js";
import { StreetMap } from "./map.js";
import { placeView } from "./place.js";
import { routeView } from "./route.js";
import { trackView } from "./track.js";

function offerModels(models) {
  for (const select of document.querySelectorAll("select.models")) {
    addOptions(select, ["", ...models], (name) => name || "No model");
    select.disabled = !models.length;
    select.title = models.length ? "" : "To offer a model, start the server with --model.";
  }
  byId("chat-model").value = models[0] ?? "";
}

function setUpTabs(map, sheets) {
  const names = Object.keys(sheets);
  const show = () => {
    const shown = names.find((name) => location.hash === `#/${name}`) ?? names[0];
    for (const name of names) {
      byId(name).hidden = name !== shown;
      Object.assign(byId(`${name}-tab`), { ariaSelected: String(name === shown), tabIndex: name === shown ? 0 : -1 });
    }
    map.show(sheets[shown]);
  };
  names.forEach((name, index) => {
    byId(`${name}-tab`).onclick = () => {
      location.hash = `/${name}`;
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
  addEventListener("hashchange", show);
  show();
}

jobsIn(byId("app-status"))("Opening the map…", async () => {
  const config = await call("config");
  byId("map-name").textContent = [config.map.name, config.map.data_date?.slice(0, 10)].filter(Boolean).join(" · ");
  offerModels(config.models);
  const map = new StreetMap(config);
  setUpTabs(map, { place: placeView(map, config), track: trackView(map, config), route: routeView(map, config) });
});
