// Everything here adds to a page that is whole without it.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  function chart(plot) {
    const [tip, cursor] = [plot.querySelector(".tip"), plot.querySelector(".cursor")];
    const steps = all(".steps rect", plot).map((rect) => {
      const text = rect.textContent.trim();
      rect.replaceChildren(); // or the browser would show its own tip too
      return { rect, text, x: parseFloat(rect.getAttribute("x")) / 100 };
    });
    if (!steps.length) return;
    let picked = -1;
    function pick(at) {
      steps[picked]?.rect.classList.remove("picked");
      const step = steps[(picked = at)];
      tip.textContent = step?.text ?? "";
      cursor.setAttribute("visibility", step ? "visible" : "hidden");
      if (!step) return;
      step.rect.classList.add("picked");
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${step.x * 100}%`);
      const [x, room] = [step.x * plot.clientWidth, plot.clientWidth - tip.offsetWidth];
      tip.style.left = `${Math.max(0, Math.min(room, step.x > 0.5 ? x - tip.offsetWidth - 10 : x + 10))}px`;
    }
    function point(event) {
      const box = plot.getBoundingClientRect();
      const x = (event.clientX - box.left) / box.width;
      const pixels = (at) => Math.abs(steps[at].x - x) * box.width;
      const nearest = steps.reduce((best, _, at) => (pixels(at) < pixels(best) ? at : best), 0);
      pick(pixels(nearest) < 8 ? nearest : steps.findLastIndex((step) => step.x <= x));
    }
    plot.tabIndex = 0;
    plot.addEventListener("pointermove", point);
    plot.addEventListener("pointerdown", point);
    plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && pick(-1));
    plot.addEventListener("focus", () => picked < 0 && pick(steps.length - 1));
    plot.addEventListener("blur", () => pick(-1));
    plot.addEventListener("keydown", (event) => {
      const last = steps.length - 1;
      const moves = { ArrowLeft: Math.max(0, picked - 1), ArrowRight: Math.min(last, picked + 1), Home: 0, End: last, Escape: -1 };
      if (!(event.key in moves)) return;
      event.preventDefault();
      pick(moves[event.key]);
    });
  }

  function findings(section) {
    const FIRST = 20;
    const [body, more, status] = ["tbody", ".more", ".status"].map((selector) => section.querySelector(selector));
    const [search, selects] = [section.querySelector("input"), all("select", section)];
    const original = [...body.rows];
    const texts = new Map(original.map((row) => [row, row.textContent.toLowerCase()]));
    let unfolded = false;
    function filter() {
      const words = search.value.toLowerCase().split(/\s+/);
      let shown = 0;
      for (const row of body.rows) {
        const chosen = selects.every((select) => !select.value || row.dataset[select.name] === select.value);
        row.hidden = !(chosen && words.every((word) => texts.get(row).includes(word)));
        row.classList.toggle("beyond", !row.hidden && ++shown > FIRST && !unfolded);
      }
      status.textContent = shown < original.length ? `${shown} of ${original.length} match` : "";
      more.hidden = unfolded || shown <= FIRST;
      more.textContent = `Show all ${shown}`;
    }
    const collator = new Intl.Collator("en", { numeric: true });
    for (const head of all("thead th", section)) {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: head.textContent });
      head.replaceChildren(button);
      button.addEventListener("click", () => {
        const order = head.getAttribute("aria-sort");
        const descending = order ? order === "ascending" : "descending" in head.dataset;
        all("thead th", section).forEach((other) => other.removeAttribute("aria-sort"));
        head.setAttribute("aria-sort", descending ? "descending" : "ascending");
        const key = (row) => row.cells[head.cellIndex].dataset.key ?? row.cells[head.cellIndex].textContent.trim();
        body.append(...original.toSorted((a, b) => collator.compare(key(a), key(b)) * (descending ? -1 : 1)));
        filter();
      });
    }
    section.querySelector(".filters").addEventListener("input", filter);
    more.addEventListener("click", () => {
      const next = body.querySelector(".beyond");
      unfolded = true;
      filter();
      next.tabIndex = -1; // the button is gone, so the keyboard goes on from the first new row
      next.focus();
    });
    filter();
  }

  all("[data-scripted]").forEach((part) => (part.hidden = false));
  all(".plot").forEach(chart);
  all("#findings:has(table)").forEach(findings);
  addEventListener("beforeprint", () => all("details").forEach((details) => (details.open = true)));
})();
