// On a kiosk, a sheet that a visitor has walked away from is closed, with all that is on it.

let touched = performance.now();

for (const type of ["pointerdown", "keydown", "hashchange"])
  addEventListener(
    type,
    () => {
      touched = performance.now();
    },
    true,
  );

/**
 * Call it with each message from the table, which sends one at least every two seconds.
 * @param {{kiosk: boolean, abandoned_s: number}} table
 */
export function forgetVisitor({ kiosk, abandoned_s: seconds }) {
  const left = performance.now() - touched > 1000 * seconds;
  // Replaced, so that the browser's Back does not open it again.
  if (kiosk && left && location.hash) location.replace("#");
}
