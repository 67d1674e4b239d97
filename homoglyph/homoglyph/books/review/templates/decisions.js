// The findings, their groups, and the reviewer's decisions.
const data = JSON.parse(document.getElementById("data").textContent);
const findings = data.findings;
const groupsByKey = new Map();
const systematic = new Set(data.systematic.map((pair) => JSON.stringify(pair)));
for (const finding of findings) {
  [finding.page, , , , , finding.text] = data.glyphs[finding.glyph];
  const pair = JSON.stringify([finding.text, finding.suggestion]);
  const key = pair + (finding.kind === "convention");
  if (!groupsByKey.has(key)) groupsByKey.set(key, { members: [], systematic: systematic.has(pair) });
  finding.group = groupsByKey.get(key);
  finding.group.members.push(finding);
}
const expectedErrors = (group) => group.members.reduce((sum, finding) => sum + finding.suspicion, 0);
const isConvention = (group) => group.members[0].kind === "convention";
const groups = [...groupsByKey.values()].sort(
  (a, b) => isConvention(a) - isConvention(b) || expectedErrors(b) - expectedErrors(a),
);

const STORE = `homoglyph ${data.version} ${data.reading}`;
let decisions = new Map();

function say(message) {
  document.getElementById("message").textContent = message;
}

function load() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE) ?? "[]");
    decisions = new Map(stored.map(([id, action, text, byGroup]) => [id, { action, text, byGroup }]));
  } catch {
    say("This browser keeps nothing between visits. Export your decisions before you leave.");
  }
}

function store() {
  try {
    localStorage.setItem(STORE, JSON.stringify([...decisions].map(([id, d]) => [id, d.action, d.text, d.byGroup])));
  } catch {
    say("Your decisions could not be kept in this browser. Export them before you leave.");
  }
}

// A decision on a group leaves alone the members that were decided singly.
function decide(members, action, typed, byGroup) {
  for (const finding of members) {
    if (byGroup && decisions.has(finding.id) && !decisions.get(finding.id).byGroup) continue;
    const text = { accept: finding.suggestion, reject: finding.text, type: typed }[action];
    if (action === "undo") decisions.delete(finding.id);
    else decisions.set(finding.id, { action, text, byGroup });
  }
  store();
}

function exportDecisions() {
  const made = findings.filter((finding) => decisions.has(finding.id)).map((finding) => {
    const { action, text } = decisions.get(finding.id);
    return { id: finding.id, page: data.pages[finding.page].name, read: finding.text, action, text };
  });
  const file = JSON.stringify({ version: data.version, reading: data.reading, decisions: made }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  link.download = "decisions.json";
  link.click();
}

async function importDecisions(file) {
  const stored = await file.text().then(JSON.parse).catch(() => null);
  if (stored?.version !== data.version || !Array.isArray(stored.decisions)) return say(`${file.name} is not a file of decisions.`);
  if (stored.reading !== data.reading) return say(`${file.name} was made on another reading.`);
  const listed = new Set(findings.map((finding) => finding.id));
  const usable = stored.decisions.filter((each) => listed.has(each?.id) && typeof each.text === "string");
  for (const { id, action, text } of usable) {
    decisions.set(id, { action: ["accept", "reject"].includes(action) ? action : "type", text, byGroup: false });
  }
  const dropped = stored.decisions.length - usable.length;
  say(dropped ? `${dropped} of the decisions are about glyphs that this run does not list.` : "");
  store();
}
