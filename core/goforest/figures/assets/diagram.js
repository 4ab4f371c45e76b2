// Pan, zoom and saving for the SVG diagrams, in the dashboard and in the report.

function saveUrl(url, name) {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

async function saveDiagram(svg, whole, format, name) {
  const copy = svg.cloneNode(true);
  const [, , width, height] = whole;
  copy.setAttribute("viewBox", whole.join(" "));
  copy.removeAttribute("style");
  const url = "data:image/svg+xml;charset=utf-8," + encodeURIComponent(new XMLSerializer().serializeToString(copy));
  if (format === "svg") return saveUrl(url, `${name}.svg`);
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const scale = Math.min(3, 12000 / Math.max(width, height));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  saveUrl(canvas.toDataURL("image/png"), `${name}.png`);
}

// Where each diagram was left, so that selecting a box does not undo the zoom.
const views = new Map();

function attachDiagram(frame) {
  const svg = frame.querySelector("svg");
  const whole = svg.getAttribute("viewBox").split(" ").map(Number);
  const actions = {
    full: () => (document.fullscreenElement ? document.exitFullscreen() : frame.requestFullscreen()),
    svg: () => saveDiagram(svg, whole, "svg", frame.dataset.name),
    png: () => saveDiagram(svg, whole, "png", frame.dataset.name),
    ...(frame.matches(".still") ? keepReadable(svg, whole) : makeMovable(frame, svg, whole)),
  };
  for (const button of frame.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
}

// A still figure grows a little with the page, and scrolls sideways before its letters get too small.
function keepReadable(svg, [, , width]) {
  svg.style.cssText = `min-width: ${0.96 * width}px; max-width: ${1.3 * width}px`;
  svg.onclick = svg.onkeyup = ({ target, key = "Enter" }) => {
    const { pick, opens = pick } = target.closest("[data-pick]")?.dataset ?? {};
    if (key === "Enter") reveal(opens);
  };
}

// What a click opens lies below the figure, perhaps out of sight. Scroll to it when it has been drawn.
function reveal(pick, tries = 100) {
  const opened = [...document.querySelectorAll("[data-opened]")].find((part) => part.dataset.opened === pick);
  if (opened) setTimeout(() => opened.scrollIntoView({ behavior: "smooth" }), 200);
  else if (pick && tries) setTimeout(reveal, 100, pick, tries - 1);
}

function makeMovable(frame, svg, whole) {
  const id = `${frame.dataset.name} ${whole}`;
  let view, grip;
  const show = (box) => {
    views.set(id, (view = box));
    svg.setAttribute("viewBox", box.join(" "));
  };
  const pointAt = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const zoom = (factor, { x, y } = { x: view[0] + view[2] / 2, y: view[1] + view[3] / 2 }) => {
    const k = Math.min(Math.max(view[2] / factor, 150), 2 * whole[2]) / view[2];
    show([x - (x - view[0]) * k, y - (y - view[1]) * k, view[2] * k, view[3] * k]);
  };
  svg.style.height = `${whole[3]}px`;
  show(views.get(id) ?? whole);

  svg.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), pointAt(event));
  };
  svg.onpointerdown = (event) => (grip = { at: pointAt(event), x: event.clientX, y: event.clientY, moved: false });
  svg.onpointermove = (event) => {
    if (!grip || !event.buttons) return;
    grip.moved ||= Math.hypot(event.clientX - grip.x, event.clientY - grip.y) > 4;
    const now = pointAt(event);
    if (grip.moved) show([view[0] + grip.at.x - now.x, view[1] + grip.at.y - now.y, view[2], view[3]]);
  };
  svg.onclick = (event) => grip?.moved && event.stopPropagation();

  return { in: () => zoom(1.4), out: () => zoom(1 / 1.4), fit: () => show(whole) };
}
