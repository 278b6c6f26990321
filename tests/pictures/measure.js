// Measures each page that the test has put in a frame, and leaves the results as the only text of this document.
function measure(frame) {
  const page = frame.contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const boxOf = (element) => element.getBoundingClientRect();
  const isDrawn = (element) => boxOf(element).width > 0 && boxOf(element).height > 0;
  const styleOf = (element) => frame.contentWindow.getComputedStyle(element);
  const isColoured = (element) => styleOf(element).getPropertyValue("--c") !== "";
  const count = (selector) => all(selector).filter(isDrawn).filter(isColoured).length;
  const isWithin = (inner, outer) =>
    inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
  const waiterAt = (y) => all(".waiter").find((box) => boxOf(box).top - 1 <= y && y <= boxOf(box).bottom + 1);
  const nameAt = (y) => waiterAt(y)?.querySelector("b").textContent;

  return {
    verdict: page.querySelector("h1").textContent,
    text: page.body.textContent,
    sections: all("section").filter(isDrawn).map((section) => section.id),
    tags: [...new Set(all("*").map((element) => element.localName))],
    links: all("[href], [src]").map((element) => element.getAttribute("href") ?? element.getAttribute("src")),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    cells: count(".heat i[title]"),
    cellsThatOverflow: count(".heat .over"),
    strips: count(".timeline path"),
    dots: all(".roofline > svg .dot").map((dot) => isWithin(boxOf(dot), boxOf(dot.ownerSVGElement))),
    // What each arrow says, and what the boxes at its ends do.
    arrows: all(".straight, .round").map((arrow) => {
      const ends = [nameAt(boxOf(arrow).top), nameAt(boxOf(arrow).bottom)];
      return [arrow.title, (arrow.classList.contains("down") ? ends : ends.reverse()).join(" waits for ")];
    }),
  };
}

window.addEventListener("load", () => {
  const results = [...document.querySelectorAll("iframe")].map((frame) => [frame.id, measure(frame)]);
  document.body.textContent = JSON.stringify(Object.fromEntries(results));
});
