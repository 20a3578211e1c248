// The grid: its cursor, marks and undo.

// The page's grids, the one that gets the keys first.
const grids = (window.beholderGrids ??= []);

class Grid {
  tiles = [];
  cursor = 0;
  made = new Map(); // Marks that the page may not know of yet.
  undoable = [];
  refusal = "";
  listening = new AbortController();
  requests = new Requests(this);

  constructor(parent) {
    this.parent = parent;
    this.summary = element("strong", { className: "summary" });
    this.status = element("span", { className: "status", role: "status" });
    this.buttons = element("span", { className: "buttons" });
    this.toolbar = element("div", { className: "toolbar" }, this.summary, this.status, this.buttons);
    this.body = element("div");
    this.help = element("p", { className: "help" });
    this.dialog = element("dialog", { ariaLabel: "Enlarged image" });
    this.dialog.onclick = (event) => event.target === this.dialog && this.dialog.close();
    this.dialog.onclose = () => this.move(this.cursor);
    this.root = element("div", { className: "grid" }, this.toolbar, this.body, this.help, this.dialog);
    this.root.onpointerdown = () => this.takeKeys();
    parent.append(this.root);
    grids.push(this);
    const { signal } = this.listening;
    document.addEventListener("keydown", (event) => onKey(this, event), { signal });
    window.addEventListener("storage", this.onOtherTab, { signal });
    window.addEventListener("focus", () => this.data.target && this.requests.refresh(), { signal });
    outbox.listeners.add(this.onSent);
    outbox.send();
  }

  destroy() {
    this.listening.abort();
    outbox.listeners.delete(this.onSent);
    grids.splice(grids.indexOf(this), 1);
    this.requests.stop();
    this.root.remove();
  }

  takeKeys() {
    grids.unshift(...grids.splice(grids.indexOf(this), 1));
  }

  update({ data, setStateValue }) {
    Object.assign(this.requests, { setStateValue, shortcut: data.shortcut });
    // Until the page has heard where a shortcut led, what it sends is out of date.
    if (!this.requests.at || this.requests.at === data.at) this.show(data);
  }

  show(data) {
    const isNewView = data.view !== this.data?.view;
    this.data = data;
    if (isNewView || this.requests.pending?.id === data.handled) this.requests.pending = null;
    if (isNewView) {
      Object.assign(this, { cursor: 0, made: new Map(), undoable: [], since: performance.now() });
      this.refusal = "";
      this.dialog.close();
    }
    const layout = JSON.stringify([data.view, data.imageActions, data.sections.map((s) => s.images)]);
    if (layout !== this.layout) this.build(isNewView);
    this.layout = layout;
    this.paint();
  }

  build(isNewView) {
    const { sections, pictures, thumbnails, target, nextLabel, imageActions } = this.data;
    const takesFocus = isNewView && this.data.takesKeys && !isBusyElsewhere();
    const hadFocus = takesFocus || this.root.matches(":focus-within");
    const { choices } = this;
    this.tiles = [];
    const tile = (image) => {
      const at = this.tiles.length;
      const here = (act) => (value) => (this.move(at), act(value));
      const mark = target && here((judgment) => this.toggle(judgment));
      const actions = imageActions.map((name) => [name, here(() => this.ask(name, image))]);
      const enlarge = here(() => this.enlarge());
      this.tiles.push(tileElement(pictures[image], thumbnails[image], { choices, mark, enlarge, actions }));
      return this.tiles[at];
    };
    const section = ({ title, images }) =>
      element(
        "section",
        { className: title ? "row" : "" },
        title && element("header", {}, element("strong", {}, title), element("span")),
        element("div", { className: "tiles" }, ...images.map(tile)),
      );
    this.body.replaceChildren(...sections.map(section));
    this.undoButton = button("Undo", "Z", () => this.undo());
    this.restButton = button("The rest are irrelevant", "A", () => this.markRest());
    this.nextButton = button(nextLabel, "Enter", () => this.ask("next"), "primary");
    const isSifting = Boolean(target && nextLabel && !this.isReview);
    this.root.classList.toggle("sifting", isSifting);
    this.buttons.replaceChildren(
      ...(target ? [this.undoButton] : []),
      ...(isSifting ? [this.restButton] : []),
      ...(nextLabel ? [this.nextButton] : []),
    );
    this.help.textContent = [
      ...Object.values(choices).map(({ keys, name }) => `${keys[0].toUpperCase()} ${name}`),
      ...(this.isReview ? [] : ["0 Clear"]),
      "Arrows Move",
      "Space Enlarge",
      ...imageActions.map((name) => `${name[0]} ${name}`),
    ].join("  ·  ");
    this.root.style.setProperty("--across", this.data.across);
    if (this.data.reveal) requestAnimationFrame(() => this.root.scrollIntoView({ block: "nearest" }));
    this.help.hidden = !target;
    this.cursor = Math.min(this.cursor, Math.max(this.tiles.length - 1, 0));
    if (hadFocus) this.focusCursor();
    if (hadFocus && isNewView && this.root.getBoundingClientRect().top < 0) this.move(0);
  }

