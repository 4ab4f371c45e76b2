// One action is one history entry. Streamlit pushes the query and the page apart, and again for each redirect,
// so a push that no new key press or click came before only amends the entry.
if (!window.goforestHistory) {
  window.goforestHistory = true;
  let acted = false;
  for (const type of ["pointerdown", "click", "keydown", "input"]) addEventListener(type, () => (acted = true), true);
  addEventListener("popstate", () => (acted = false), true);
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
}
