// Starts the scripts of every page.

import "./answer.js";
import { guard } from "./guard.js";
import { follow } from "./live.js";
import { restoreNotes } from "./notes.js";
import { restorePlace } from "./session.js";
import { setClock, showTimes } from "./times.js";

setClock(document);
showTimes(document);
setInterval(showTimes, 1000, document);
restoreNotes(document);
restorePlace();

// By pageshow the browser has scrolled to where it will, also on the way back to a page.
guard();
addEventListener("pageshow", () => guard());

follow();
