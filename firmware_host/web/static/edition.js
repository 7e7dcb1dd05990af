// Loads the page afresh when the table's files are no longer those that it was loaded from.

const loaded = document.querySelector("meta[name=edition]")?.getAttribute("content");

/**
 * Reloads the page if it is out of date, and says whether it is doing so.
 *
 * It tries once for each edition, as a proxy's cache could hand back the old page for ever. The
 * history's state outlasts a reload, and a browser that blocks storage still keeps it.
 * @param {string | null} current The table's edition, unless a proxy has dropped its header.
 */
export function reloadIfOld(current) {
  if (!current || current === loaded) {
    if (history.state) history.replaceState(null, "");
    return false;
  }
  if (history.state?.reloadedFor === current) return false;
  history.replaceState({ reloadedFor: current }, "");
  location.reload();
  return true;
}
