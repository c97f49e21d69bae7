// First against later calls: a pair of dots for each call or kernel that was made more than once.

const CHARTED_CALLS = 10;
const LEAST_FIRST_NS = 20e3;

function drawCalls(figure) {
    const timeline = data.timelines[figure.closest(".pane").dataset.timeline];
    const calls = [
        ...timeline.calls,
        ...timeline.kernels.map((kernel) => ({...kernel, isKernel: true})),
    ]
        .filter((call) => call.first_ns >= LEAST_FIRST_NS && call.later_ns != null)
        .sort((a, b) => b.first_ns - b.later_ns - (a.first_ns - a.later_ns))
        .slice(0, CHARTED_CALLS);
    if (!calls.length) return;
    const values = calls.flatMap((call) => [call.first_ns, call.later_ns]);
    addChart(
        figure,
        "first, then later",
        (pixels) => logScale(values, pixels),
        calls.map((call) => ({
            label: [
                call.name,
                make("small", `${call.isKernel ? " kernel," : ""} \u00d7${count(call.count)}`),
            ],
            value: [duration(call.first_ns), make("small", `, then ${duration(call.later_ns)}`)],
            shapes: (scale) => [
                rangeAt("i.link", scale, call.later_ns, call.first_ns),
                pointAt("i.dot.hollow", scale, call.later_ns),
                pointAt("i.dot", scale, call.first_ns),
            ],
        })),
    );
    figure.append(
        legend(
            {key: make("i.dot"), text: "first call"},
            {key: make("i.dot.hollow"), text: "mean of the later calls"},
            {text: "The scale is logarithmic."},
        ),
    );
}
