// The list and the keyboard. Only the rows in sight exist, so the list's length costs nothing.
const ROW_HEIGHT = 80;
const byId = (id) => document.getElementById(id);
const list = byId("list");
const typed = byId("typed");
const rows = new Map();
// `items` are findings or groups; `parent` is the place in the groups that an opened group returns to.
let view = { name: "ranked", items: findings, cursor: 0 };

const membersOf = (item) => item.members ?? [item];
const isDecided = (item) => membersOf(item).every((finding) => decisions.has(finding.id));

function state(item) {
  if (item.members) {
    const done = item.members.filter((finding) => decisions.has(finding.id));
    const actions = new Set(done.map((finding) => decisions.get(finding.id).action));
    if (done.length === item.members.length && actions.size === 1) return state(done[0]);
    return element("div", "state", done.length ? `${done.length} of ${item.members.length} decided` : "");
  }
  const decision = decisions.get(item.id);
  if (!decision) return element("div", "state", item.automatic ? "corrected" : "");
  const words = { accept: ["accepted"], reject: ["rejected"], type: ["typed ", written(decision.text)] }[decision.action];
  return element("div", `state ${decision.action}`, ...words);
}

function agreement(finding) {
  const known = finding.others.filter(([, agrees]) => agrees !== null);
  return known.map(([, agrees]) => (agrees ? " · ✓ agreed" : " · ✗ disputed")).join("");
}

function makeRow(item, position) {
  const members = membersOf(item);
  const first = members[0];
  const context = element("div", "text", ...(first.before ? [written(first.before)] : []), element("mark", "", written(first.text)));
  if (first.after) context.append(written(first.after));
  const note = item.members
    ? `${members.length} × ${first.kind}${item.systematic ? ", systematic" : ""}`
    : `${first.kind === "ok" ? "doubtful" : first.kind} ${Math.round(100 * first.suspicion)}%${agreement(first)}`;
  const alike = item.members ? members.slice(1, 9).map((finding) => finding.glyph) : first.lookAlikes;
  const row = element(
    "div",
    "row",
    crop(first.glyph, 64),
    element("div", "change", written(first.text), element("span", "note", "→"), written(first.suggestion)),
    element("div", "about", context, element("div", "note", note)),
    element("div", "alike", ...alike.map(captioned)),
    state(item),
  );
  row.style.top = `${position * ROW_HEIGHT}px`;
  row.role = "option";
  row.onclick = () => moveTo(position);
  row.ondblclick = openGroup;
  return row;
}

function showRows() {
  const first = Math.max(Math.floor(list.scrollTop / ROW_HEIGHT) - 1, 0);
  const end = Math.min(first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 3, view.items.length);
  for (const [position, row] of rows) {
    if (position < first || position >= end) row.remove(), rows.delete(position);
  }
  for (let position = first; position < end; position++) {
    if (!rows.has(position)) rows.set(position, byId("rows").appendChild(makeRow(view.items[position], position)));
    rows.get(position).ariaSelected = position === view.cursor;
  }
}

function showDetail() {
  const finding = membersOf(view.items[view.cursor])[0];
  const page = data.pages[finding.page];
  byId("where").textContent = `${page.name}, ${page.vertical ? "column" : "line"} ${finding.line}`;
  draw(byId("column"), finding.glyph, 0.12, true);
  const candidates = [...finding.candidates].map((char, number) => {
    const button = element("button", "text", element("span", "code", number + 1), written(char));
    button.onclick = () => act("type", false, char);
    return button;
  });
  const others = finding.others.map(([text], number) =>
    element("p", "", `${data.readers[number + 1]} `, ...(text === null ? ["has not read this page"] : ["reads ", written(text)])),
  );
  byId("detail").replaceChildren(element("p", "", ...candidates), ...others);
}

function showDecisions() {
  for (const [position, row] of rows) row.lastChild.replaceWith(state(view.items[position]));
  byId("progress").textContent = `${findings.filter(isDecided).length.toLocaleString("en")} decided.`;
}

