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

  // A cell has an address in its own letters, and without the site's name. A pasted one may have more.
  function spellings(typed) {
    let address = typed.replace(/^(https?:\/\/)?(www\.)?/, "").replace(/#.*/, "");
    try { address = decodeURIComponent(address).toLowerCase(); } catch { /* A lone % is a letter. */ }
    const { site } = listing.dataset;
    const own = site && `${address}/`.startsWith(`${site}/`);
    const path = (own ? address.slice(site.length) : address).replace(/\/$/, "");
    return [typed, path || (own ? "/ (home page)" : typed)];
  }

  function draw() {
    const typed = search?.value.trim().toLowerCase();
    const wanted = typed ? spellings(typed) : [];
    const holds = (text) => wanted.some((each) => text.includes(each));
    let found = (ordered ??= rows().map((_, index) => index));
    if (typed) {
      lowered ??= rows().map((row) => `\n${row.join("\n").toLowerCase()}\n`);
      // Rows with just that cell come first: /boots before /boots/care.
      const whole = wanted.flatMap((each) => ["", "/", " (likely)", "/ (likely)"].map((end) => `\n${each}${end}\n`));
      const [exact, partial] = [[], []];
      for (const index of found) {
        if (holds(lowered[index])) (whole.some((cell) => lowered[index].includes(cell)) ? exact : partial).push(index);
      }
      found = exact.concat(partial);
    }
    body.replaceChildren(...found.slice(0, shown).map((index) => {
      const line = pattern.cloneNode(true);
      line.querySelectorAll("bdi").forEach((cell, at) => {
        cell.textContent = rows()[index][at];
        if ("value" in cell.dataset) cell.dataset.value = cell.textContent;
        cell.closest("details")?.toggleAttribute("open", holds(cell.textContent.toLowerCase()));
      });
      return line;
    }));
    const cut = rows().length < total ? ` (the first of ${total.toLocaleString("en")}; the files beside this one hold all)` : "";
    const tally = `${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
    count.textContent = (found.length ? tally : "Nothing matches") + cut;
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
