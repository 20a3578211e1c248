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

const parsed = (text) => {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
};

// Each profile's marks queue apart, so that those which cannot be sent hold up no others.
class Outbox {
  problems = new Map();
  listeners = new Set();
  #sending = new Set();
  #last = 0;

  get #all() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .sort()
      .map((key) => ({ key, ...parsed(localStorage.getItem(key)) }))
      .filter((event) => event.id);
  }

  waiting(profile) {
    return this.#all.filter((event) => event.profile === profile);
  }

  add(marks) {
    for (const mark of marks) {
      const id = randomId();
      this.#last = Math.max(this.#last + 1, Date.now() * 100);
      localStorage.setItem(`${PREFIX}${this.#last}.${id}`, JSON.stringify({ id, ...mark }));
    }
    this.send();
  }

  send() {
    for (const profile of new Set(this.#all.map((event) => event.profile))) this.#send(profile);
  }

  // One request at a time, so that the log has the marks in the order in which they were made.
  async #send(profile) {
    const events = this.waiting(profile).slice(0, 500);
    if (this.#sending.has(profile) || !events.length) return;
    this.#sending.add(profile);
    const { refused, error } = await post("beholder/marks", events)
      .then((response) => response.json())
      .catch(() => ({ error: "Beholder cannot be reached. Trying again." }));
    this.problems.set(profile, error);
    if (refused) for (const event of events) localStorage.removeItem(event.key);
    for (const listener of this.listeners) listener(refused ? events : [], refused ?? []);
    if (!refused) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    this.#sending.delete(profile);
    this.#send(profile);
  }
}

const outbox = (window.beholderOutbox ??= new Outbox());
