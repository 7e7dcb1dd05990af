// Fetches the games that somebody played, passing over those that were only started.

const BATCH = 25;

/**
 * The latest `wanted` of them, and whether there are more.
 * @param {number} wanted
 */
export async function playedGames(wanted) {
  const found = [];
  let before = "";
  while (found.length <= wanted) {
    const response = await fetch(`api/games?limit=${BATCH}${before}`);
    if (!response.ok) throw new Error(response.statusText);
    /** @type {{seq: number, played: boolean}[]} */
    const batch = await response.json();
    found.push(...batch.filter(({ played }) => played));
    if (batch.length < BATCH) break;
    before = `&before=${batch[BATCH - 1].seq}`;
  }
  return { found: found.slice(0, wanted), more: found.length > wanted };
}
