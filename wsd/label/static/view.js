// Drawing the page. Users' text only ever becomes text nodes, never markup.

const SKIP_REASONS = ["unsure", "not this word"];

export const $ = (id) => document.getElementById(id);
const formatPercent = (share) => `${Math.round(100 * share)}%`;
const formatCount = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export function getSenseName(state, label) {
  return state.senses.find((sense) => sense.label === label)?.name ?? label;
}

export function drawProgress(state) {
  const { labelled, skipped, total, estimate, lost } = state;
  document.title = `${state.word} · wsd label`;
  $("word").textContent = state.word;
  $("labelled").textContent = `${labelled.toLocaleString("en")} labelled`;
  $("remaining").textContent = `of ${formatCount(total, "line")}${skipped ? `, ${skipped} skipped` : ""}`;
  $("progress").max = total;
  $("progress").value = labelled + skipped;
  const { correct_count: correctCount, check_count: checkCount, low = 0, high = 0 } = estimate ?? {};
  $("accuracy").textContent = estimate ? `Accuracy ${formatPercent(low)} to ${formatPercent(high)}` : "Accuracy";
  $("interval").textContent = estimate ? `${correctCount} of ${checkCount} spot checks` : "needs more spot checks";
  $("range").style.left = formatPercent(low);
  $("range").style.width = formatPercent(high - low);
  $("lost").hidden = !lost;
  $("lost-count").textContent =
    `Another program changed ${state.corpus}, which now lacks or has an older version of ${formatCount(lost, "answer")} given here.`;
}

export function drawLine(state, isReviewing) {
  const { line } = state;
  const answer = line.skip || getSenseName(state, line.label);
  const kind = line.blind ? "Spot check: the model's guess is hidden" : "Which sense is this?";
  $("kind").textContent = answer ? `Your answer: ${answer}` : kind;
  $("file").textContent = $("file").title = line.file;
  $("before").textContent = line.before;
  $("sentence").replaceChildren(line.left, createElement("mark", "", line.written), line.right);
  $("after").textContent = line.after;
  $("back").hidden = !isReviewing;
  $("text").scrollTop = $("before").scrollTop = 0;
  $("sentence").querySelector("mark").scrollIntoView({ block: "nearest" });
}

// `options` are the senses to list. A new one has no key. Enter submits `selectedLabel`.
export function drawSenses(state, options, selectedLabel, onSelect) {
  const shares = new Map(state.senses.length > 1 ? state.line.probabilities : []);
  const buttons = options.map((sense) => {
    const share = shares.has(sense.label) ? formatPercent(shares.get(sense.label)) : "";
    const button = createElement(
      "button",
      sense.label === selectedLabel ? "sense selected" : "sense",
      createElement("kbd", "", sense.key?.toUpperCase() ?? ""),
      createElement("span", "meaning", createElement("b", "", sense.name), " ", createElement("span", "quiet", sense.definition)),
      createElement("small", "quiet", sense.count ? formatCount(sense.count, "line") : ""),
      createElement("span", "share", share),
    );
    button.style.setProperty("--share", share || "0%");
    button.onclick = () => onSelect(sense.label);
    return button;
  });
  // The senses in use scroll separately, so that they stay visible when the selection is far down.
  const usedCount = options.filter((sense) => sense.count).length;
  const groups = [buttons.slice(0, usedCount), buttons.slice(usedCount)].filter((group) => group.length);
  $("senses").replaceChildren(...groups.map((group) => createElement("div", "", ...group)));
  $("senses").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  $("find").placeholder = state.senses.length ? "Name a new sense, or find one" : "Name the first sense";
  $("hint").textContent = options.length
    ? "Press a sense's key, or shade one with ↑ and ↓ and press Enter."
    : "There are no senses yet. Type a name for this one, such as a near synonym, and press Enter.";
}

export function drawFinished(state) {
  const used = state.senses.filter((sense) => sense.count).sort((a, b) => b.count - a.count);
  const rows = used.map((sense) =>
    createElement(
      "p",
      "",
      createElement("span", "", sense.name, " ", createElement("span", "quiet", sense.definition)),
      createElement("b", "", formatCount(sense.count, "line")),
    ),
  );
  $("summary").replaceChildren(...rows);
  $("command").textContent = state.command;
}

export function drawReview(state, { rows, total }, onOpen) {
  const only = $("only").value;
  const used = state.senses.filter((sense) => sense.count || sense.label === only);
  $("only").replaceChildren(
    new Option("All answers", ""),
    ...used.map((sense) => new Option(`${sense.name} (${sense.count})`, sense.label)),
    ...SKIP_REASONS.map((skip) => new Option(`Skipped: ${skip}`, skip)),
  );
  $("only").value = only;
  const none = state.labelled + state.skipped ? "No answers match." : "There are no answers yet.";
  $("found").textContent = total
    ? `${formatCount(total, "answer")}, newest first. Move with ↑ and ↓, and press Enter to change one.`
    : none;
  const buttons = rows.map((row) => {
    const alternative = row.prediction ? ` or ${getSenseName(state, row.prediction)}?` : "";
    const button = createElement(
      "button",
      "row",
      createElement("span", "left", createElement("span", "", row.left)),
      createElement("mark", "", row.written),
      createElement("span", "", row.right),
      createElement("span", "answer", createElement("b", "", getSenseName(state, row.label)), createElement("span", "quiet", row.skip + alternative)),
    );
    button.dir = "auto";
    button.onclick = () => onOpen(row.id);
    return button;
  });
  $("rows").replaceChildren(...buttons);
  $("more").hidden = rows.length === total;
}
