// Guards around Streamlit's own widgets.

if (!window.beholderGuards) {
  window.beholderGuards = true;
  const DOUBLE_CLICK_MS = 500;
  const NEAR_PIXELS = 8;
  const ONCE = '[class*="st-key-action-"], [class*="st-key-view-"], .grid .action, .grid .primary';
  let last = null;

  // A page can be redrawn between the clicks of a double click, with something else in that place.
  const dropSecondClick = (event) => {
    const isRepeat =
      last &&
      event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS &&
      Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < NEAR_PIXELS;
    if (!event.detail) return; // It came from the keyboard.
    if (isRepeat) return event.stopPropagation(), event.preventDefault();
    last = event.composedPath()[0].closest?.("button")?.closest(ONCE) && event;
  };
  document.addEventListener("click", dropSecondClick, true);
  document.addEventListener("keydown", () => (last = null), true);

  // After Enter in the search box, keys are meant for the results.
  document.addEventListener("keyup", ({ key, target, isComposing }) => {
    if (key === "Enter" && !isComposing && target.matches?.(".st-key-concept input")) target.blur();
  });
}
