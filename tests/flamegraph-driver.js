// What to-flamegraph.bats does in a page.  It uses only the document, as a
// person would.  Places and widths are in percent of the full width.
const element = (id) => document.getElementById(id);
const say = (what) => element("said").append(`\nsaid: ${what}\n`);
const fire = (target, type) => target.dispatchEvent(new Event(type, { bubbles: true }));

const groups = () => [...element("frames").children];
const nameOf = (group) => group.firstChild.textContent.split(" — ")[0];
const boxOf = (group) => group.querySelector("rect");
const share = (pixels) => Math.round(pixels * 100 / boxOf(groups()[0]).getBBox().width);
const frame = (name) => groups().find((group) => nameOf(group) === name);

const click = (name) => fire(boxOf(frame(name)), "click");
const find = (text) => fire(Object.assign(element("search"), { value: text }), "input");

const shown = () => groups().map((g) => `${nameOf(g)} ${share(boxOf(g).getBBox().width)}`);
const marked = () => groups().filter((g) => boxOf(g).classList.contains("match")).map(nameOf);
const labels = () => [...element("frames").querySelectorAll("text")].map((t) => t.textContent);
const matched = () => element("matched").textContent;
const drawn = () => groups().map((group) => {
	const { x, y, width } = boxOf(group).getBBox();
	return [share(x - 10), (y - 76) / 17, share(width), boxOf(group).classList,
		group.firstChild.textContent].join(" ");
});
