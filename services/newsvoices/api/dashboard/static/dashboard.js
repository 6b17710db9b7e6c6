// Every page works without this script. It draws the trend and smooths the forms.
"use strict";

const trend = document.getElementById("trend");
if (trend) {
  const { data, layout } = JSON.parse(document.getElementById("trend-figure").textContent);
  Plotly.newPlot(trend, data, layout, { displayModeBar: false, responsive: true });
  trend.on("plotly_click", ({ points }) => location.assign(points[0].customdata));
}

// One menu is open at a time, and Escape or a click elsewhere closes it.
const openMenus = () => document.querySelectorAll(".menu[open]");
document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) menu.open = menu.contains(target);
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// Empty filters stay out of the address.
document.querySelector(".filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

// In an audit, a name in the spare row makes it a source, and a new spare row follows.
document.getElementById("sources")?.addEventListener("input", ({ target, currentTarget: rows }) => {
  const row = target.closest(".source");
  if (row !== rows.lastElementChild) return;
  if (target.name === "name") row.querySelector("select").value = "unknown";
  rows.append(document.getElementById("spare-source").content.cloneNode(true));
});
