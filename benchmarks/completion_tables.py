"""Train the papers' completion models at small scale, and print their tables.

    python benchmarks/completion_tables.py python --repos DIR --work DIR

Finished models in the work folder are kept, so the command can be interrupted and given again.
"""

import argparse
from pathlib import Path

from msgspec.structs import replace

from varmisuse.complete.network.model import Completer
from varmisuse.training.corpus.build import build_corpus
from varmisuse.training.corpus.sources import resolve
from varmisuse.training.evaluation.completion import on_trees, sample_files
from varmisuse.training.job import Plan
from varmisuse.training.pipeline import train
from varmisuse.training.recipe import read_recipe

TRAIN = Path(__file__).parents[1] / "train"
EVERY, FILES = 4, 100  # one in so many of the manifest's repositories; held-out files to measure on
MEMORIES = ("none", "attention", "pointer")
SETTINGS = {
    "Without variables": {"static": True, "values": 0},
    "Static, anonymized": {"static": True, "anonymized": True, "pointer_loss": "minimum"},
    "Dynamic, anonymized": {"anonymized": True},
    "Standard": {"static": True},
    "Dynamic, full data": {},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=["python", "javascript"])
    parser.add_argument("--repos", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    sources = resolve([str(TRAIN / f"{options.language}.jsonl")], options.repos)[::EVERY]
    build_corpus(sources, options.language, options.work / "corpus", view="tree")
    files = sample_files(sources, options.language, True, FILES)
    base = replace(read_recipe(TRAIN / "small" / "completion.toml"), language=options.language)

    def model(setting, memory):
        folder = options.work / f"{options.language}-{list(SETTINGS).index(setting)}-{memory}"
        if not folder.exists():
            network = replace(base.network, memory=memory, **SETTINGS[setting])
            train(Plan([str(options.work / "corpus")], folder, replace(base, network=network)), lambda line: None)
        return Completer(folder)

    def accuracy(*models):
        return f"{100 * on_trees(files, models)['accuracy']:.1f}"

    for setting in SETTINGS:
        print(f"| {setting} |", " | ".join(accuracy(model(setting, memory)) for memory in MEMORIES), "|", flush=True)
    standard = model("Standard", "pointer")
    for setting in list(SETTINGS)[:3]:
        print(f"| Standard + {setting.lower()} | {accuracy(standard, model(setting, 'pointer'))} |", flush=True)
    print(on_trees(files, [standard])["nodes"], "nodes")


if __name__ == "__main__":
    main()
