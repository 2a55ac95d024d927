// Zoom and search for a flame graph.  Each view is drawn afresh from the table
// of frames, which also has those that are too narrow to see at first.
"use strict";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {number} depth
 * @property {number} colour
 * @property {number} value Inclusive cost; in a diff, the later one.
 * @property {number} self
 * @property {number} change Inclusive.
 * @property {number} x
 * @property {number} width
 * @property {number} own The part of the width that no callee covers.
 * @property {Frame | undefined} parent
 * @property {Frame[]} children Widest first.
 * @property {boolean} [matches]
 * @property {boolean} [holdsMatch] It matches, or a frame below it does.
 */

const MARGIN = 10, TOP = 76, ROW = 17, LEAST_WIDTH = 0.5, LETTER_WIDTH = 6.65;
const MOST_DRAWN = 4000, MOST_ROWS = 1000, MOST_ABOVE = 200;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const linesOf = (id) => String(byId(id).textContent).split("\n");
const svg = document.documentElement;
const { unit = "", diff, leftOut } = byId("table").dataset;
const names = linesOf("names");
const all = parseFrames(), root = all[0];
let zoomed = root, hint = "";

/** @returns {Frame[]} Each parent before its children. */
function parseFrames() {
	/** @type {Frame[]} */
	const path = [];
	return linesOf("table").slice(1).map((row) => {
		const [depth, name, colour, value, self = value, change = 0,
			width = value, own = self] = row.split(" ").map(Number);
		const parent = path[depth - 1], left = parent?.children.at(-1);
		path[depth] = { name: names[name], depth, colour, value, self,
			change, width, own, parent, children: [],
			x: left ? left.x + left.width : parent?.x ?? 0 };
		parent?.children.push(path[depth]);
		return path[depth];
	});
}

/** Three digits in a fitting unit. @param {number} n */
function quantity(n) {
	const times = ["s", "ms", "us", "ns"];
	const digits = () => n === 0 || Math.abs(n) >= 99.95
		? n.toFixed(0) : n.toPrecision(3);
	let step = times.indexOf(unit);
	if (step >= 0) {
		n /= 1000 ** step;
		for (step = 0; n && Math.abs(n) < 0.9995 && step < 3; step++)
			n *= 1000;
		return `${digits()} ${times[step]}`;
	}
	if (Math.abs(n) < 1e7)
		return `${Number.isInteger(n) ? n : digits()} ${unit}`.trim();
	for (step = 0, n /= 1e6; Math.abs(n) >= 999.5 && step < 4; step++)
		n /= 1000;
	return `${digits()} ${"MGTPE"[step]}${unit.length > 1 ? " " : ""}${unit}`;
}

