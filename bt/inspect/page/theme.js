// Light or dark. This runs before the page is drawn, so that the wrong one never shows.
// The choice is kept in a cookie, since other storage is lost with the port, which differs from one start to the next.
"use strict";

document.documentElement.dataset.theme = document.cookie.match(/\bbtlua-theme=(light|dark)/)?.[1] ?? "";

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `btlua-theme=${root.dataset.theme}; max-age=31536000; samesite=lax`;
}
