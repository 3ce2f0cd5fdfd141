"use strict";

const readout = document.getElementById("readout");
for (const bar of document.querySelectorAll(".bar")) {
  bar.addEventListener("pointerenter", () => (readout.textContent = bar.ariaLabel));
}

const section = document.getElementById("notes");
if (section) {
  const SHOWN_AT_FIRST = 8;
  const search = section.querySelector("input");
  const filters = [...section.querySelectorAll("[data-filter]")];
  const showAll = document.getElementById("all-notes");
  const notes = [...section.querySelectorAll("li")].map((row) => ({
    row,
    tags: ["", ...row.dataset.tags.split(" ")],
    text: row.textContent.toLowerCase(),
  }));
  let tag = "";
  let limit = SHOWN_AT_FIRST;

  const update = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const matching = notes.filter((note) => note.tags.includes(tag) && words.every((word) => note.text.includes(word)));
    const shown = new Set(matching.slice(0, limit));
    for (const note of notes) note.row.hidden = !shown.has(note);
    for (const filter of filters) filter.ariaPressed = filter.dataset.filter === tag;
    showAll.hidden = shown.size === matching.length;
    document.getElementById("note-list").hidden = !shown.size;
    document.getElementById("note-count").textContent = shown.size
      ? `Showing ${shown.size} of ${matching.length}.`
      : "No note matches.";
  };
  const onClick = (element, change) =>
    element.addEventListener("click", () => {
      change();
      update();
    });

  search.addEventListener("input", update);
  onClick(showAll, () => (limit = Infinity));
  for (const filter of filters) onClick(filter, () => (tag = filter.dataset.filter));
  // A link from the timeline must not lead to a note that a filter hides.
  for (const link of document.querySelectorAll('a[href^="#note-"]')) {
    onClick(link, () => ([tag, search.value, limit] = ["", "", Infinity]));
  }
  update();
}
