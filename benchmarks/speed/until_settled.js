(text) => {
  const app = document.querySelector("[data-testid=stApp]");
  const state = () => app.dataset.testScriptState;
  window.settled = new Promise((resolve, reject) => {
    let began;
    const listening = new AbortController();
    const begin = ({ timeStamp }) => ((began = timeStamp), listening.abort());
    for (const kind of ["keydown", "click"]) {
      document.addEventListener(kind, begin, { capture: true, signal: listening.signal });
    }
    const check = () => {
      if (state() === "notRunning" && app.textContent.includes(text)) {
        setTimeout(() => resolve(performance.now() - began));
      } else requestAnimationFrame(check);
    };
    const running = new MutationObserver(() => began && (running.disconnect(), check()));
    running.observe(app, { attributeFilter: ["data-test-script-state"] });
    setTimeout(() => reject(new Error(`The page never showed ${text}`)), 60000);
  });
};
