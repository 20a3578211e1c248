// Which keys are a grid's, and what they do.

// Whether the user has typed something that they have not sent yet.
const typing = (window.beholderTyping ??= watchTyping());

function watchTyping() {
  const watched = { isUnsent: false };
  const sent = () => (watched.isUnsent = false);
  document.addEventListener("input", () => (watched.isUnsent = true), true);
  document.addEventListener("keydown", ({ key }) => key === "Enter" && sent(), true);
  document.addEventListener("pointerdown", sent, true);
  return watched;
}

function isBusyElsewhere() {
  return typing.isUnsent || document.activeElement?.closest("[data-testid=stPopoverBody], [role=dialog]");
}

function onKey(grid, event) {
  const [source] = event.composedPath();
  const isInside = grid.root.contains(source);
  const isIdle = source === document.body || source.matches?.("[data-testid=stMain]");
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (!(isInside || (isIdle && grids[0] === grid)) || event.altKey) return;
  if ((event.ctrlKey || event.metaKey) && key !== "z") return;
  if (source.tagName === "BUTTON" && (key === "Enter" || key === " ")) return;
  const act = keyAction(grid, key);
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) act();
}

function keyAction(grid, key) {
  if (key === "Enter" && grid.data.nextLabel) return () => grid.ask("next");
  if (!grid.tiles.length) return null;
  const choice = Object.keys(grid.choices).find((name) => grid.choices[name].keys.includes(key));
  if (choice) return () => (grid.choose(choice), grid.move(grid.cursor + 1));
  const action = grid.data.imageActions.find((name) => name[0].toLowerCase() === key);
  if (action) return () => (grid.dialog.close(), grid.ask(action, grid.image));
  return {
    ArrowRight: () => grid.move(grid.cursor + 1),
    ArrowLeft: () => grid.move(grid.cursor - 1),
    ArrowDown: () => grid.moveRow(1),
    ArrowUp: () => grid.moveRow(-1),
    " ": () => (grid.dialog.open ? grid.dialog.close() : grid.enlarge()),
    0: () => grid.isReview || grid.choose(null),
    a: () => grid.restButton.isConnected && grid.markRest(),
    z: () => grid.undo(),
  }[key];
}
