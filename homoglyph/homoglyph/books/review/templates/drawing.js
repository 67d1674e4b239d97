// Text and pictures. Readings only ever become text nodes, so none of them can be taken for markup.
const MOST_PAGES_DECODED = 100;
const decoded = new Map();

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const codeOf = (char) => "U+" + char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");

// An uncommon character is a picture, or its code if no font had it when this page was made.
function written(text) {
  const parts = [...(text || "∅")].map((char) => {
    if (!Object.hasOwn(data.drawn, char)) return char;
    if (!data.drawn[char]) return element("span", "", char, element("span", "code", codeOf(char)));
    return Object.assign(element("img", "drawn"), { src: data.drawn[char], alt: char, title: codeOf(char) });
  });
  return element("span", "", ...parts);
}

function picture(page) {
  let loading = decoded.get(page);
  if (!loading) {
    const image = new Image();
    loading = new Promise((resolve) => (image.onload = () => resolve(image)));
    image.src = "data:image/jpeg;base64," + document.getElementById(`picture${page}`).textContent;
  }
  decoded.delete(page);
  decoded.set(page, loading);
  if (decoded.size > MOST_PAGES_DECODED) decoded.delete(decoded.keys().next().value);
  return loading;
}

// Draws the page round a glyph, which takes `share` of the canvas's height.
async function draw(canvas, glyph, share, outlined) {
  const [page, x0, y0, x1, y1] = data.glyphs[glyph];
  canvas.dataset.glyph = glyph;
  const image = await picture(page);
  if (canvas.dataset.glyph !== String(glyph)) return;
  const scale = (canvas.height * share) / Math.max(x1 - x0, y1 - y0, 8);
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.imageSmoothingQuality = "high";
  pen.setTransform(scale, 0, 0, scale, (canvas.width - scale * (x0 + x1)) / 2, (canvas.height - scale * (y0 + y1)) / 2);
  pen.drawImage(image, 0, 0, ...data.pages[page].size);
  if (!outlined) return;
  Object.assign(pen, { strokeStyle: "#d0321f", lineWidth: 4 / scale });
  pen.strokeRect(x0 - 1, y0 - 1, x1 - x0 + 2, y1 - y0 + 2);
}

function crop(glyph, side) {
  const canvas = Object.assign(element("canvas"), { width: 2 * side, height: 2 * side });
  const [, x0, y0, x1, y1] = data.glyphs[glyph];
  const hasNoInk = Math.min(x1 - x0, y1 - y0) <= 1;
  draw(canvas, glyph, hasNoInk ? 0.5 : 0.88, hasNoInk);
  return canvas;
}

const captioned = (glyph) => element("figure", "", crop(glyph, 42), element("figcaption", "", written(data.glyphs[glyph][5])));

function conventionsTable() {
  if (!data.conventions.length) return element("p", "note", "Every reader writes every character in the form that is printed.");
  const counts = (forms) => Object.entries(forms).flatMap(([form, count]) => [written(form), element("span", "note", `×${count}`)]);
  const head = element("tr", "", ...["Printed", ...data.readers].map((name) => element("th", "", name)));
  const rows = data.conventions.map((row) =>
    element("tr", "", element("td", "", written(row.printed)), ...row.written.map((forms) => element("td", "", ...counts(forms)))),
  );
  return element("table", "", head, ...rows);
}
