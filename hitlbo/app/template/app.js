// A field reports its text when it is left, so leave it before the page goes.
addEventListener("beforeunload", () => document.activeElement.blur());

// A page whose server has stopped looks alive. So ask every second, and say so after two misses in a row.
(function watchConnection() {
  const { kernelId } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const bar = document.getElementById("hl-not-connected");
  // Voila's body scrolls, and takes along whatever is fixed inside it.
  document.documentElement.append(bar);
  let misses = 0;

  async function ask() {
    const reply = await fetch(`/alive/${kernelId}`, { signal: AbortSignal.timeout(4000) }).catch(() => null);
    misses = reply?.status === 204 ? 0 : misses + 1;
    bar.hidden = misses < 2;
    document.body.classList.toggle("hl-offline", !bar.hidden);
    for (const field of document.querySelectorAll("#rendered_cells :is(input, textarea)")) field.readOnly = !bar.hidden;
    setTimeout(ask, 1000);
  }

  // Tabs, selecting and copying still work, so that the typing can be read.
  function refuse(event) {
    const control = event.target.closest?.("#rendered_cells :is(button, select, [type=checkbox])");
    if (control && !bar.hidden && event.key !== "Tab") {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }

  for (const kind of ["mousedown", "click", "keydown"]) addEventListener(kind, refuse, true);
  ask();
})();

// The address names the campaign, so that a reload opens the same one even if another has been started since.
new MutationObserver(() => {
  const campaign = document.querySelector(".hl-app-notice [data-query]")?.dataset;
  if (!campaign || document.title === `${campaign.name} · hitlbo`) return;
  const address = new URL(location);
  address.searchParams.set("campaign", new URLSearchParams(campaign.query).get("campaign"));
  address.searchParams.delete("form");
  history.replaceState(null, "", address);
  document.title = `${campaign.name} · hitlbo`;
}).observe(document.getElementById("rendered_cells"), { childList: true, subtree: true });
