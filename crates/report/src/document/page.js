// Sorts a table by a click on a column's title, and filters the long ones.
"use strict";
const collator = new Intl.Collator("en", { numeric: true });

function sortBy(title, body) {
  const isText = title.classList.contains("t");
  const before = title.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : isText;
  for (const other of title.parentNode.cells) other.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const sign = ascending ? 1 : -1;
  const keyed = Array.from(body.rows, (row) => {
    const text = row.cells[title.cellIndex].textContent;
    return { row, text, number: parseFloat(text.replace("−", "-").replace("<", "")) };
  });
  // An undefined value goes last either way.
  const byNumber = (a, b) => isNaN(a.number) - isNaN(b.number) || sign * (a.number - b.number) || 0;
  keyed.sort(isText ? (a, b) => sign * collator.compare(a.text, b.text) : byNumber);
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
}

for (const figure of document.querySelectorAll("figure.table")) {
  const body = figure.querySelector("tbody");
  for (const title of figure.querySelectorAll("th")) {
    title.addEventListener("click", () => sortBy(title, body));
  }
  if (!figure.classList.contains("long")) continue;
  const filter = document.createElement("input");
  const prompt = `Filter the ${body.rows.length} rows`;
  Object.assign(filter, { type: "search", placeholder: prompt, ariaLabel: prompt });
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of body.rows) {
      const text = Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
  figure.querySelector(".rows").before(filter);
}