/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${(part / whole * 100).toFixed(1)}%`;

/** @param {number} value */
const withShare = (value) =>
	quantity(value) + (root.value > 0 ? ` (${percent(value, root.value)})` : "");

/** @param {Frame} frame */
function figures({ value, self, change }) {
	if (diff === "0")
		return `${withShare(value)}, self ${quantity(self)}`;
	const before = value - change, sign = change > 0 ? "+" : "";
	const sides = `${quantity(before)} → ${quantity(value)}`;
	if (change === 0)
		return `${sides} (same)`;
	const share = value === 0 ? "gone"
		: before === 0 ? "new" : sign + percent(change, Math.abs(before));
	return `${sides} (${sign}${quantity(change)}, ${share})`;
}

/** As much of a name as fits. @param {string} name @param {number} pixels */
function fitted(name, pixels) {
	const wide = /[\u2e80-\uffff]/.test(name) ? 2 : 1;
	const columns = Math.floor((pixels - 6) / LETTER_WIDTH / wide);
	if (name.length <= columns || columns < 4)
		return name.length <= columns ? name : "";
	name = name.replace(/^[^ (:]*\/(?=\w)/, "");
	if (name.length <= columns)
		return name;
	const head = Math.floor((columns - 3) * 2 / 3);
	return columns < 20 ? `${name.slice(0, columns - 1)}…`
		: `${name.slice(0, head)}...${name.slice(head + 3 - columns)}`;
}

/**
 * @param {Element} parent @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function add(parent, tag, attributes, text = "") {
	const element = document.createElementNS(svg.namespaceURI, tag);
	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, String(value));
	element.textContent = text;
	return parent.appendChild(element);
}

/**
 * @param {Frame} target What a click zooms to.
 * @param {{x: number, y: number, width: number, class: string}} box
 * @param {string} tooltip
 */
function addBox(target, box, tooltip, label = "") {
	const group = add(byId("frames"), "g", {});
	add(group, "title", {}, tooltip);
	add(group, "rect", { ...box, height: ROW - 1 });
	if (label)
		add(group, "text", { x: box.x + 3, y: box.y + 12 }, label);
	group.addEventListener("click", () => zoom(target));
}

/** The zoomed frame and those below it. @param {number} least Their width. */
function wideFrames(least) {
	const found = [zoomed];
	for (const frame of found)
		for (const child of frame.children)
			if (child.width >= least && child.depth < zoomed.depth + MOST_ROWS)
				found.push(child);
	return found;
}

function draw() {
	const page = Math.max(innerWidth - 16, 800), full = page - 2 * MARGIN;
	const scale = full / zoomed.width || 0;
	const first = Math.max(zoomed.depth - MOST_ABOVE, 0);
	/** @param {number} x @param {number} depth @param {number} width */
	const place = (x, depth, width) => ({
		x: MARGIN + Math.max((x - zoomed.x) * scale || 0, 0),
		y: TOP + (depth - first) * ROW,
		width: width < zoomed.width ? width * scale : full });
	/** @param {Frame} f */
	const addFrame = (f) => {
		const box = place(f.x, f.depth, f.width);
		const look = `c${f.colour}` + (f.matches ? " match" : "") +
			(f.change && !f.value ? " gone" : "") +
			(f.depth < zoomed.depth ? " above" : "");
		addBox(f, { ...box, class: look }, `${f.name} — ${figures(f)}`,
			fitted(f.name, box.width));
	};

	let least = LEAST_WIDTH / scale, shown;
	while ((shown = new Set(wideFrames(least))).size > MOST_DRAWN)
		least *= 2;
	byId("frames").replaceChildren();
	for (let f = zoomed.parent; f && f.depth >= first; f = f.parent)
		addFrame(f);
	let last = 0;
	for (const f of shown) {
		addFrame(f);
		last = f.depth;
		// One pale bar stands for the callees that are not drawn.
		const hidden = f.children.filter((child) => !shown.has(child));
		const left = f.children[f.children.length - hidden.length - 1];
		const x = left ? left.x + left.width : f.x;
		const rest = f.x + f.width - f.own - x;
		const match = hidden.some((child) => child.holdsMatch) ? " match" : "";
		if (rest > 0 && rest >= least)
			addBox(f, { ...place(x, f.depth + 1, rest), class: `narrow${match}` },
				"smaller or deeper frames");
	}
	svg.setAttribute("width", String(page));
	svg.setAttribute("height", String(TOP + (last - first + 2) * ROW + MARGIN));
	byId("right").setAttribute("transform", `translate(${page})`);
	reset.setAttribute("visibility", zoomed === root ? "hidden" : "visible");
	hint = last - zoomed.depth + 1 < MOST_ROWS ? "Click a frame to zoom."
		: `Only ${MOST_ROWS} levels are drawn; click a frame to go deeper.`;
	byId("status").textContent = hint;
}

/** @param {Frame} frame */
function zoom(frame) {
	zoomed = frame;
	draw();
	if (frame.depth > MOST_ABOVE || frame === root)
		scrollTo(0, Math.min(frame.depth, MOST_ABOVE) * ROW);
}

/** Text that is no regular expression, as "f(", stands for itself. */
function matcher(/** @type {string} */ text) {
	try {
		const pattern = new RegExp(text);
		return (/** @type {string} */ name) =>
			pattern.test(name) || name.includes(text);
	} catch {
		return (/** @type {string} */ name) => name.includes(text);
	}
}

/** Marks the matches, and adds up the outermost so that none counts twice. */
function search(/** @type {string} */ text) {
	const wanted = new Set(text ? names.filter(matcher(text)) : []);
	let sum = 0, outermost = Infinity;
	for (const f of all) {
		f.holdsMatch = f.matches = f !== root && wanted.has(f.name);
		if (f.depth <= outermost) {
			outermost = f.matches ? f.depth : Infinity;
			sum += f.matches ? f.value : 0;
		}
	}
	for (const f of all.slice().reverse())
		if (f.parent && f.holdsMatch)
			f.parent.holdsMatch = true;
	matched.textContent = !text ? "" : leftOut === "0"
		? `Matched ${withShare(sum)}`
		: `Matched at least ${withShare(sum)}: ${leftOut} small frames are not in this file`;
	draw();
}

const reset = add(byId("right"), "text",
	{ id: "reset", x: -262, y: 24, "text-anchor": "end" }, "Reset zoom");
const matched = add(byId("right"), "text",
	{ id: "matched", x: -MARGIN, y: 67, "text-anchor": "end" });
const field = /** @type {HTMLInputElement} */ (
	document.createElementNS("http://www.w3.org/1999/xhtml", "input"));
Object.assign(field, { id: "search", placeholder: "Search (regular expression)" });
add(byId("right"), "foreignObject", { x: -250, y: 8, width: 240, height: 26 })
	.append(field);

field.addEventListener("input", () => search(field.value));
reset.addEventListener("click", () => zoom(root));
addEventListener("resize", draw);
addEventListener("scroll", () =>
	byId("head").setAttribute("transform", `translate(0 ${scrollY})`));
addEventListener("mouseover", ({ target }) => {
	const tooltip = /** @type {Element} */ (target).closest("#frames g")?.firstChild;
	byId("status").textContent = fitted(tooltip?.textContent ?? hint,
		innerWidth - 60 - matched.getBoundingClientRect().width);
});
addEventListener("keydown", (event) => {
	if (event.key === "Escape") {
		search(field.value = "");
		zoom(root);
	} else if (event.target !== field && (event.key === "/" ||
		(event.key === "f" && (event.ctrlKey || event.metaKey)))) {
		event.preventDefault();
		field.focus();
	}
});
svg.removeAttribute("viewBox");
draw();
