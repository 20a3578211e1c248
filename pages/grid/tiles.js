// The grid's elements. Text is only ever set as text.

const JUDGMENTS = {
  relevant: { sign: "✓", name: "Relevant", keys: ["y", "1"] },
  irrelevant: { sign: "✕", name: "Irrelevant", keys: ["n", "2"] },
  unsure: { sign: "?", name: "Unsure", keys: ["u", "3"] },
};

// By the key that an action has, which is its first letter.
const ACTION_SIGNS = { W: "ⓘ", M: "≈", P: "⊘" };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Setting the same text again would have the browser lay it out again.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function button(label, key, onclick, className = "") {
  const hint = key && element("kbd", { ariaHidden: "true" }, key);
  return element("button", { type: "button", className, onclick }, label, hint);
}

function signButton(sign, name, className, onclick) {
  const properties = { type: "button", className, title: name, ariaLabel: name, tabIndex: -1 };
  return element("button", { ...properties, onclick }, sign);
}

// What can be said of an image: one of the judgments or, in a review, to keep or flip its mark.
const REVIEWS = {
  keep: { sign: "Keep", name: "Keep", keys: ["k"] },
  flip: { sign: "Flip", name: "Flip", keys: ["f"] },
};

function choiceButtons(choices, choose) {
  return Object.entries(choices).map(([choice, { sign, name }]) =>
    signButton(sign, name, choice, () => choose(choice)),
  );
}

function tileElement(picture, jpeg, { choices, mark, enlarge, actions }) {
  const photo = element("img", {
    src: jpeg ? `data:image/jpeg;base64,${jpeg}` : `beholder/thumbnails/${picture.image}`,
    alt: picture.captions[0] ?? picture.file,
    draggable: false,
    onclick: () => (mark && choices.relevant ? mark("relevant") : enlarge()),
  });
  const controls = mark ? choiceButtons(choices, mark) : [];
  const offered = [
    signButton("⤢", "Enlarge", "enlarge", enlarge),
    ...actions.map(([name, act]) => signButton(ACTION_SIGNS[name[0]], name, "action", act)),
  ];
  const tile = element(
    "div",
    { className: "tile", role: "group", tabIndex: -1 },
    photo,
    element("span", { className: "badge" }),
    element("span", { className: "label" }),
    element("div", { className: "actions" }, ...offered),
    mark && element("div", { className: "controls" }, ...controls),
  );
  tile.dataset.image = picture.image;
  return tile;
}

function paintMark(holder, judgment, isWaiting) {
  holder.dataset.mark = judgment ?? "";
  holder.dataset.state = isWaiting ? "waiting" : "saved";
  for (const name of Object.keys(JUDGMENTS)) {
    holder.querySelector(`button.${name}`)?.setAttribute("aria-pressed", name === judgment);
  }
}

function paintTile(tile, file, judgment, isWaiting) {
  paintMark(tile, judgment, isWaiting);
  const badge = (JUDGMENTS[judgment]?.sign ?? "") + (isWaiting ? "…" : "");
  setText(tile.querySelector(".badge"), badge);
  tile.ariaLabel = `${file}: ${judgment ?? "not marked"}${isWaiting ? ", not saved yet" : ""}`;
}

function enlargement(picture, { choices, mark, actions, close }) {
  const thumbnail = `beholder/thumbnails/${picture.image}`;
  const photo = element("img", { src: `beholder/images/${picture.image}`, alt: picture.file });
  photo.style.backgroundImage = `url(${thumbnail})`;
  return element(
    "figure",
    {},
    photo,
    element(
      "figcaption",
      {},
      element("strong", {}, picture.file),
      ...picture.captions.map((caption) => element("p", {}, caption)),
      picture.tags.length && element("p", {}, `Tags: ${picture.tags.join(", ")}`),
    ),
    element(
      "div",
      { className: "toolbar" },
      mark && element("div", { className: "controls" }, ...choiceButtons(choices, mark)),
      ...actions,
      button("Close", "Esc", close),
    ),
  );
}
