// Sorts, searches and pages each table. Only the rows on view are in the document, and cells are set as text.
for (const listing of document.querySelectorAll(".listing")) {
  const body = listing.querySelector("tbody");
  const pattern = body.rows[0];
  if (!pattern) continue;
  const headers = [...listing.querySelectorAll("th")];
  const search = listing.querySelector("input");
  const [count, more] = listing.querySelector(".more").children;
  const first = Number(listing.dataset.first);
  const total = Number(listing.dataset.total);
  let stored, lowered, ordered, shown = first;
  const rows = () => (stored ??= JSON.parse(listing.querySelector("script").textContent));

  function draw() {
    const wanted = search?.value.trim().toLowerCase();
    let found = (ordered ??= rows().map((_, index) => index));
    if (wanted) {
      lowered ??= rows().map((row) => row.join("\n").toLowerCase());
      found = found.filter((index) => lowered[index].includes(wanted));
    }
    body.replaceChildren(...found.slice(0, shown).map((index) => {
      const line = pattern.cloneNode(true);
      line.querySelectorAll("bdi").forEach((cell, at) => {
        cell.textContent = rows()[index][at];
        if (cell.dataset.value) cell.dataset.value = cell.textContent;
      });
      return line;
    }));
    const cut = rows().length < total ? ` (the first of ${total.toLocaleString("en")}; the files beside this one hold all)` : "";
    count.textContent = `${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}${cut}`;
    more.hidden = shown >= found.length;
  }

  function sortBy(header, at) {
    const numeric = header.classList.contains("n");
    const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = descending ? "descending" : "ascending";
    const keys = rows().map((row) => (numeric ? parseFloat(row[at].replace(/[,≈≥<>]/g, "")) : row[at]));
    const unknown = (key) => key === "–" || Number.isNaN(key);
    const compare = numeric ? (a, b) => a - b : new Intl.Collator().compare;
    ordered = keys.map((_, index) => index).sort(
      (a, b) => unknown(keys[a]) - unknown(keys[b]) || (descending ? -1 : 1) * compare(keys[a], keys[b]) || a - b,
    );
    draw();
  }

  headers.forEach((header, at) => header.querySelector("button").addEventListener("click", () => sortBy(header, at)));
  search?.addEventListener("input", () => { shown = first; draw(); });
  more.addEventListener("click", () => { shown += 50; draw(); });
  more.hidden = first >= total;
}
