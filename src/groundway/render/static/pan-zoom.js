for (const map of document.querySelectorAll(".map")) {
  const svg = map.querySelector(".canvas");
  const scale = map.querySelector(".scale");
  const home = svg.getAttribute("viewBox").split(" ").map(Number);
  const pointers = new Map();
  let [x, y, width, height] = home;

  const unitsPerPixel = () => Math.max(width / (svg.clientWidth || width), height / (svg.clientHeight || height));

  const draw = () => {
    svg.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    svg.style.setProperty("--unit", Math.min(unitsPerPixel(), 1.15));
    const metresPerPixel = unitsPerPixel() * map.dataset.metresPerUnit;
    const power = 10 ** Math.floor(Math.log10(110 * metresPerPixel));
    const metres = [5, 2, 1].map((step) => step * power).find((length) => length <= 110 * metresPerPixel);
    scale.style.width = `${metres / metresPerPixel}px`;
    scale.textContent = metres >= 1000 ? `${metres / 1000} km` : `${+metres.toPrecision(1)} m`;
  };

  const pan = (rightPx, downPx) => {
    x -= rightPx * unitsPerPixel();
    y -= downPx * unitsPerPixel();
    draw();
  };

  const zoom = (factor, pointer) => {
    factor = Math.min(Math.max(factor, width / home[2] / 4), (width / home[2]) * 200);
    const fixed = pointer
      ? new DOMPoint(pointer.clientX, pointer.clientY).matrixTransform(svg.getScreenCTM().inverse())
      : { x: x + width / 2, y: y + height / 2 };
    x = fixed.x - (fixed.x - x) / factor;
    y = fixed.y - (fixed.y - y) / factor;
    width /= factor;
    height /= factor;
    draw();
  };

  const keys = {
    "+": () => zoom(1.5),
    "=": () => zoom(1.5),
    "-": () => zoom(1 / 1.5),
    0: () => { [x, y, width, height] = home; draw(); },
    ArrowLeft: () => pan(80, 0),
    ArrowRight: () => pan(-80, 0),
    ArrowUp: () => pan(0, 80),
    ArrowDown: () => pan(0, -80),
  };
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

  svg.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  svg.onpointerdown = (event) => {
    pointers.set(event.pointerId, event);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointerup = svg.onpointercancel = (event) => pointers.delete(event.pointerId);
  svg.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const other = [...pointers.values()].find((pointer) => pointer !== before);
    if (other) zoom(apart(event, other) / apart(before, other), other);
    else pan(event.clientX - before.clientX, event.clientY - before.clientY);
    pointers.set(event.pointerId, event);
  };
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
  }, { passive: false });
  for (const button of map.querySelectorAll(".zoom button")) button.onclick = keys[button.dataset.key];
  new ResizeObserver(draw).observe(svg);
}
