"""The bundled completion models' inputs and scores, as release 0.2.0 computed them.

A model is only right for the inputs that it was trained on, so a change here needs new weights. After training them,
run this file as a script to store the new values.
"""

import json
from pathlib import Path
from zlib import crc32

import pytest

from varmisuse import complete_text
from varmisuse.complete.network import model as completion_model
from varmisuse.complete.network.model import Completer

STORED = Path(__file__).with_name("reference") / "completion.json"
CURSOR = "▮"

LEDGER = '''\
import csv
from collections import defaultdict


class Ledger:
    """Balances by account."""

    def __init__(self, currency, opening_balance=0):
        self.currency = ▮currency
        self.opening_balance = opening_balance
        self.entries = defaultdict(▮list)

    def load(self, path):
        with open(path, newline="") as handle:  # one entry a row
            for row in csv.▮DictReader(handle):
                if row["amount"]:
                    try:
                        self.entries[row["account"]].append(float(r▮ow["amount"]))
                    except ValueError as error:
                        raise ValueError(f"bad row in {path}") from ▮error

    def balance(self, account):
        größe = sum(amount for amount in self.▮entries[account])
        return self.opening_balance + ▮größe
'''
QUEUE = """\
const { EventEmitter } = require("events");

class RetryQueue extends ▮EventEmitter {
  #pending = [];
  constructor(maxRetries, delayMs) {
    super();
    this.maxRetries = maxRetries;
    this.delayMs = ▮delayMs;
  }
  async drain($worker) {
    for (const job of this.▮#pending) {
      /* each job gets its own count */
      for (let attempt = 0; attempt < this.m▮axRetries; attempt++) {
        const ok = await $worker(job).catch((error) => console.▮error(`failed: ${error}`));
        if (▮ok || /^skip/.test(job.name)) break;
      }
    }
  }
}
"""
BADGE = """\
interface BadgeProps { label: string; unreadCount?: number }

export function Badge({ label, unreadCount = 0 }: ▮BadgeProps) {
\tconst [isOpen, setIsOpen] = useState<boolean>(false);
\treturn <button onClick={() => ▮setIsOpen(!isOpen)} title={▮label}>{unreadCount}</button>;
}
"""
# Longer than the network's context, so that `rare_limit` is known only from before it.
STEPS = "".join(f"def step_{n}(value, scale):\n    return step_{n // 2}(value * scale, {n})\n\n" for n in range(500))
LONG = f"rare_limit = 3\n{STEPS}print(▮step_7(1, rar▮e_limit))\n"
TEXTS = {"empty.py": "▮", "ledger.py": LEDGER, "long.py": LONG, "empty.js": "▮", "queue.js": QUEUE, "badge.tsx": BADGE}


def cursors():
    for filename, marked in TEXTS.items():
        parts = marked.split(CURSOR)
        for count in range(1, len(parts)):
            lines = "".join(parts[:count]).split("\n")
            line, column = len(lines), len(lines[-1]) + 1
            yield f"{filename}:{line}:{column}", ("".join(parts), line, column, filename)


CURSORS = dict(cursors())


def computed(arguments, top):
    """Return a digest of each array that the network is given, all of integers, and the model's likeliest names.

    These come before the ranking, which also knows the typed letters and the scopes.
    """
    digests, chances = {}, {}
    run, last_name = Completer.run, Completer.last_name

    def recording_run(model, inputs):
        digests.update({name: [*array.shape, crc32(array.astype("<i8").tobytes())] for name, array in inputs.items()})
        return run(model, inputs)

    def recording_last_name(model, tokens):
        chances.update(last_name(model, tokens))
        return dict(chances)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(completion_model, "CONTEXT", 8000)  # as in that release; it is no part of a model
        patch.setattr(Completer, "run", recording_run)
        patch.setattr(Completer, "last_name", recording_last_name)
        complete_text(*arguments)
    names = sorted(chances, key=chances.get, reverse=True)[:top]
    names += ["rare_limit"] * ("rare_limit" in chances)
    return {"inputs": digests, "chances": {name: float(f"{chances[name]:.6g}") for name in names}}


@pytest.mark.parametrize("cursor", CURSORS)
def test_inputs_and_scores_are_the_stored_ones(cursor):
    stored = json.loads(STORED.read_bytes())[cursor]
    actual = computed(CURSORS[cursor], top=12)  # more than are stored, since rounding may reorder near ties
    assert actual["inputs"] == stored["inputs"]
    chances = {name: actual["chances"].get(name) for name in stored["chances"]}
    assert chances == pytest.approx(stored["chances"], rel=2e-3)


if __name__ == "__main__":
    rows = [f"{json.dumps(cursor)}: {json.dumps(computed(arguments, top=6))}" for cursor, arguments in CURSORS.items()]
    STORED.write_text("{\n" + ",\n".join(rows) + "\n}\n")
