// Shows HTML from the server, and reports clicks on whatever has data-pick, data-sort, data-page or data-open.

const PIXELS_PER_MM = 96 / 25.4;

async function saveChart({ chart: key, name, format }, fields) {
  if (!fields.every((field) => field.reportValidity())) return;
  const chart = document.querySelector(`.st-key-${key} .js-plotly-plot`);
  const ink = (_, value) => (value === chart._fullLayout.font.color ? "#1d2429" : value);
  const { template, annotations = [], ...own } = JSON.parse(JSON.stringify(chart.layout, ink));
  const paper = { paper_bgcolor: "#fff", plot_bgcolor: "#fff", font: { family: "Arial, sans-serif", color: "#1d2429" } };
  const unselected = (parts) => parts.filter((part) => part.name !== "gf-selection"); // SELECTION in figures/style.py
  const figure = { data: unselected(chart.data), layout: { ...own, ...paper, annotations: unselected(annotations) } };
  const [width, height] = fields.map((field) => Math.round(field.value * PIXELS_PER_MM));
  const size = { width: width || chart.clientWidth, height: height || chart.clientHeight, scale: format === "png" ? 300 / 96 : 1 };
  saveUrl(await window.Plotly.toImage(figure, { format, ...size }), `${name}.${format}`);
}

// Streamlit remembers light or dark for the one address that was loaded. Remember it for every page.
window.onpagehide = () => {
  const key = (url) => `stActiveTheme-${new URL(url).pathname}-v2`;
  const theme = localStorage.getItem(key(performance.getEntriesByType("navigation")[0].name));
  if (theme) for (const link of document.querySelectorAll(".st-key-navigation a")) localStorage.setItem(key(link.href), theme);
};

// Streamlit fetches plotly when it first shows a plot, and its first plot is slow. Do both while the user reads.
async function warmUpPlotly() {
  if (document.querySelector('[data-test-script-state="running"]')) return setTimeout(warmUpPlotly, 500);
  await import(new URL(PLOTLY_SCRIPT, document.querySelector('script[type="module"][src]').src));
  if (document.querySelector(".js-plotly-plot")) return;
  const dots = { x: [1, 2], y: ["a", "b"], mode: "markers", marker: { color: [1, 2], showscale: true } };
  await window.Plotly.toImage({ data: [dots], layout: { showlegend: true, yaxis: { automargin: true } } }, { format: "svg" });
}
if (PLOTLY_SCRIPT) setTimeout(warmUpPlotly, 500);

const CLICKABLE = "[data-pick], [data-sort], [data-page], [data-open], [data-chart]";
const controlsOf = (root) => [...root.querySelectorAll("[tabindex], button:enabled, input, a")];

// What a control is from one draw to the next. The pager's buttons keep their words, while their pages change.
function identity(control) {
  const { pick, sort, open } = control.dataset;
  return JSON.stringify([pick, sort, open, control.matches("button") && control.textContent]);
}

// The control that had the focus last. It outlives its view, which Streamlit may build anew.
let focused = null;
document.addEventListener("pointerdown", () => (focused = null), true);
document.addEventListener("focusin", () => (focused = null), true);

// After a link in a page has led to another page, Tab goes on from the top of the new one.
let pageOfFocus = location.pathname;
document.addEventListener("focusin", () => (pageOfFocus = location.pathname), true);
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Tab" || pageOfFocus === location.pathname || target.closest('[data-testid="stSidebar"]')) return;
  const title = document.querySelector("main h1");
  if (title) Object.assign(title, { tabIndex: -1 }).focus();
});

// If the control is gone, as Next is on the last page, its neighbour takes the focus.
function restoreFocus(root, key) {
  if (focused?.key !== key || document.activeElement !== document.body) return;
  const controls = controlsOf(root);
  const distance = (control) => Math.abs(controls.indexOf(control) - focused.place);
  const same = controls.filter((control) => identity(control) === focused.identity);
  const [nearest] = (same.length ? same : controls).toSorted((a, b) => distance(a) - distance(b));
  nearest?.focus({ preventScroll: !focused.byKeyboard, focusVisible: focused.byKeyboard });
}

function redraw(root, html) {
  const typed = [...root.querySelectorAll(".size input")].map((field) => field.value);
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const [filling, diagram] = [root.querySelector(".diagram:not(.still):fullscreen"), fresh.querySelector(".diagram")];
  if (filling && diagram) filling.replaceChildren(...diagram.children); // to replace the frame would end full screen
  else root.replaceChildren(fresh);
  root.querySelectorAll(".size input").forEach((field, place) => (field.value = typed[place] ?? ""));
  root.querySelectorAll(".diagram").forEach(attachDiagram);
}

// Whether a click is the end of a drag or a double click that selected some of the target's text.
function selectedText(click, press, target) {
  const dragged = press && Math.hypot(click.clientX - press.clientX, click.clientY - press.clientY) > 4;
  const selection = getSelection();
  return click.detail && (dragged || click.detail > 1) && String(selection) && selection.containsNode(target, true);
}

export default function ({ data, key, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".gf");
  if (data.cookie) document.cookie = data.cookie;
  root.noteFocus ??= ({ target }) => {
    const place = controlsOf(root).indexOf(target);
    focused = { key, place, identity: identity(target), byKeyboard: target.matches(":focus-visible") };
  };
  root.addEventListener("focusin", root.noteFocus);
  if (root.shown !== data.html) {
    redraw(root, (root.shown = data.html));
    restoreFocus(root, key);
  }

  function act(target) {
    if (target.dataset.chart) return saveChart(target.dataset, [...root.querySelectorAll(".size input")]);
    if (target.matches("tr[data-pick]")) {
      root.querySelector("tr.selected")?.classList.remove("selected");
      target.classList.add("selected");
      root.shown = null;
    }
    setTriggerValue("click", { ...target.dataset });
  }
  root.onpointerdown = (event) => (root.press = event);
  root.onclick = (event) => {
    const target = event.target.closest(CLICKABLE);
    if (target && !selectedText(event, root.press, target)) act(target);
  };
  root.onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches(`:is(${CLICKABLE}):not(button)`)) return;
    event.preventDefault();
    act(event.target);
  };
}
