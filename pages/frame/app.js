// Guards around Streamlit's own widgets.

if (!window.beholderGuards) {
  window.beholderGuards = true;
  const DOUBLE_CLICK_MS = 500;
  const NEAR_PIXELS = 8;
  const ONCE = '[class*="st-key-action-"], [class*="st-key-view-"], .grid .action, .grid .primary';
  const PICKER = "[data-testid=stSelectbox] input";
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

  // After Enter in the search box, or a choice from a list, keys are meant for the images.
  const release = (fields) =>
    setTimeout(() => document.activeElement?.matches(fields) && document.activeElement.blur(), 50);
  document.addEventListener("keyup", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) release(`.st-key-concept input, ${PICKER}`);
  });
  document.addEventListener("pointerup", (event) => event.target.closest?.("[role=option]") && release(PICKER), true);
}
