// Moves what changed into place, so that focus, typing and scrolling are left alone.

import { holdsNote } from "./notes.js";

const same = (a, b) => a?.nodeName === b.nodeName && a.id === b.id;

// morph makes old look like fresh. It passes over an element marked data-keep,
// which is another script's to change.
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else if (name !== "open") old.removeAttribute(name);
  }
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    let match = next;
    while (child.id && match && !same(match, child)) match = match.nextSibling;
    if (!same(match, child)) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== match) next = drop(next);
    morph(match, child);
    next = match.nextSibling;
  }
  while (next) next = drop(next);
}

// drop removes a node and returns the next. A form that someone is writing in
// stays, though it can no longer be sent.
function drop(node) {
  const next = node.nextSibling;
  if (node instanceof Element && holdsNote(node)) {
    for (const button of node.querySelectorAll("button")) button.disabled = true;
  } else {
    node.remove();
  }
  return next;
}
