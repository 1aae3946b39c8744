// Labels are written in English where they are used, and looked up here in another language.

import { CHINESE } from "./chinese.js";

const wanted = [new URLSearchParams(location.search).get("lang") ?? "", ...navigator.languages];
const codes = wanted.map((tag) => tag.toLowerCase().split(/[-_]/)[0]);
const isChinese = codes.find((code) => code === "en" || code === "zh") === "zh";
const translations = new Map(isChinese ? Object.entries(CHINESE) : []);

/** `name` takes the place of `{}`. */
export function say(english, name) {
  return (translations.get(english) ?? english).replace("{}", () => name);
}

export function translateDocument() {
  document.documentElement.lang = isChinese ? "zh-Hans" : "en";
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = say(texts.currentNode.data);
  for (const element of document.querySelectorAll("[aria-label]")) {
    element.setAttribute("aria-label", say(element.getAttribute("aria-label")));
  }
}