  paint() {
    const { sections, pictures, target, summary } = this.data;
    const own = this.unsent;
    for (const event of own) this.made.set(event.image, event.judgment);
    const waiting = new Set(own.map((event) => event.image));
    const labels = sections.flatMap((s) => s.images.map((_, at) => s.labels[at] ?? ""));
    this.tiles.forEach((tile, at) => {
      const { image } = tile.dataset;
      paintTile(tile, pictures[image].file, this.markOf(image), waiting.has(image));
      setText(tile.querySelector(".label"), labels[at]);
      tile.classList.toggle("cursor", at === this.cursor && Boolean(target));
      tile.tabIndex = at === this.cursor ? 0 : -1;
    });
    [...this.body.children].forEach((section, at) => {
      section.querySelector("header span")?.replaceChildren(sections[at].note);
    });
    if (this.dialog.open) paintMark(this.dialog, this.markOf(this.image), waiting.has(this.image));
    const problem = (own.length && outbox.problems.get(target.profile)) || this.refusal;
    const progress = own.length ? `${own.length} not saved yet.` : this.made.size ? "All saved" : "";
    this.status.textContent = this.refusal || `${progress} ${problem}`.trim();
    this.status.classList.toggle("problem", Boolean(problem));
    setText(this.summary, summary);
    this.toolbar.hidden = !summary && !this.buttons.children.length;
    this.undoButton.disabled = !this.undoable.length;
    this.restButton.disabled = !this.unmarked.length;
    this.nextButton.ariaBusy = Boolean(this.requests.pending);
  }

  get unsent() {
    return this.data.target ? outbox.waiting(this.data.target.profile) : [];
  }

  get isReview() {
    return this.data.target?.origin === "review";
  }

  // A key that is pressed now is meant for the next images, and must not change these.
  get isLeaving() {
    return this.requests.pending?.action === "next";
  }

  get choices() {
    return this.isReview ? REVIEWS : JUDGMENTS;
  }

  get image() {
    return this.tiles[this.cursor]?.dataset.image;
  }

  get unmarked() {
    return Object.keys(this.data.pictures).filter((image) => !this.markOf(image));
  }

  markOf(image) {
    return this.made.has(image) ? this.made.get(image) : (this.data.marks[image] ?? null);
  }

  focusCursor() {
    this.tiles[this.cursor]?.focus({ preventScroll: true });
  }

  move(to) {
    this.cursor = Math.max(0, Math.min(this.tiles.length - 1, to));
    if (this.dialog.open) return this.enlarge();
    this.focusCursor();
    this.tiles[this.cursor]?.scrollIntoView({ block: "nearest" });
    this.paint();
  }

  moveRow(direction) {
    const from = this.tiles[this.cursor].getBoundingClientRect();
    const distances = this.tiles.map((tile) => {
      const { top, left } = tile.getBoundingClientRect();
      const down = (top - from.top) * direction;
      return down > 1 ? down * 1e4 + Math.abs(left - from.left) : Infinity;
    });
    const nearest = Math.min(...distances);
    if (nearest < Infinity) this.move(distances.indexOf(nearest));
  }

  // `changes` are [image, judgment] pairs.
  commit(changes, about) {
    this.refusal = "";
    const marks = changes.map(([image, judgment]) => ({ image, judgment, ...about }));
    outbox.add(marks.map((mark) => ({ ...this.data.target, ...mark })));
    this.since = performance.now();
    this.paint();
  }

  choose(choice) {
    const listed = this.data.marks[this.image];
    const flipped = listed === "relevant" ? "irrelevant" : "relevant";
    this.mark([this.image], { keep: listed, flip: flipped }[choice] ?? choice);
  }

  mark(images, judgment) {
    // In a review, giving the same mark again is what confirms it.
    const changed = images.filter((image) => this.isReview || this.markOf(image) !== judgment);
    if (!this.data.target || !changed.length || this.isLeaving) return;
    const before = changed.map((image) => [image, this.markOf(image)]);
    this.undoable.push({ before, cursor: this.cursor });
    const spent = Math.min(Math.round((performance.now() - this.since) / changed.length), 2e9);
    this.commit(changed.map((image) => [image, judgment]), { milliseconds: spent });
  }

  // The second click of a double click must not take the mark back.
  toggle(judgment) {
    const now = performance.now();
    const isRepeat = this.toggled?.[0] === this.image + judgment && now - this.toggled[1] < 350;
    this.toggled = [this.image + judgment, now];
    if (!isRepeat) this.choose(this.markOf(this.image) === judgment ? null : judgment);
  }

  markRest() {
    this.mark(this.unmarked, "irrelevant");
    this.focusCursor();
  }

  undo() {
    const last = !this.isLeaving && this.undoable.pop();
    if (!last) return;
    this.commit(last.before, this.isReview ? { origin: "page" } : {});
    this.move(last.cursor);
  }

  enlarge() {
    const { image } = this;
    const mark = this.data.target && ((judgment) => this.toggle(judgment));
    const close = () => this.dialog.close();
    const actions = this.data.imageActions.map((action) =>
      button(action, action[0], () => (close(), this.ask(action, image))),
    );
    const options = { choices: this.choices, mark, actions, close };
    this.dialog.replaceChildren(enlargement(this.data.pictures[image], options));
    if (!this.dialog.open) this.dialog.showModal();
    this.dialog.focus();
    this.paint();
  }

  ask(action, image = null) {
    this.requests.ask(action, image);
    this.focusCursor();
    this.paint();
  }

  onSent = (events, refused) => {
    const own = events.filter((event) => event.profile === this.data.target?.profile);
    for (const event of own) this.made.set(event.image, event.judgment);
    for (const event of own.filter(({ id }) => refused.includes(id))) {
      this.made.delete(event.image);
      this.refusal = "Not saved: marks are no longer taken here. Reload the page.";
    }
    this.paint();
    if (this.requests.pending) return this.requests.resend();
    if (own.length) this.requests.refresh();
  };

  // Or "the rest" would overrule what was marked there.
  onOtherTab = ({ key, newValue, oldValue }) => {
    if (key?.startsWith(PREFIX)) this.onSent([parsed(newValue ?? oldValue) ?? {}], []);
  };
}

export default function (component) {
  const parent = component.parentElement;
  const grid = grids.find((each) => each.parent === parent) ?? new Grid(parent);
  grid.update(component);
  return () => grid.destroy();
}
