"""Encoding speed and agreement, beside sentence-transformers with the same model.

    uv venv PEER && uv pip install --python PEER/bin/python sentence-transformers cleanlab
    uv run python benchmarks/encoding.py PEER/bin/python [--language fr] [--file utterances.csv]

Each side loads its model and warms up before the clock starts. The best of a few turns is kept.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.synthetic import utterances
from clustering.encoder import Encoder

PEER = """
import json, sys, time
import numpy as np
from sentence_transformers import SentenceTransformer

model, texts, turns, output = json.load(sys.stdin)
model = SentenceTransformer(model, device="cpu")
model.encode(texts[:64])
for _ in range(turns):
    began = time.perf_counter()
    embeddings = model.encode(texts, normalize_embeddings=True)
    print(time.perf_counter() - began)
np.save(output, embeddings)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="the interpreter of an environment with sentence-transformers")
    parser.add_argument("--file", help="a CSV with a text column; by default, generated utterances")
    parser.add_argument("--language", default="en")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--turns", type=int, default=2)
    args = parser.parse_args()
    texts = pd.read_csv(args.file).text.unique().tolist()[: args.rows] if args.file else utterances(args.rows)[0]

    encoder, ours = Encoder(language=args.language), []
    encoder.encode(texts[:64])
    for _ in range(args.turns):
        began = time.perf_counter()
        embeddings = encoder.encode(texts)
        ours.append(time.perf_counter() - began)
    with tempfile.TemporaryDirectory() as folder:
        output = str(Path(folder, "peer.npy"))
        job = json.dumps([encoder.name, texts, args.turns, output])
        theirs = min(map(float, subprocess.check_output([args.python, "-c", PEER], input=job, text=True).split()))
        cosines = (embeddings * np.load(output)).sum(axis=1)
    print(f"{encoder.name}, {len(texts)} texts")
    print(f"Intentloom             {len(texts) / min(ours):6.0f} texts/s, {theirs / min(ours):.1f} times the peer")
    print(f"sentence-transformers  {len(texts) / theirs:6.0f} texts/s")
    print(f"cosine between them    mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    main()
