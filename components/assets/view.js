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

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".gf");
  if (root.shown !== data.html) {
    const typed = [...root.querySelectorAll(".size input")].map((field) => field.value);
    root.innerHTML = root.shown = data.html;
    root.querySelectorAll(".size input").forEach((field, place) => (field.value = typed[place] ?? ""));
    root.querySelectorAll(".diagram").forEach(attachDiagram);
  }
  if (data.cookie) document.cookie = data.cookie;
  root.onclick = (event) => {
    const target = event.target.closest("[data-pick], [data-sort], [data-page], [data-open], [data-chart]");
    if (!target || String(getSelection())) return;
    if (target.dataset.chart) return saveChart(target.dataset, [...root.querySelectorAll(".size input")]);
    if (target.matches("tr[data-pick]")) {
      root.querySelector("tr.selected")?.classList.remove("selected");
      target.classList.add("selected");
      root.shown = null;
    }
    setTriggerValue("click", { ...target.dataset });
  };
  root.onkeydown = (event) => {
    if (event.key === "Enter" && !event.target.matches("button, a")) root.onclick(event);
  };
}
