"""Accuracy, calibration and speed of the classifier, after a round trip through its file.

    uv run python benchmarks/classifier.py banking77-train.csv banking77.csv [--foreign clinc150.csv]

Each file is a CSV with the columns text and intent. Test rows whose intent is not in the training file should get None.
"""

import argparse
import time

import numpy as np
import pandas as pd

from clustering.encoder import Encoder
from reclassify import Classifier

BINS = 10


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over bins of like confidence."""
    bins = (confidences * BINS).astype(int).clip(0, BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--foreign", help="a CSV of texts from another domain")
    parser.add_argument("--language", default="en")
    parser.add_argument("--model", help="another sentence model than the language's default")
    args = parser.parse_args()
    train, test, encoder = pd.read_csv(args.train), pd.read_csv(args.test), Encoder(args.model, args.language)

    embeddings = encoder.encode(train.text.tolist())
    began = time.process_time()
    trained = Classifier.train(
        train.text.tolist(), train.intent.tolist(), args.language, embeddings=embeddings, encoder=encoder
    )
    raw = trained.to_bytes()
    print(f"training, after encoding   {time.process_time() - began:.0f} CPU s; file of {len(raw) / 1e6:.0f} MB")
    classifier = Classifier.from_bytes(raw, encoder)
    predictions = classifier.predict(test.text.tolist())
    truth = [intent if intent in classifier.intents else None for intent in test.intent]
    first = np.array([p.top[0].intent == intent for p, intent in zip(predictions, truth, strict=True) if intent])
    right = np.array([p.intent == intent for p, intent in zip(predictions, truth, strict=True)])
    print(f"first intent right         {first.mean():.2%}")
    print(f"answer right, None counted {right.mean():.2%}")
    print(f"calibration error          {calibration_error(np.array([p.confidence for p in predictions]), right):.3f}")
    if args.foreign:
        foreign = classifier.predict(pd.read_csv(args.foreign).text.tolist())
        print(f"foreign texts given None   {np.mean([p.intent is None for p in foreign]):.1%}")
    began, alone = time.process_time(), test.text[:50]
    for text in alone:
        classifier.predict([text])
    print(f"one sentence               {(time.process_time() - began) / len(alone) * 1000:.0f} CPU ms")


if __name__ == "__main__":
    main()
