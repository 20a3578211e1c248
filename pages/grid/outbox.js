// Marks on their way to the server. Each stays in localStorage until the server has committed it,
// so a reload or a dropped connection loses none, and its id lets it be sent any number of times.

const PREFIX = "beholder.mark.";
const RETRY_MS = 1000;

const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("-");

const post = (address, events) =>
  fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(events),
    signal: AbortSignal.timeout(15000),
  });

class Outbox {
  problem = "";
  listeners = new Set();
  #sending = false;
  #last = 0;

  get waiting() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .sort()
      .map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }))
      .filter((event) => event.id);
  }

  add(marks) {
    for (const mark of marks) {
      const id = randomId();
      this.#last = Math.max(this.#last + 1, Date.now() * 100);
      localStorage.setItem(`${PREFIX}${this.#last}.${id}`, JSON.stringify({ id, ...mark }));
    }
    this.send();
  }

  // One request at a time, so that the log has the marks in the order in which they were made.
  async send() {
    const events = this.waiting.slice(0, 500);
    if (this.#sending || !events.length) return;
    this.#sending = true;
    const refused = await this.#post(events);
    if (refused) for (const event of events) localStorage.removeItem(event.key);
    for (const listener of this.listeners) listener(refused ? events : [], refused ?? []);
    if (!refused) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    this.#sending = false;
    this.send();
  }

  // The ids that the server will never take, or null if the events must be sent again.
  async #post(events) {
    try {
      const response = await post("beholder/marks", events);
      const answer = await response.json();
      this.problem = answer.error ?? "";
      return response.status === 422 ? events.map((event) => event.id) : (answer.refused ?? null);
    } catch {
      this.problem = "Beholder cannot be reached. Trying again.";
      return null;
    }
  }
}

const outbox = (window.beholderOutbox ??= new Outbox());
