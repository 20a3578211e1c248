// Guards around Streamlit's own widgets.

if (!window.beholderGuards) {
  window.beholderGuards = true;
  const DOUBLE_CLICK_MS = 500;
  const NEAR_PIXELS = 8;
  let last = null;

  // A page can be redrawn between the clicks of a double click, with another button in that place.
  const dropSecondClick = (event) => {
    const isRepeat =
      last &&
      event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS &&
      Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < NEAR_PIXELS;
    if (!event.detail || !event.target.closest?.("button")) return;
    if (isRepeat) return event.stopPropagation(), event.preventDefault();
    last = event.target.closest('[class*="st-key-action-"]') && event;
  };
  document.addEventListener("click", dropSecondClick, true);

  // After Enter in the search box, keys are meant for the results.
  document.addEventListener("keyup", ({ key, target, isComposing }) => {
    if (key === "Enter" && !isComposing && target.matches?.(".st-key-concept input")) target.blur();
  });
}
