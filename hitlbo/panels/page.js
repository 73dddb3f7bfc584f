// The browser's half of page.py. Every panel brings this script, and the first one serves them all.
if (!window.hitlboPage) {
  window.hitlboPage = true;
  const PULSE_MS = 2000;
  const ANSWER_MS = 5000;
  const all = (within, selector) => [...within.querySelectorAll(selector)];
  const isShown = (element) => element.offsetParent !== null;
  const listen = (type, handler) =>
    document.addEventListener(type, (event) => event.target.closest?.(".hitlbo") && handler(event), true);
  const classAfter = (prefix, element) =>
    [...(element.closest(`[class*="${prefix}"]`)?.classList ?? [])].find((name) => name.startsWith(prefix));

  const send = (input, text) => {
    input.value = text;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const report = (element, kind, content) => {
    const address = classAfter(`hl-${kind}-`, element);
    const input = element.closest(".hitlbo")?.querySelector(".hl-reports input");
    // The time makes each report a change, even if it says the same as the last.
    if (address && input) send(input, JSON.stringify([address, content, performance.now()]));
  };

  listen("input", ({ target }) => report(target, "typing", target.value));
  listen("input", ({ target, inputType }) => {
    if (inputType === "insertFromPaste" && target.matches(".hl-paste textarea")) send(target, target.value);
  });
  listen("focusout", ({ target }) => report(target, "typing", null));

  listen("click", ({ target }) => {
    const picked = target.closest("[data-pick]");
    if (picked) report(picked, "pick", picked.dataset.pick);
  });

  // A balance or a scanner types on at once after Enter, so the focus cannot wait for the kernel.
  listen("keydown", (event) => {
    const form = event.target.closest(".hl-entry")?.closest(".hl-form");
    if (event.key !== "Enter" || event.isComposing || !form) return;
    event.preventDefault();
    const fields = all(form, ".hl-entry input:enabled").filter(isShown);
    const next = fields[fields.indexOf(event.target) + 1];
    (next ?? form.querySelector(".hl-submit")).focus();
    next?.select();
  });

  // An upload button's file input is not in the document. It can be caught only as the button clicks it.
  listen("click", ({ target }) => {
    const most = Number(classAfter("hl-most-", target)?.split("-").pop());
    if (!most) return;
    HTMLInputElement.prototype.click = function () {
      const check = (event) => {
        const large = [...this.files].find((file) => file.size > most);
        if (!large) return;
        event.stopImmediatePropagation();
        report(target, "large", large.name);
      };
      this.addEventListener("change", check, { capture: true, once: true });
      HTMLElement.prototype.click.call(this);
    };
    setTimeout(() => delete HTMLInputElement.prototype.click);
  });

  // The answer to a click is brought into view, unless the person has gone on to type.
  let answers;
  listen("click", ({ target }) => {
    if (!target.closest("button, [data-pick]")) return;
    answers?.disconnect();
    const observer = (answers = new MutationObserver((changes) => {
      const answer = changes.map((change) => change.target.closest(".hl-banner, .hl-answer")).find(Boolean);
      if (answer && !document.activeElement.matches("input, textarea")) {
        requestAnimationFrame(() => answer.scrollIntoView({ block: "nearest" }));
      }
    }));
    observer.observe(target.closest(".hitlbo"), { childList: true, subtree: true });
    setTimeout(() => observer.disconnect(), ANSWER_MS);
  });

  const pulse = () => {
    for (const panel of document.hidden ? [] : all(document, ".hitlbo").filter(isShown)) {
      const input = panel.querySelector(".hl-pulse input");
      if (input) send(input, String(performance.now()));
    }
  };
  setInterval(pulse, PULSE_MS);
  document.addEventListener("visibilitychange", pulse);
}
