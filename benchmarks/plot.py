"""Draw recall against warnings for the bundled models, with the linters that peers.py measured. Needs matplotlib.

python benchmarks/plot.py --repos DIR --peers peers.json --output docs/images/recall.png
"""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib import pyplot, ticker

from varmisuse.runtime.folder import bundled
from varmisuse.runtime.levels import LEVELS
from varmisuse.training.evaluation.benchmark import read_benchmark
from varmisuse.training.evaluation.real import file_check, measure
from varmisuse.workers import default_jobs

HERE = Path(__file__).parent
TITLES = {"python": "Python", "javascript": "JavaScript and TypeScript"}


def main() -> None:
    """Measure both models and save the picture."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--repos", "--peers", "--output"):
        parser.add_argument(option, type=Path, required=True)
    arguments = parser.parse_args()
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
    for panel, (family, title) in zip(panels, TITLES.items(), strict=True):
        benchmark = read_benchmark([HERE / "real-bugs.jsonl"], HERE / "mature-code.jsonl", family, arguments.repos)
        result = measure(benchmark, family, file_check(family, bundled(family)), default_jobs())
        figures = result.figures()
        budgets = np.geomspace(1, 1000, 200)
        panel.plot(budgets, [result.recall_at(budget) for budget in budgets], label="varmisuse")
        for level in LEVELS:
            name = "default" if level == "high" else level
            point = figures[f"{name}_warnings"], figures[f"{name}_recall"]
            panel.plot(*point, "o", color="C0")
            panel.annotate(level, point, (6, -12), textcoords="offset points")
        for tool, peer in json.loads(arguments.peers.read_text()).items():
            if peer["language"] == family:
                panel.plot(peer["warnings"], peer["recall"], "s", label=f"{tool}: any symptom")
        panel.set(title=title, xscale="log", xlabel="Warnings per 100,000 lines of mature code")
        panel.xaxis.set_major_formatter(ticker.ScalarFormatter())
        panel.yaxis.set_major_formatter(ticker.PercentFormatter(1, 0))
        panel.grid(alpha=0.3)
        panel.legend(loc="upper left")
    panels[0].set(ylabel="Wrong reads of locals found", ylim=(0, None))
    figure.savefig(arguments.output, dpi=110)


if __name__ == "__main__":
    main()
