// A report can hold dozens of charts, so each is drawn only when it comes near the screen or is printed.
function drawChart(box) {
  const source = box.querySelector(":scope > script");
  if (!source) return;
  source.remove();
  const { data, layout } = JSON.parse(source.textContent);
  const toImageButtonOptions = { format: "svg", filename: layout.meta || "figure" };
  Plotly.newPlot(box, data, layout, { displaylogo: false, responsive: true, modeBarButtons: [["toImage"]], toImageButtonOptions });
}

const charts = document.querySelectorAll(".chart");
const watcher = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => drawChart(entry.target)),
  { rootMargin: "200px" },
);
charts.forEach((box) => watcher.observe(box));
window.onbeforeprint = () => charts.forEach(drawChart);

document.querySelectorAll(".diagram").forEach(attachDiagram);

// A dot or a column of the grid leads to its group.
for (const mark of document.querySelectorAll('section[data-group=""] [data-pick]')) {
  const [group] = JSON.parse(mark.dataset.pick);
  mark.style.cursor = "pointer";
  mark.onclick = () => [...document.querySelectorAll("section")].find((part) => part.dataset.group === group).scrollIntoView();
}
