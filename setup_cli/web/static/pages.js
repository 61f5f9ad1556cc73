// Every page works without this file. It adds search as you type, keys, and counts of what is ticked.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
let loading;

// Put another address's #live in the place of this page's. Resolves to whether it did.
async function load(address) {
  loading?.abort();
  loading = new AbortController();
  one("#live").setAttribute("aria-busy", "true");
  try {
    const answer = await fetch(address, { signal: loading.signal, headers: { Accept: "text/html" } });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.querySelector("#live") ?? page.querySelector(".banner.bad:not([hidden])");
    if (!fresh) throw new Error("not one of our pages");
    all(".notice").forEach((notice) => notice.remove());
    one("#gone").before(...page.querySelectorAll(".notice"));
    one("#live").replaceChildren(...(fresh.id ? fresh.childNodes : [fresh]));
    one("#said").textContent = one("#live [data-say]")?.textContent ?? "";
    one("#gone").hidden = true;
    one("#live").removeAttribute("aria-busy");
    return true;
  } catch (error) {
    if (error.name !== "AbortError") one("#gone").hidden = false;
    return false;
  }
}

function filterLive(form) {
  let timer;
  const refresh = async () => {
    const address = `${form.getAttribute("action")}?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`;
    if (await load(address)) history.replaceState(null, "", address);
  };
  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    if (event.target.name !== "project") timer = setTimeout(refresh, 120);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    refresh();
  });
}

// Every link on a page depends on the project, so choosing one loads the page. Arrow keys only walk the list.
function followProject(select) {
  const chosen = select.value;
  let isWalking = false;
  const go = () => select.value !== chosen && select.form.submit();
  select.addEventListener("keydown", (event) => (event.key === "Enter" ? setTimeout(go) : (isWalking = true)));
  select.addEventListener("pointerdown", () => (isWalking = false));
  select.addEventListener("change", () => isWalking || go());
  select.addEventListener("blur", go);
  addEventListener("pageshow", () => (select.value = chosen));
}

function countTicks() {
  const count = all(".tick input:checked").length;
  one("#chosen")?.classList.toggle("in-use", count > 0);
  all("[data-count]").forEach((label) => (label.textContent = `${count} ticked`));
}

function moveBy(step) {
  const links = all(".row .words").filter((link) => link.checkVisibility());
  const at = links.findIndex((link) => link.closest(".row").contains(document.activeElement));
  links[Math.min(Math.max(at + step, 0), links.length - 1)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.requestSubmit();
  } else if (event.key === "ArrowDown" && event.target.matches("[type=search]")) {
    event.preventDefault();
    moveBy(1);
  } else if (!(isTyping || event.ctrlKey || event.metaKey || event.altKey)) {
    const action = {
      "/": () => one("[type=search]")?.select(),
      j: () => moveBy(1),
      k: () => moveBy(-1),
      x: () => event.target.closest(".row")?.querySelector(".tick input")?.click(),
    }[event.key];
    if (action) {
      event.preventDefault();
      if (event.key === "/") one("[type=search]")?.focus();
      action();
    }
  }
});

document.addEventListener("change", countTicks);
document.addEventListener("reset", () => setTimeout(countTicks));
document.addEventListener("click", (event) => {
  // The next page can be there before the second click of two, with another row's button in the same place.
  if (event.detail > 1 && event.target.closest("button, .button")) event.preventDefault();
  if (event.target.matches("[data-tick-all]")) {
    all(".tick input").forEach((box) => (box.checked = true));
    countTicks();
  }
});

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
});

addEventListener("beforeunload", (event) => {
  if (all("textarea").some((box) => box.value !== box.defaultValue && !box.form.ariaBusy)) {
    all("form[aria-busy]").forEach((form) => (form.ariaBusy = null));
    event.preventDefault();
  }
});

// Also after Back, when the browser has put the ticks back.
addEventListener("pageshow", () => {
  all("form[aria-busy]").forEach((form) => (form.ariaBusy = null));
  setTimeout(countTicks);
});

// Reloading must not say "Saved" again.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
document.addEventListener("DOMContentLoaded", () => {
  all("form[data-live]").forEach(filterLive);
  all("select[name=project]").forEach(followProject);
  all("[data-load]").forEach((part) => load(part.dataset.load));
});
