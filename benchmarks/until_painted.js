(selector) => {
  const images = () =>
    window.beholderGrids.flatMap((grid) => [...grid.root.querySelectorAll(selector)]);
  const old = new Set(images());
  window.painted = new Promise((resolve) => {
    const watch = ({ timeStamp }) => {
      const fresh = images().filter((image) => !old.has(image));
      const isDone = fresh.length && fresh.every((image) => image.complete);
      if (isDone) resolve(performance.now() - timeStamp);
      else requestAnimationFrame(() => watch({ timeStamp }));
    };
    document.addEventListener("keydown", watch, { once: true, capture: true });
  });
};
