// Put results on the page. Names only ever go into textContent, so they stay text.

import { heatMap } from "./server.js";

export const $ = (selector, within = document) => within.querySelector(selector);

const UNKNOWN = "Unknown";
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}${/[.?"]$/.test(text) ? "" : "."}`;
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const copy = (template) => $(template).content.firstElementChild.cloneNode(true);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function showAlert(message) {
  $("#alert").textContent = message ? sentence(message) : "";
  if (message) scrollTo(0, 0);
}

function summary({ view, error }) {
  if (error) return "Could not read this file";
  if (!view) return "Looking for signs…";
  const count = view.signs.length;
  if (!count) return "No sign found";
  if (view.signs[0].name === null) return "Unknown sign";
  return count === 1 ? "1 sign" : `${count} signs`;
}

// An entry is {source}, with `view` or `error` once the server has answered.
export function showEntry(entry, { live = false } = {}) {
  const { source, view, error } = entry;
  const signs = view?.signs ?? [];
  // Written only when it changes, or a screen reader would repeat it for each frame.
  if ($("#summary").textContent !== summary(entry)) $("#summary").textContent = summary(entry);
  $("#workspace").dataset.state = live ? "live" : error ? "failed" : view ? "done" : "waiting";
  $("#source").textContent = source;
  $("#size").textContent = view ? `${view.width} × ${view.height}` : "";
  $("#notice").hidden = !error && (!view || signs.length > 0);
  $("#notice p").textContent = error
    ? sentence(error)
    : "Nothing here looks like a traffic sign. If there is one, get closer or crop to it.";

  $("#video").hidden = !live;
  $("#picture").hidden = live;
  $("#frame").hidden = !live && !view;
  if (view) $("#frame").style.setProperty("--aspect", view.width / view.height);
  if (view && !live) Object.assign($("#picture"), { src: view.preview, alt: source });
  else $("#picture").removeAttribute("src");

  const cards = signs.map(card);
  $("#cards").replaceChildren(...cards);
  $("#boxes").replaceChildren(...signs.map((sign, index) => box(sign, index, view, cards[index])));
  $("#boxes").inert = live;
}

function box(sign, index, { width, height }, itsCard) {
  const [left, top, right, bottom] = sign.xyxy;
  const name = sign.name ?? UNKNOWN;
  const node = element("button", { className: "box", title: name, ariaLabel: `${index + 1}: ${name}` });
  const label = element("span", { textContent: index + 1 });
  label.append(element("b", { textContent: name }));
  node.append(label);
  node.classList.toggle("unknown", sign.name === null);
  node.classList.toggle("at-top", top < 0.08 * height);
  node.classList.toggle("at-right", left > 0.75 * width);
  Object.assign(node.style, {
    left: `${(100 * left) / width}%`,
    top: `${(100 * top) / height}%`,
    width: `${(100 * (right - left)) / width}%`,
    height: `${(100 * (bottom - top)) / height}%`,
  });
  node.onclick = () => itsCard.focus();
  for (const [from, to] of [[node, itsCard], [itsCard, node]]) {
    from.onpointerenter = from.onfocus = () => to.classList.add("lit");
    from.onpointerleave = from.onblur = () => to.classList.remove("lit");
  }
  return node;
}

function card(sign, index) {
  const node = copy("#card");
  const unknown = sign.name === null;
  node.classList.toggle("unknown", unknown);
  $(".sign", node).src = sign.crop;
  $(".number", node).textContent = index + 1;
  $("h3", node).textContent = sign.name ?? UNKNOWN;
  $(".confidence", node).textContent = unknown ? "" : percent(sign.confidence);
  $(".code", node).textContent = sign.code ? `StVO ${sign.code}` : "";
  $(".german", node).textContent = sign.name_de ?? "";
  $(".doubt", node).textContent = unknown ? "It looks like a sign, but no guess is sure enough." : "";
  $(".guesses", node).append(...sign.top.map(bar));

  const button = $(".explain", node);
  const heat = $(".heat", node);
  button.onclick = async () => {
    const wanted = button.ariaPressed !== "true";
    button.ariaPressed = wanted;
    try {
      if (wanted && !heat.src) heat.src = await heatMap(sign);
    } catch (error) {
      button.ariaPressed = false;
      showAlert(error.message);
    }
    heat.hidden = $(".legend", node).hidden = button.ariaPressed !== "true";
  };
  return node;
}

function bar({ name, probability }) {
  const node = copy("#guess");
  $("i", node).style.width = percent(probability);
  Object.assign($(".name", node), { textContent: name, title: name });
  $(".share", node).textContent = percent(probability);
  return node;
}

// Makes the entry's button in the strip, or brings it up to date.
export function showTile(entry) {
  const { source, view, error } = entry;
  const tile = (entry.tile ??= $("#strip").appendChild(element("button")));
  tile.title = tile.ariaLabel = `${source}: ${summary(entry)}`;
  tile.className = error ? "failed" : view ? "" : "waiting";
  if (view) {
    const count = view.signs[0]?.name === null ? "?" : view.signs.length;
    tile.append(element("img", { src: view.thumbnail, alt: "" }), element("span", { textContent: count }));
  }
  if (error) tile.append("!");
  return tile;
}
