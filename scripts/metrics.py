"""Print `lmgraft evaluate`'s figures for DVC, which passes over lists: python scripts/metrics.py MODEL SOURCE TEXT"""

import json
import sys

import lmgraft

model, source, text = sys.argv[1:]
scores = zip(("transferred", "untouched"), lmgraft.evaluate([model, source], text).results, strict=True)
print(json.dumps({"bits_per_byte": {name: score.bits_per_byte for name, score in scores}}, indent=2))
