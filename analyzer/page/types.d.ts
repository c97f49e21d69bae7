// The types that the scripts' JSDoc names. view/timeline.h says what the fields of a timeline mean.

interface Timeline {
    label: string | null;
    program: string;
    pid: number;
    offset_ns: number;
    focus_ns: number;
    end_ns: number;
    finished: boolean;
    is_whole_run: boolean;
    omitted_spans: number;
    phase_labels: Record<string, string>;
    threads: number[];
    paths: string[];
    marks: {name: string; at_ns: number}[];
    spans: Item[];
    pieces: Item[];
    calls: Call[];
    kernels: Call[];
    wait?: Wait;
    flame?: Frame[];
    /** From placeTimeline(). */
    budget?: {
        name: string;
        at_least: boolean;
        length_ns: number;
        until_ns: number;
        end_ns: number;
        items: Item[];
    };
}

interface Wait {
    total_ns: number;
    end_ns: number;
    finished: boolean;
    is_whole_run: boolean;
    programs: Program[];
    moments: Item[];
}

interface Program {
    name: string;
    parent: number | null;
    is_subject: boolean;
    forked: boolean;
    count: number;
    lifetime_ns: number;
    pid: number;
    command: string;
    lives: {start_ns: number; end_ns: number}[];
}

/** Of the flame graph. linkFrames() adds the last two fields. */
interface Frame {
    name: string;
    depth: number;
    ns: number;
    phase?: string;
    place?: string;
    owner?: string;
    python?: boolean;
    parent?: Frame;
    children?: Frame[];
}

/** A span, a piece, a moment, or a stretch of a program's life. asItem() adds the last three fields. */
interface Item {
    phase: string;
    start_ns: number;
    end_ns: number;
    name?: string;
    subject?: string;
    library?: number;
    thread?: number;
    parent?: number;
    span?: number;
    is_step?: boolean;
    estimated?: boolean;
    outside?: boolean;
    mixed?: boolean;
    owner?: string;
    owner_kind?: string;
    row?: number;
    program?: string;
    relation?: string;
    is_life?: boolean;
    facts?: Record<string, any>;
    timeline?: Timeline;
    parts?: Item[];
    children?: Item[];
}

interface Call {
    name: string;
    count: number;
    first_ns: number;
    later_ns: number | null;
    isKernel?: boolean;
}

/** The command's JSON, which schemas/ describes, and what is drawn. */
interface PageData extends Record<string, any> {
    command: string;
    timelines: Timeline[];
}

/** A branch of the waterfall. */
interface Branch {
    id: string;
    name: string;
    subject: string;
    items: Item[];
    children?: Branch[];
    program?: Program;
    opens?: boolean;
    isGroup?: boolean;
    isRoot?: boolean;
    isFold?: boolean;
}

/** A branch as one view sees it. */
interface Row {
    node: Branch;
    items: Item[];
    longest: Item;
    weight: number;
    depth?: number;
    open?: boolean | null;
}

interface Scale {
    at(value: number): number;
    ticks?: {value: number; text: string}[];
}

interface Details {
    title: string;
    facts: (string | number | boolean)[][];
}

/** An element of a figure, which may carry what it shows. */
interface Made extends HTMLElement {
    row?: Row;
    items?: Item[];
    frame?: Frame;
    cell?: {line: object; from: number; to: number; slowest: number};
    value?: string;
    selectedIndex?: number;
    readonly children: HTMLCollectionOf<Made>;
    readonly firstChild: Made;
    readonly lastChild: Made;
    readonly parentElement: Made;
    addEventListener<Name extends keyof HTMLElementEventMap>(
        name: Name,
        listener: (event: HTMLElementEventMap[Name] & {target: Made}) => unknown,
    ): void;
    addEventListener(name: string, listener: EventListenerOrEventListenerObject): void;
}

// TypeScript 4.8 does not know these two.
interface Array<T> {
    findLast(test: (item: T) => unknown): T | undefined;
    findLastIndex(test: (item: T) => unknown): number;
}
