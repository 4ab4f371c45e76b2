// Shows HTML from the server, and reports clicks on whatever has data-pick, data-sort or data-page.

async function saveChart(key, format) {
  const chart = document.querySelector(`.st-key-${key} .js-plotly-plot`);
  const ink = (_, value) => (value === chart._fullLayout.font.color ? "#1d2429" : value);
  const layout = JSON.parse(JSON.stringify(chart.layout, ink));
  const { template, ...own } = layout;
  const paper = { paper_bgcolor: "#fff", plot_bgcolor: "#fff", font: { family: "Arial, sans-serif", color: "#1d2429" } };
  const size = { width: chart.clientWidth, height: chart.clientHeight, scale: format === "png" ? 3 : 1 };
  saveUrl(await window.Plotly.toImage({ data: chart.data, layout: { ...own, ...paper } }, { format, ...size }), `${key}.${format}`);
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
    root.innerHTML = root.shown = data.html;
    root.querySelectorAll(".diagram").forEach(attachDiagram);
  }
  if (data.cookie) document.cookie = data.cookie;
  root.onclick = (event) => {
    const target = event.target.closest("[data-pick], [data-sort], [data-page], [data-chart]");
    if (!target || String(getSelection())) return;
    const { chart, format } = target.dataset;
    if (chart) return saveChart(chart, format);
    if (target.matches("tr")) {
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
