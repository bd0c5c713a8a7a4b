// Keyboard and mouse handling. The server holds the answers, and the page renders its state.

import { $, drawFinished, drawLine, drawProgress, drawReview, drawSenses, getSenseName } from "./view.js";

const PAGE_SIZE = 200; // answers that the review lists at a time
const TYPING_PAUSE_MS = 1000; // a longer gap between keys ends a run of typing

let state; // the latest from the server
let mode = "label"; // or "review" for the list of answers, or "change" for a line opened from it
let selectedLabel; // the label that Enter submits
let isBusy = false;
let hasTypedWhileBusy = false; // the user entered a text field during the current request
let ignoreTypingUntil = 0; // a timestamp; set when a text field disappears while it is in use
let reviewLimit = PAGE_SIZE;
let reviewRequestCount = 0; // only the latest request's response is rendered
let reviewRowIndex = 0; // the row to focus on returning to the review
const undoStack = []; // each line as it was saved

const isTextField = (element) => element === $("find") || element === $("search");

async function sendRequest(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post).catch(() => {
    throw new Error("wsd label has stopped. Earlier answers are safe: start it again to carry on");
  });
  const result = await response.json();
  if (!response.ok) throw Object.assign(new Error(result.error), { status: response.status });
  return result;
}

function showError(error) {
  $("error").hidden = !error;
  $("error").textContent = error ? `${error.isUnsaved ? "Not saved" : "Error"}: ${error.message}.` : "";
}

// Runs one action at a time. Commands during it are dropped, since the next line is not yet visible.
async function runExclusive(action) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  hasTypedWhileBusy = false;
  try {
    await action();
    showError(null);
  } catch (error) {
    showError(error);
  }
  $("undo").disabled = !undoStack.length;
  document.body.ariaBusy = isBusy = false;
}

// Text that was typed during the request keeps the focus. Otherwise its next letters would be commands.
async function render(newMode, newState) {
  const activeField = hasTypedWhileBusy && isTextField(document.activeElement) ? document.activeElement : null;
  [mode, state] = [newMode, newState];
  const { line } = state;
  drawProgress(state);
  $("review").hidden = mode !== "review";
  $("labelling").hidden = mode === "review" || !line;
  $("finished").hidden = mode === "review" || Boolean(line);
  $("switch-name").textContent = mode === "label" ? "Review" : "Carry on";

  const visibleField = mode === "review" ? $("search") : line ? $("find") : null;
  if (!activeField) {
    document.activeElement.blur();
    $("find").value = "";
  } else if (!visibleField) {
    ignoreTypingUntil = performance.now() + TYPING_PAUSE_MS;
  } else if (activeField !== visibleField) {
    [visibleField.value, activeField.value] = [activeField.value, ""];
    visibleField.focus();
  }

  if (mode === "review") {
    await loadReview();
    const rows = $("rows").children;
    if (document.activeElement !== $("search")) rows[Math.min(reviewRowIndex, rows.length - 1)]?.focus();
  } else if (line) {
    drawLine(state, mode === "change");
    selectLabel(getDefaultLabel());
    if (!state.senses.length) $("find").focus();
  } else {
    drawFinished(state);
  }
}

async function loadReview() {
  const query = new URLSearchParams({ sense: $("only").value, text: $("search").value, limit: reviewLimit });
  if ($("disagreements").checked) query.set("disagreements", "");
  const requestNumber = ++reviewRequestCount;
  const result = await sendRequest(`review?${query}`);
  if (requestNumber === reviewRequestCount) drawReview(state, result, openLine);
}

// Returns the senses that match the typed text, and then that text as a new sense.
function getSenseOptions() {
  const text = $("find").value.trim();
  const query = text.toLowerCase();
  const matches = state.senses.filter((sense) => `${sense.name} ${sense.definition}`.toLowerCase().includes(query));
  const isKnown = matches.some((sense) => sense.name.toLowerCase() === query);
  return text && !isKnown ? [...matches, { label: text, name: text, definition: "as a new sense" }] : matches;
}

// Typed text selects only an exact match, so that "fish" does not become "fishing" unnoticed.
function getDefaultLabel() {
  const query = $("find").value.trim().toLowerCase();
  if (query) return getSenseOptions().find((sense) => sense.name.toLowerCase() === query).label;
  const [best] = state.line.probabilities.toSorted((a, b) => b[1] - a[1]);
  return state.line.label || best?.[0];
}

function selectLabel(label) {
  selectedLabel = label;
  drawSenses(state, getSenseOptions(), selectedLabel, (label) => submitAnswer({ label }));
}

function moveSelection(step) {
  if (mode === "review") {
    const rows = [...$("rows").children];
    rows[rows.indexOf(document.activeElement) + step]?.focus();
  } else if (state.line) {
    const labels = getSenseOptions().map((sense) => sense.label);
    if (document.activeElement !== $("find")) document.activeElement.blur();
    const index = labels.indexOf(selectedLabel);
    selectLabel(labels.at(index < 0 ? 0 : (index + step) % labels.length));
  }
}

// Posts a change to `line`. The server responds with 409 if the line's answer has changed meanwhile.
async function postChange(path, line, fields = {}) {
  try {
    return await sendRequest(path, { id: line.id, was_label: line.label, was_skip: line.skip, ...fields });
  } catch (error) {
    if (error.status === 409) await render(mode === "label" ? "label" : "review", await sendRequest("state"));
    throw Object.assign(error, { isUnsaved: true });
  }
}

