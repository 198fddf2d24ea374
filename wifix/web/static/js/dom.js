// Users' text reaches the page only as text nodes, never as HTML.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Show `rows` of {key, name, value, pressed, faded, share, click} as buttons. Each key keeps its button,
 * so that a refresh does not swallow a click. */
export function showRows(list, rows) {
  const old = new Map([...list.children].map((button) => [button.dataset.key, button]));
  rows.forEach((row, index) => {
    const key = String(row.key ?? row.name);
    const button = old.get(key) ?? element("button", {}, element("span"), element("small"));
    button.dataset.key = key;
    old.delete(key);
    [row.name, String(row.value)].forEach((text, part) => {
      if (button.children[part].textContent !== text) button.children[part].textContent = text;
    });
    Object.assign(button, { onclick: row.click, ariaPressed: Boolean(row.pressed), className: row.faded ? "faded" : "" });
    button.style.setProperty("--share", `${100 * (row.share ?? 0)}%`);
    if (list.children[index] !== button) list.insertBefore(button, list.children[index] ?? null);
  });
  old.forEach((button) => button.remove());
}

export function hint(text) {
  Object.assign($("hint"), { textContent: text ?? "", hidden: !text });
}

let toastTimer;
export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 7000);
}

/** An event handler that shows the user what went wrong. */
export const attempt = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await action(event);
  } catch (error) {
    toast(error.message);
  }
};

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const metres = (value) => (value == null ? "–" : `${value.toFixed(1)} m`);
export const duration = (seconds) => (seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);
