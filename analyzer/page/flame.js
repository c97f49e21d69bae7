// The flame graph of the wait, from the top down. A frame's width is its wall time, and its colour
// is its owner's: the package, script or library that holds the function.

const FOLDED_LEVELS = 28;
const LEAST_FRAME_PIXELS = 2;
const LEAST_LABEL_PIXELS = 20;
const OWNER_COLOURS = 8;

/**
 * Turns rows with depths into a tree, and returns its root.
 * @param {Frame[]} rows
 */
function linkFrames(rows) {
    const path = [];
    for (const frame of rows) {
        frame.children = [];
        frame.parent = path[frame.depth - 1];
        frame.parent?.children.push(frame);
        path[frame.depth] = frame;
    }
    return rows[0];
}

/** @param {Frame} frame */
const frameName = (frame) => (frame.parent ? frame.name : "the wait");

/**
 * A narrow frame shows only the start of its label, so what tells it apart comes first.
 * @param {Frame} frame
 */
function frameLabel(frame) {
    const name = frameName(frame).replace(/^top level of /, "");
    const place = basename(frame.place ?? "");
    return make("span", name, !name.endsWith(place) && make("small", ` ${place}`));
}

/**
 * The owners that get a colour: those whose frames cover most of the graph.
 * @param {Frame[]} frames
 */
function largestOwners(frames) {
    const areas = new Map();
    for (const {owner, ns} of frames) if (owner) areas.set(owner, (areas.get(owner) ?? 0) + ns);
    return [...areas.keys()].sort((a, b) => areas.get(b) - areas.get(a)).slice(0, OWNER_COLOURS);
}

class FlameGraph {
    constructor(figure) {
        this.frames = data.timelines[figure.closest(".pane").dataset.timeline].flame;
        this.root = linkFrames(this.frames);
        this.owners = largestOwners(this.frames);
        this.top = this.root;
        this.current = this.root;
        this.levels = FOLDED_LEVELS;
        this.graph = make("div.flame", {role: "tree", "aria-label": "Stacks, by wall time"});
        this.search = make("input", {
            type: "search",
            placeholder: "Find a function",
            "aria-label": "Find a function",
            oninput: () => this.draw(),
        });
        this.deeper = button("Show every level", () => {
            this.levels = Infinity;
            this.draw();
        });
        this.status = make("output");
        this.key = make("div");
        const whole = button("Whole wait", () => this.zoomTo(this.root));
        figure.append(
            make("div.controls", whole, this.search, this.deeper, this.status),
            this.graph,
            this.key,
            hint("Click a frame, or press [Enter], to zoom to it. Arrow keys walk the frames."),
        );
        this.listen();
        this.draw();
    }

    listen() {
        const {graph} = this;
        const frameAt = (event) => event.target.closest("[role=treeitem]")?.frame;
        graph.addEventListener("click", (event) => frameAt(event) && this.zoomTo(frameAt(event)));
        graph.addEventListener("mousemove", (event) => {
            const frame = frameAt(event);
            if (frame) tooltip.show(this.details(frame), event.clientX, event.clientY);
            else tooltip.hide();
        });
        graph.addEventListener("focusin", ({target}) => {
            this.current = target.frame;
            for (const element of graph.children) element.tabIndex = element === target ? 0 : -1;
            if (target.matches(":focus-visible")) tooltip.showAt(this.details(target.frame), target);
        });
        onKey(graph, (event) => this.handleKey(event.key));
        onResize(graph, () => this.draw());
    }

    handleKey(key) {
        const {current} = this;
        const siblings = current.parent?.children ?? [];
        const goals = {
            ArrowUp: current.parent,
            ArrowDown: current.children[0],
            ArrowLeft: siblings[siblings.indexOf(current) - 1],
            ArrowRight: siblings[siblings.indexOf(current) + 1],
        };
        if (key === "Enter" || key === "0") this.zoomTo(key === "0" ? this.root : current);
        else if (key in goals) this.elementOf(goals[key])?.focus();
        else return false;
        return true;
    }

    elementOf(frame) {
        return [...this.graph.children].find((element) => element.frame === frame);
    }

