// Sends an approval, a rejection or a cancellation without leaving the page, so
// that every card and every other note stays as it is.

import { objection } from "./guard.js";
import { parse, refresh } from "./live.js";
import { forgetNote } from "./notes.js";
import { request } from "./session.js";

const refusal = document.getElementById("refusal");

async function send(form) {
  form.ariaBusy = "true";
  try {
    const body = new URLSearchParams(new FormData(form));
    const response = await request(form.action, { method: "POST", body });
    if (response.redirected) {
      forgetNote(form);
      if (form.matches(":focus-within")) form.closest("[tabindex]").focus({ preventScroll: true });
    } else {
      const page = parse(await response.text());
      refusal.textContent = page.getElementById("problem").textContent;
    }
  } catch {
    refusal.textContent = "No reply came, so your answer may not have been taken.";
  }
  form.ariaBusy = null;
  refresh().catch(() => {}); // the banner tells of a lost connection
}

document.addEventListener("submit", (event) => {
  refusal.textContent = objection(event.target);
  if (refusal.textContent) {
    event.preventDefault();
  } else if (event.submitter?.matches("[data-answer] button")) {
    event.preventDefault();
    send(event.target);
  }
});

for (const type of ["pointerdown", "keydown"]) {
  document.addEventListener(type, () => refusal.replaceChildren());
}
