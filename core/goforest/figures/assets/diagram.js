// Pan, zoom and saving for the SVG diagrams, in the dashboard and in the report.

function saveUrl(url, name) {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

async function saveDiagram(svg, format, name) {
  const copy = svg.cloneNode(true);
  const { width, height } = svg.viewBox.baseVal;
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
  const { width, height } = svg.viewBox.baseVal;
  frame.style.cssText = `--width: ${width}px; --height: ${height}px; --ratio: ${width / height}`; // style.css sizes it
  const actions = {
    full: () => (document.fullscreenElement ? document.exitFullscreen() : frame.requestFullscreen()),
    svg: () => saveDiagram(svg, "svg", frame.dataset.name),
    png: () => saveDiagram(svg, "png", frame.dataset.name),
    ...(frame.matches(".still") ? revealOnPick(svg) : makeMovable(frame, svg)),
  };
  for (const button of frame.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
}

function revealOnPick(svg) {
  svg.onclick = svg.onkeydown = ({ target, key = "Enter" }) => {
    const { pick, opens = pick } = target.closest("[data-pick]")?.dataset ?? {};
    if (key === "Enter" || key === " ") reveal(opens);
  };
}

// What a click opens lies below the figure, perhaps out of sight. Go to it when it has been drawn.
function reveal(pick, tries = 300) {
  const opened = [...document.querySelectorAll("[data-opened]")].find((part) => part.dataset.opened === pick);
  if (opened) {
    setTimeout(() => {
      if (document.activeElement.closest(".diagram")) opened.focus({ preventScroll: true });
      opened.scrollIntoView({ behavior: "smooth" });
    }, 200);
  } else if (pick && tries) setTimeout(reveal, 100, pick, tries - 1);
}

// A diagram opens at a size at which it can be read, and scrolls in its port if it is too large for that.
function makeMovable(frame, svg) {
  const port = svg.parentElement;
  const id = `${frame.dataset.name} ${svg.getAttribute("viewBox")}`;
  const remember = () => views.set(id, { width: svg.style.width, left: port.scrollLeft, top: port.scrollTop });
  const resize = (width) => {
    svg.style.width = width;
    remember();
  };
  const middleOf = (part) => {
    const { x, y, width, height } = part.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  };
  const zoom = (factor, { x, y } = middleOf(port)) => {
    const before = svg.getBoundingClientRect();
    const width = Math.min(Math.max(before.width * factor, 150), 5 * svg.viewBox.baseVal.width);
    resize(`${width}px`);
    const [after, k] = [svg.getBoundingClientRect(), width / before.width];
    port.scrollBy(after.x + (x - before.x) * k - x, after.y + (y - before.y) * k - y);
  };

  const last = views.get(id);
  if (last) {
    svg.style.width = last.width;
    port.scrollTo(last.left, last.top);
  } else requestAnimationFrame(() => bringIntoPort(svg.querySelector(".selected"), port));
  port.onscroll = remember;
  frame.onfullscreenchange = () => resize("");

  svg.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event);
  };
  let grip;
  svg.onpointerdown = ({ x, y }) => (grip = { x, y, left: port.scrollLeft, top: port.scrollTop, moved: false });
  svg.onpointermove = ({ x, y, buttons }) => {
    if (!grip || !buttons) return;
    grip.moved ||= Math.hypot(x - grip.x, y - grip.y) > 4;
    if (grip.moved) port.scrollTo(grip.left + grip.x - x, grip.top + grip.y - y);
  };
  svg.onclick = (event) => event.detail && grip?.moved && event.stopPropagation();

  return { in: () => zoom(1.4), out: () => zoom(1 / 1.4), fit: () => resize("var(--fitted)") };
}

// As `scrollIntoView` would, but the page moves only for a box that a link has named.
function bringIntoPort(box, port) {
  if (!box) return;
  const [inner, outer] = [box.getBoundingClientRect(), port.getBoundingClientRect()];
  const overhang = (side) => (inner[side] > outer[side] ? inner[side] - outer[side] + 40 : 0);
  port.scrollBy(overhang("right"), overhang("bottom"));
  if (new URLSearchParams(location.search).has("term")) box.scrollIntoView({ block: "nearest" });
}
