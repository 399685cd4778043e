// Says so above a table that has columns out of view.
for (const table of document.querySelectorAll(".table")) {
  new ResizeObserver(() => {
    table.previousElementSibling.hidden = table.scrollWidth <= table.clientWidth;
  }).observe(table);
}
