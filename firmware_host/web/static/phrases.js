// The page's words, in the language that the table chooses for this browser.

/** @typedef {Record<string, {forms: string[], plural: number[]}>} Book */
/** @typedef {Record<string, any>} Values */

const RETRY_MS = 1000;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\u202a-\u202e\u2066-\u2068\ufb1d-\ufdff\ufe70-\ufefc]/;

export const languageQuery = new URLSearchParams({ language: navigator.languages.join() });

/** @type {{language: string, table: Book, games: Record<string, Book>}} */
const catalogue = await fetchCatalogue();

export const { language } = catalogue;

/** A phrase of the table's own, by its key. */
export const t = phrasesIn({});

/**
 * The function that words a game's phrases, and the table's.
 * @param {string} game
 */
export const phrasesOf = (game) => phrasesIn(catalogue.games[game] ?? {});

/**
 * What to call a player. One who gave no name is called after their colour.
 * @param {{name: string, colour: string}} player
 */
export function nameOf({ name, colour }) {
  const unnamed = name === colour[0].toUpperCase() + colour.slice(1);
  return unnamed && t.has(`name.${colour}`) ? t(`name.${colour}`) : name;
}

/** @param {{name: string, title: string}} game */
export function titleOf({ name, title }) {
  const own = phrasesOf(name);
  return own.has("title") ? own("title") : title;
}

/** @param {string[]} items */
export const listing = (items) =>
  items.length ? items.reduce((first, next) => t("list.comma", { first, next })) : "";

/** @param {Book} own */
function phrasesIn(own) {
  const book = new Map(Object.entries({ ...catalogue.table, ...own }));

  /** @type {(key: string, values?: Values) => (string | Node)[]} */
  const parts = (key, values = {}) => {
    const { forms = [key], plural = [] } = book.get(key) ?? {};
    const { count } = values;
    const form = forms[plural[count < plural.length ? count : 100 + (count % 100)]] ?? forms[0];
    const all = /** @type {Values} */ ({ number: word("number", count), ...values });
    return form.split(/\{(\w+)\}/).map((part, n) => (n % 2 ? isolated(all[part]) : part));
  };
  /** @type {(key: string, values?: Values) => string} */
  const phrase = (key, values) => parts(key, values).join("");
  /** @type {(key: string) => boolean} */
  const has = (key) => book.has(key);
  /** @type {(kind: string, value: unknown) => string} */
  const word = (kind, value) => book.get(`${kind}.${value}`)?.forms[0] ?? String(value);
  return Object.assign(phrase, { parts, has, word });
}

/**
 * Keeps right-to-left text from reordering the words and figures beside it.
 * @param {unknown} value
 */
function isolated(value) {
  if (value instanceof Node) return value;
  return RIGHT_TO_LEFT.test(String(value)) ? `\u2068${value}\u2069` : String(value);
}

async function fetchCatalogue() {
  for (;;) {
    try {
      const answer = await fetch(`/phrases.json?${languageQuery}`);
      if (answer.ok) return await answer.json();
    } catch {
      // The table is starting again.
    }
    await new Promise((done) => setTimeout(done, RETRY_MS));
  }
}
