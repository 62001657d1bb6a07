"""On a small laptop and on a phone, no label breaks or spills, and no control covers another."""

import re

import pytest

from lapcraft.apps.studio.rooms import ROOMS

_FAULTS = """(room) => {
  const faults = [], range = new Range();
  for (const each of document.querySelectorAll("details")) each.open = true;
  const labels = `#room-${room} :is(button, dt, .tiles dd, .slider, .legend, figcaption, th)`;
  for (const label of document.querySelectorAll(`${labels}, .top button`)) {
    const box = label.getBoundingClientRect();
    if (!box.width || label.matches(".keep-tile")) continue;
    if (box.right > innerWidth) faults.push(`off the page: ${label.ariaLabel ?? label.innerText}`);
    const texts = document.createTreeWalker(label, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      if (getComputedStyle(texts.currentNode.parentElement).position === "absolute") continue;
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/[\\p{L}\\d.]+/gu)) {
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        const [first, second] = range.getClientRects();
        if (second || first?.right > box.right + 1) faults.push(`broken: ${word}`);
      }
    }
  }
  const laid = `#room-${room} :is(.live-hud > *, .live-tools, .live-transport, .zoom, .pad,
    .start-prompt, .hand-hint, .toolbar, .board > .chosen, .hint, .curves .segments)`;
  const parts = [...document.querySelectorAll(laid)].map((it) => [it, it.getBoundingClientRect()]);
  for (const [at, [one, a]] of parts.entries()) {
    for (const [other, b] of parts.slice(0, at)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (Math.min(across, down) > 1) faults.push(`${one.className} covers ${other.className}`);
    }
  }
  return faults;
}"""


@pytest.mark.parametrize("room", ROOMS)
def test_every_label_is_whole_and_in_sight(visit, room):
    page = visit(room)
    view = page.locator(f"#room-{room}")
    if room == "tracks":
        view.get_by_role("button", name="Arena").click()
        view.get_by_role("button", name="Waypoint").wait_for()
        view.locator("canvas").press("]")
    elif room == "keep":
        view.locator(".keep-tile").first.click()
        view.locator(".keep-details h3").wait_for()
    else:
        view.get_by_role("button", name="Add boxes").click()
        view.locator(".stage dd, .stage b").filter(has_text=re.compile(r"[1-9]")).first.wait_for()
    for width, height in ((1024, 768), (768, 1024), (390, 800), (360, 640)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(_FAULTS, room) == [], width
