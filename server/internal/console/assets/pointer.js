// Knows where the mouse rests, or where a finger last touched. The tab's storage
// holds it, because a hand stays where it is when the page changes.

// How far, in pixels, a repeated tap may stray from the first.
const reach = 32;

// pointer returns {x, y} in the window, or null.
export const pointer = () => JSON.parse(sessionStorage.getItem("pointer"));

// near reports whether a tap at point, if repeated, could land in box.
export function near(point, { left, right, top, bottom }) {
  if (!point) return false;
  const { x, y } = point;
  return left - reach < x && x < right + reach && top - reach < y && y < bottom + reach;
}

const listeners = [];

export function onPointerChange(listener) {
  listeners.push(listener);
}

function set(point) {
  sessionStorage.setItem("pointer", JSON.stringify(point));
  for (const listener of listeners) listener(point);
}

for (const type of ["pointerover", "pointermove", "pointerdown"]) {
  document.addEventListener(type, (event) => set({ x: event.clientX, y: event.clientY }));
}

// The touch has become a swipe.
document.addEventListener("pointercancel", () => set(null));

// A finger leaves after every tap, and may well come back to the same place.
document.documentElement.addEventListener("pointerleave", (event) => {
  if (event.pointerType === "mouse") set(null);
});