function moveTo(position) {
  if (!view.items.length) return;
  view.cursor = Math.max(Math.min(position, view.items.length - 1), 0);
  const top = view.cursor * ROW_HEIGHT;
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + 2 * ROW_HEIGHT - list.clientHeight), top);
  showRows();
  showDetail();
}

function show(next) {
  view = { cursor: 0, ...next };
  for (const button of document.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === view.name;
  list.hidden = view.name === "conventions";
  document.querySelector("aside").hidden = !view.items.length;
  byId("conventions").hidden = !list.hidden;
  if (list.hidden) byId("conventions").replaceChildren(conventionsTable());
  rows.clear();
  byId("rows").replaceChildren(findings.length ? "" : element("p", "note", "Nothing was found to review."));
  byId("rows").style.height = `${view.items.length * ROW_HEIGHT}px`;
  list.scrollTop = 0;
  moveTo(view.cursor);
  showDecisions();
  list.focus();
}

const showNamed = (name) => show({ name, items: { ranked: findings, groups, conventions: [] }[name] });

function openGroup() {
  const members = view.items[view.cursor]?.members;
  if (members) show({ name: "groups", items: members, parent: view });
}

function nextUndecided() {
  const next = view.items.findIndex((item, position) => position > view.cursor && !isDecided(item));
  if (next >= 0) moveTo(next);
}

function act(action, wholeGroup, text) {
  const item = view.items[view.cursor];
  if (!item) return;
  if (action === "type" && text === undefined) {
    Object.assign(typed, { hidden: false, value: "", wholeGroup }).focus();
    return;
  }
  const group = item.members ? item : wholeGroup && item.group;
  decide(group ? group.members : [item], action, text, Boolean(group));
  showDecisions();
  if (action !== "undo") nextUndecided();
}

typed.onkeydown = (event) => {
  event.stopPropagation();
  // With an input method, Enter and Escape first belong to the character being composed.
  if (event.isComposing || event.keyCode === 229 || !["Enter", "Escape"].includes(event.key)) return;
  const text = typed.value.trim().replace(/U\+((?:10|[0-9A-F])?[0-9A-F]{4})/gi, (_, hex) => String.fromCodePoint(parseInt(hex, 16)));
  if (event.key === "Enter") act("type", typed.wholeGroup, text);
  list.focus();
};
typed.onblur = () => (typed.hidden = document.hasFocus());

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (["BUTTON", "SUMMARY"].includes(event.target.tagName) && ["Enter", " "].includes(event.key)) return;
  // Under a Korean or Japanese layout the key's name is not a Latin letter, but its place is the same.
  const key = /^[ -~]+$/.test(event.key) && event.key !== "Process" ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  const step = { j: 1, arrowdown: 1, k: -1, arrowup: -1, pagedown: 8, pageup: -8, end: Infinity, home: -Infinity }[key];
  const action = { a: "accept", r: "reject", t: "type", u: "undo" }[key];
  const item = view.items[view.cursor];
  const candidate = item && /^[1-5]$/.test(key) && [...membersOf(item)[0].candidates][key - 1];
  if (step && item) moveTo(view.cursor + step);
  else if (action) act(action, event.shiftKey);
  else if (candidate) act("type", false, candidate);
  else if (key === "n") nextUndecided();
  else if (key === "g") showNamed(view.name === "groups" ? "ranked" : "groups");
  else if (key === "e") exportDecisions();
  else if (key === "enter") openGroup();
  else if (key === "escape" && view.parent) show(view.parent);
  else return;
  event.preventDefault();
};

for (const button of document.querySelectorAll("[data-view]")) button.onclick = () => showNamed(button.dataset.view);
for (const button of document.querySelectorAll("[data-action]")) button.onclick = (event) => act(button.dataset.action, event.shiftKey);
byId("export").onclick = exportDecisions;
byId("import").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  if (target.files.length) await importDecisions(target.files[0]);
  target.value = "";
  showDecisions();
};
list.onscroll = onresize = showRows;
addEventListener("storage", () => (load(), showDecisions())); // the same book in another tab
load();
showNamed("ranked");
