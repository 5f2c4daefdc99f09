// Runs before the page, uses it as a reader would, and leaves what it found in the document.
const found = { errors: [], requests: [], overlapping: [], clipped: [], missorted: [], labels: 0, sorted: 0 };
addEventListener("error", (event) => found.errors.push(event.message ?? "a load failed"), true);
addEventListener("securitypolicyviolation", (event) => found.requests.push(event.blockedURI));
window.alert = () => found.errors.push("alert");
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

function checkLabels(svg) {
  const frame = svg.getBoundingClientRect();
  const labels = all("text", svg).map((label) => [label.textContent, label.getBoundingClientRect()]);
  found.labels += labels.length;
  labels.forEach(([text, a], index) => {
    const beyond = Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom);
    if (beyond > 0.5) found.clipped.push(text);
    for (const [other, b] of labels.slice(0, index)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 1 && down > 1) found.overlapping.push([text, other]);
    }
  });
  const xml = new DOMParser().parseFromString(svg.outerHTML, "image/svg+xml");
  found.errors.push(...all("parsererror", xml).map((error) => error.textContent));
}

function checkSorting(title) {
  for (const sign of [-1, 1]) {
    title.querySelector("button").click();
    const shown = all("tbody tr", title.closest("table")).map((row) => row.cells[title.cellIndex].firstChild.data);
    const values = shown.filter((text) => text !== "n/a").map((text) => sign * parseFloat(text.replace(/[−]/, "-").replace("<", "")));
    const undefinedLast = shown.slice(values.length).every((text) => text === "n/a");
    if (!undefinedLast || !values.every((value, at) => at === 0 || values[at - 1] <= value)) found.missorted.push(title.textContent);
  }
  found.sorted += 1;
}

addEventListener("load", () => setTimeout(() => {
  all("svg").forEach(checkLabels);
  all("th:not(.t)").forEach(checkSorting);
  found.requests.push(...performance.getEntriesByType("resource").map((entry) => entry.name));
  found.scripts = document.scripts.length;
  found.scrollsSideways = document.documentElement.scrollWidth > innerWidth;
  found.cells = [...new Set(all("td.t").map((cell) => cell.textContent))];
  const figure = (file) => document.querySelector(`[data-file="${file}"]`)?.closest("figure");
  const curves = all("polyline", figure("figures/roc.svg") ?? document.head).filter((line) => line.points.length > 100);
  found.curveStyles = new Set(curves.map((line) => line.getAttribute("stroke") + line.getAttribute("stroke-dasharray"))).size;
  const filter = figure("tables/columns.csv")?.querySelector("input");
  if (filter) {
    filter.value = "DISEASE-0012";
    filter.dispatchEvent(new Event("input"));
    found.filtered = all("tbody tr", filter.parentNode).filter((row) => row.offsetHeight > 0).length;
  }
  const result = Object.assign(document.createElement("script"), { type: "application/" + "json" });
  result.textContent = JSON.stringify(found).replaceAll("<", "\\u003c");
  document.body.append(result);
}));
