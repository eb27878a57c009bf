"""A plot, drawn as SVG."""

from io import BytesIO

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from inference.studies.document import Plot

# Told apart with any common colour blindness, on white and, inverted, on black.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"]
COLOURS += ["#882255", "#999933"]
MARKED = 30  # points, up to which each gets a dot
ROW_INCHES = 0.19  # of the legend


def draw(plot: Plot) -> bytes:
    rows = (len(plot.lines) + 1) // 2
    figure = Figure((5.2, 3.1 + ROW_INCHES * rows), layout="constrained")
    axes = figure.subplots()
    for line in plot.lines:
        axes.plot(
            *zip(*line.points, strict=True),
            label=line.name,
            color=COLOURS[line.colour % len(COLOURS)],
            linestyle="--" if line.dashed else "-",
            linewidth=1.4,
            marker="." if len(line.points) <= MARKED else "",
        )
    axes.set(xlabel=plot.x, ylabel=plot.y)
    if plot.log_x:
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)  # so that it has a place for 0
        axes.set_xlim(left=-0.1)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    elif plot.whole_x:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(color="#e4e6ec")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8.5)
    drawn = BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(drawn, format="svg", transparent=True, metadata={"Date": None})
    return drawn.getvalue()
