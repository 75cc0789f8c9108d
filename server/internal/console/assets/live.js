// Keeps a page current. The server draws every page whole, and this fetches it again.

import { hasRoom, showHiddenCards, updateDeck } from "./deck.js";
import { guard, places } from "./guard.js";
import { morph } from "./morph.js";
import { request } from "./session.js";
import { setClock, showTimes } from "./times.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function get(url) {
  const response = await request(url);
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

async function redraw() {
  const page = parse(await get(document.body.dataset.refresh));
  setClock(page);
  showTimes(page);
  document.title = page.title;

  // A page that grew shorter would scroll, and take its cards along.
  document.documentElement.style.minHeight = `${scrollY + innerHeight}px`;
  const before = places();
  const room = hasRoom();
  updateDeck(page);
  morph(document.body, page.body);
  if (room) showHiddenCards();
  guard(before);
  keepAddress();
}

// keepAddress names the page's cards in its address, so that a reload has the same.
function keepAddress() {
  const address = document.body.dataset.refresh;
  if (document.querySelector(".card") && address !== location.pathname + location.search) {
    history.replaceState(null, "", address + location.hash);
  }
}

let latest = Promise.resolve();

// refresh redraws the page after any redraw under way, so that none undoes a later one.
export function refresh() {
  latest = latest.then(redraw, redraw);
  return latest;
}

export async function follow() {
  keepAddress();
  for (let after = ""; document.body.dataset.refresh; await pause(300)) {
    try {
      after = await get("/changes?" + new URLSearchParams({ run: document.body.dataset.watch, after }));
      await refresh();
      document.documentElement.dataset.connection = "live";
    } catch {
      document.documentElement.dataset.connection = "lost";
      after = "";
      await pause(1000);
    }
    // A browser has six connections to a server, and tabs that nobody sees must not hold them all.
    for (let i = 0; document.hidden && i < 30; i++) {
      after = "";
      await pause(500);
    }
  }
}
