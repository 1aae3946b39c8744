// Downloads the page as a file. It is fetched, to keep the token out of the list of downloads.

import { token } from "./access.js";
import { byId } from "./dom.js";
import { say } from "./words.js";

const KEPT_MS = 60_000; // long enough for a browser to have saved it

export function offerExports(notice) {
  const menu = byId("export-menu");
  for (const button of menu.querySelectorAll("button")) {
    button.addEventListener("click", async () => {
      menu.hidePopover();
      notice.flash(say("Preparing the file…"));
      try {
        await download(button.value);
        notice.flash("");
      } catch (error) {
        notice.flash(say("The export failed."), error.message);
      }
    });
  }
}

async function download(extension) {
  const raw = Number(byId("raw").ariaPressed === "true");
  const today = Number(byId("today").checked);
  const answer = await fetch(`/export.${extension}?${new URLSearchParams({ raw, today, token })}`);
  if (!answer.ok) throw new Error(await answer.text());
  const link = document.createElement("a");
  link.download = answer.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  link.href = URL.createObjectURL(await answer.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MS);
}
