([selector, wanted]) => {
  const roots = () => window.beholderGrids?.map((grid) => grid.root) ?? [document];
  const images = () => roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const old = new Map(images().map((image) => [image, image.src]));
  window.painted = new Promise((resolve) => {
    const listening = new AbortController();
    const watch = ({ timeStamp }) => {
      listening.abort();
      const fresh = images().filter((image) => !old.has(image) || old.get(image) !== image.src);
      const isDone = fresh.length >= wanted && fresh.every((i) => i.complete && i.naturalWidth);
      // A task that is queued in a frame runs once that frame has been painted.
      if (isDone) setTimeout(() => resolve(performance.now() - timeStamp));
      else requestAnimationFrame(() => watch({ timeStamp }));
    };
    for (const kind of ["keydown", "click"]) {
      document.addEventListener(kind, watch, { capture: true, signal: listening.signal });
    }
  });
};
