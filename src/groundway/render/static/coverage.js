{
  const { paths, bands } = JSON.parse(document.getElementById("streets").textContent);
  const layer = document.querySelector(".bands");
  const chosen = (name) => Number(document.querySelector(`input[name=${name}]:checked`).value);
  layer.setAttribute("transform", `scale(${1 / document.querySelector(".map").dataset.metresPerUnit})`);

  const show = () => {
    const need = chosen("need");
    const digits = bands[chosen("state")][need];
    // The last digit marks a street that this state of the town lacks.
    layer.replaceChildren(...[..."854321067"].map((band) => {
      const path = document.createElementNS(layer.namespaceURI, "path");
      path.setAttribute("class", `band role-band-${band}`);
      path.setAttribute("d", paths.filter((_, stretch) => digits[stretch] === band).join(""));
      return path;
    }));
    for (const part of document.querySelectorAll("[data-need]")) {
      part.style.display = Number(part.dataset.need) === need ? "" : "none";
    }
    document.body.dataset.state = ["after", "before", "change"][chosen("state")];
  };

  document.querySelector(".panel").addEventListener("change", show);
  show();
}