    /** @param {Frame} frame */
    zoomTo(frame) {
        this.top = frame;
        this.current = frame;
        this.draw();
    }

    timeText(ns) {
        if (ns === this.root.ns) return duration(ns);
        return `${duration(ns, true)}, ${shareText(ns, this.root.ns)} of the wait`;
    }

    /**
     * @param {Frame} frame
     * @returns {Details}
     */
    details(frame) {
        return {
            title: frameName(frame),
            facts: [
                ["took", this.timeText(frame.ns)],
                ["mostly", frame.phase && phaseLabel(frame.phase)],
                ["owner", frame.python && frame.owner],
                [frame.python ? "Python file" : "library", frame.place],
            ],
        };
    }

    /** @param {Frame} frame */
    matches(frame) {
        const word = this.search.value.trim().toLowerCase();
        return word !== "" && `${frame.name} ${frame.place ?? ""}`.toLowerCase().includes(word);
    }

    // A match within a match counts once.
    matchedNs(frame) {
        return this.matches(frame) ? frame.ns : sum(frame.children, (child) => this.matchedNs(child));
    }

    /** @param {string | undefined} owner */
    ownerClass(owner) {
        const index = this.owners.indexOf(owner);
        return `.owner-${!owner ? "none" : index < 0 ? "other" : index}`;
    }

    ownerLegend() {
        const keys = [
            ...this.owners.map((owner) => [this.ownerClass(owner), owner]),
            [".owner-other", "other code"],
            [".owner-none", "programs, phases and waits"],
        ];
        return legend(
            keys
                .filter(([look]) => this.graph.querySelector(look))
                .map(([look, text]) => ({key: make(`span.swatch${look}`), text})),
        );
    }

    /** @param {Frame} frame */
    frameElement(frame, level, left, width) {
        const look = `${this.ownerClass(frame.owner)}${this.matches(frame) ? ".match" : ""}`;
        const element = make(
            `div${look}${frame.depth < this.top.depth ? ".caller" : ""}`,
            {
                role: "treeitem",
                "aria-level": frame.depth + 1,
                "aria-label": frameName(frame),
                style: `left:${percent(left)};width:${percent(width)};--level:${level}`,
            },
            width * this.pixels >= LEAST_LABEL_PIXELS && frameLabel(frame),
        );
        return Object.assign(element, {frame, tabIndex: -1});
    }

    // Of the callers of the frame that was zoomed to, only the root and the nearest two get rows.
    draw() {
        const {top, graph} = this;
        const hadFocus = graph.contains(document.activeElement);
        this.pixels = graph.clientWidth || 900;
        const leastNs = (top.ns * LEAST_FRAME_PIXELS) / this.pixels;
        const callers = [...new Set([this.root, top.parent?.parent, top.parent])].filter(
            (frame) => frame && frame !== top,
        );
        const elements = callers.map((frame, level) => this.frameElement(frame, level, 0, 1));
        let deepest = 0;
        const add = (frame, level, startNs) => {
            deepest = Math.max(deepest, level + 1);
            if (level >= this.levels) return;
            elements.push(this.frameElement(frame, level, startNs / top.ns, frame.ns / top.ns));
            for (const child of frame.children.filter(({ns}) => ns >= leastNs)) {
                add(child, level + 1, startNs);
                startNs += child.ns;
            }
        };
        add(top, callers.length, 0);
        tooltip.hide();
        graph.replaceChildren(...elements);
        graph.style.setProperty("--levels", `${Math.min(deepest, this.levels)}`);
        graph.classList.toggle("searching", this.search.value.trim() !== "");
        this.deeper.hidden = deepest <= this.levels;
        this.key.replaceChildren(this.ownerLegend());
        this.status.textContent = graph.matches(".searching")
            ? `matches: ${this.timeText(this.matchedNs(this.root))}`
            : `${frameName(top)}: ${this.timeText(top.ns)}`;
        const focused = this.elementOf(this.current) ?? elements[0];
        focused.tabIndex = 0;
        if (hadFocus) focused.focus({preventScroll: true});
    }
}
