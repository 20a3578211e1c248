// What a grid asks of its page: the next batch, an action on an image, or a refresh.

const REFRESH_MS = 120;
const RESEND_MS = 1500;
const TELL_MS = 40;

class Requests {
  pending = null;
  at = null; // The view that a shortcut last led to.
  #grid;
  #told = null;
  #refreshTimer;
  #resendTimer;

  constructor(grid) {
    this.#grid = grid;
  }

  stop() {
    clearTimeout(this.#refreshTimer);
    clearTimeout(this.#resendTimer);
  }

  ask(action, image) {
    if (this.pending) return;
    this.pending = { id: randomId(), view: this.#grid.data.view, action, image };
    this.resend();
  }

  // Streamlit may drop a quick event, so a request is repeated until the page has handled it.
  resend() {
    if (!this.pending) return;
    this.stop();
    if (this.#grid.isLeaving && this.shortcut && !this.pending.failed) return this.#takeShortcut();
    if (this.#grid.unsent.length) return; // Its answer must rest on every mark.
    this.#tell();
    this.setStateValue("request", { ...this.pending, attempt: randomId() });
    this.#resendTimer = setTimeout(() => this.resend(), RESEND_MS);
  }

  refresh() {
    clearTimeout(this.#refreshTimer);
    this.#refreshTimer = setTimeout(() => this.setStateValue("saved", randomId()), REFRESH_MS);
  }

  // Marks that are still on their way go along, so that this need not wait for them.
  async #takeShortcut() {
    const request = this.pending;
    if (request.sent) return;
    request.sent = true;
    const data = await post(`${this.shortcut}/${request.view}`, this.#grid.unsent)
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (this.pending !== request) return;
    request.failed = !data;
    if (!data) return this.resend();
    this.pending = null;
    this.at = data.view;
    this.#grid.show(data);
    const address = new URL(location); // So that a reload comes back here at once.
    address.searchParams.set("round", data.view);
    history.replaceState(history.state, "", address);
    // The page is told once the images are on screen, as its run would hold them up.
    const images = [...this.#grid.body.querySelectorAll("img")];
    await Promise.allSettled(images.map((image) => image.decode()));
    setTimeout(() => this.#tell(), TELL_MS);
  }

  #tell() {
    if (this.at !== this.#told) this.setStateValue("at", (this.#told = this.at));
  }
}