function showStatus(prefix, line) {
  const answer = line.skip || getSenseName(state, line.label) || "no answer";
  $("status").textContent = `${prefix}: ${answer} · ${line.left}${line.written}${line.right}`;
}

function submitAnswer(answer) {
  if (mode === "review" || !state.line) return;
  runExclusive(async () => {
    // The field is cleared now, so that anything typed during the request starts a new name.
    const text = $("find").value;
    $("find").value = "";
    const nextState = await postChange("answer", state.line, answer).catch((error) => {
      if (error.status !== 409) $("find").value ||= text;
      throw error;
    });
    undoStack.push(nextState.saved);
    await render(mode === "label" ? "label" : "review", nextState);
    showStatus("Saved", nextState.saved);
  });
}

function undoAnswer() {
  if (!undoStack.length) return;
  runExclusive(async () => {
    const nextState = await postChange("undo", undoStack.at(-1)).catch((error) => {
      if (error.status === 409) undoStack.pop();
      throw error;
    });
    undoStack.pop();
    await render(mode === "label" ? "label" : "change", nextState);
    showStatus("Undone, back to", nextState.line);
  });
}

function openLine(id) {
  reviewRowIndex = Math.max(0, [...$("rows").children].indexOf(document.activeElement));
  runExclusive(async () => render("change", await sendRequest(`state?line=${id}`)));
}

const switchMode = (newMode) => runExclusive(async () => render(newMode, await sendRequest("state")));
const resolveLostAnswers = (action) => runExclusive(async () => render("label", await sendRequest("lost", { action })));
const reloadReview = () => loadReview().catch(showError);

function toggleReview() {
  reviewRowIndex = 0;
  switchMode(mode === "label" ? "review" : "label");
}

function handleEscape() {
  if (document.activeElement === $("find")) {
    $("find").value = "";
    $("find").blur();
    selectLabel(getDefaultLabel());
  } else if (document.activeElement === $("search")) $("search").blur();
  else if (mode !== "label") switchMode(mode === "change" ? "review" : "label");
}

function focusTextField() {
  hasTypedWhileBusy = true;
  $(mode === "review" ? "search" : "find").focus();
}

const skipAsUnsure = () => submitAnswer({ skip: "unsure" });
const skipAsOtherWord = () => submitAnswer({ skip: "not this word" });
const ignoreKey = () => {};
const COMMANDS = {
  s: skipAsUnsure,
  x: skipAsOtherWord,
  u: undoAnswer,
  r: toggleReview,
  n: focusTextField,
  "/": focusTextField,
};

// Returns the handler for a key, or a falsy value to leave the key to the browser.
function getKeyHandler({ key, code, target, repeat }) {
  if (key.length === 1 && performance.now() < ignoreTypingUntil) {
    return () => (ignoreTypingUntil = performance.now() + TYPING_PAUSE_MS);
  }
  if (target === $("only") && key !== "Escape") return;
  if (key === "ArrowDown" || key === "ArrowUp") return () => moveSelection(key === "ArrowDown" ? 1 : -1);
  if (key === "Escape") return handleEscape;
  const isTyping = isTextField(target);
  // Auto-repeat must not label line after line.
  if (repeat && (key === "Enter" || !isTyping)) return ignoreKey;
  if (key === "Enter") {
    return target.tagName !== "BUTTON" && (() => selectedLabel && submitAnswer({ label: selectedLabel }));
  }
  // The field keeps the focus while a name is saved. N must do the same then as it does afterwards.
  const isAwaitingBlur = isBusy && !hasTypedWhileBusy && target === $("find");
  if (isAwaitingBlur && COMMANDS[key] === focusTextField) return focusTextField;
  if (isTyping) return;
  // Match by physical position for the digits of a French keyboard, and for non-Latin layouts.
  const isByPosition = code.startsWith("Digit") ? key !== "/" : code.startsWith("Key") && key > "~";
  const name = (isByPosition ? code.at(-1) : key).toLowerCase();
  const sense = state.senses.find((sense) => sense.key === name);
  return COMMANDS[name] ?? (sense && (() => submitAnswer({ label: sense.label })));
}

document.addEventListener("keydown", (event) => {
  if (!state || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const handler = getKeyHandler(event);
  if (handler) {
    event.preventDefault();
    handler();
  }
});
// The second click of a double click would repeat the action, on a line that the user has not seen.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest("button")) {
      event.stopPropagation();
      event.target.closest("button").blur();
    }
  },
  { capture: true },
);
for (const field of [$("find"), $("search")]) {
  for (const type of ["focus", "click", "input"]) field.addEventListener(type, () => (hasTypedWhileBusy = true));
}
$("find").oninput = () => selectLabel(getDefaultLabel());
$("unsure").onclick = skipAsUnsure;
$("other").onclick = skipAsOtherWord;
$("back").onclick = () => switchMode("review");
$("undo").onclick = undoAnswer;
$("switch").onclick = toggleReview;
$("restore").onclick = () => resolveLostAnswers("restore");
$("forget").onclick = () => resolveLostAnswers("forget");
$("only").onchange = $("disagreements").onchange = $("search").oninput = reloadReview;
$("more").onclick = () => {
  reviewLimit += PAGE_SIZE;
  reloadReview();
};

await switchMode("label");
if (state) $("status").textContent = `Each answer is saved in ${state.corpus} at once.`;
