"""From texts to findings, beside cleanlab with sentence-transformers and logistic regression.

    uv venv PEER && uv pip install --python PEER/bin/python sentence-transformers cleanlab
    uv run python benchmarks/audit_peer.py banking77.csv PEER/bin/python

Each side runs in a fresh process with the same model, already downloaded. Both get the same labels, of which 4% are
changed at random. Times are given for the whole process, and for the work after imports and loading the model.
"""

import argparse
import json
import subprocess
import sys
import time

import numpy as np
import pandas as pd

from clustering.encoder import Encoder

SPOILT = 0.04
OURS = """
import json, sys, time
from clustering.encoder import Encoder
from reclassify import audit

model, language, texts, codes = json.load(sys.stdin)
encoder = Encoder(model)
began = time.perf_counter()
findings = audit(texts, [str(code) for code in codes], language, encoder=encoder)
print(json.dumps([time.perf_counter() - began, [f.index for f in findings if f.kind == "mislabelled"]]))
"""
THEIRS = """
import json, sys, time
from cleanlab.filter import find_label_issues
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

model, language, texts, codes = json.load(sys.stdin)
encoder = SentenceTransformer(model, device="cpu")
began = time.perf_counter()
embeddings = encoder.encode(texts, normalize_embeddings=True)
chances = cross_val_predict(LogisticRegression(C=10), embeddings, codes, method="predict_proba")
found = find_label_issues(codes, chances, n_jobs=1).nonzero()[0].tolist()
print(json.dumps([time.perf_counter() - began, found]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", help="a CSV with the columns text and intent")
    parser.add_argument("python", help="the interpreter of an environment with cleanlab and sentence-transformers")
    parser.add_argument("--language", default="en")
    args = parser.parse_args()
    table, rng = pd.read_csv(args.file), np.random.default_rng(0)
    codes, names = pd.factorize(table.intent)
    spoilt = rng.choice(len(codes), round(SPOILT * len(codes)), replace=False)
    codes[spoilt] = (codes[spoilt] + rng.integers(1, len(names), len(spoilt))) % len(names)
    job = json.dumps([Encoder(language=args.language).name, args.language, table.text.tolist(), codes.tolist()])

    for name, python, script in (("Intentloom", sys.executable, OURS), ("cleanlab", args.python, THEIRS)):
        began = time.perf_counter()
        work, found = json.loads(subprocess.check_output([python, "-c", script], input=job, text=True))
        whole = time.perf_counter() - began
        f1 = 2 * len(np.intersect1d(found, spoilt)) / (len(found) + len(spoilt))
        print(f"{name:11} whole {whole:5.1f} s   work {work:5.1f} s   F1 {f1:.2f}")


if __name__ == "__main__":
    main()
