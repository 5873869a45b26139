"""The peer's side of published_peer.py, run by the peer's own Python: a job on stdin, one JSON line per round out."""

import json
import sys
import time

from cognitivefactory.interactive_clustering.clustering.factory import clustering_factory
from cognitivefactory.interactive_clustering.constraints.factory import managing_factory
from cognitivefactory.interactive_clustering.sampling.factory import sampling_factory
from cognitivefactory.interactive_clustering.utils.vectorization import vectorize

job = json.load(sys.stdin)
vectors = vectorize({f"{row:06}": text for row, text in enumerate(job["texts"])}, "tfidf")
manager = managing_factory(list(vectors))
sampler = sampling_factory("closest_in_different_clusters", random_seed=job["seed"])
if job["clustering"] == "kmeans":
    model = clustering_factory("kmeans", model="COP", random_seed=job["seed"])
else:
    model = clustering_factory("hierarchical", linkage=job["clustering"], random_seed=job["seed"])

truth, given, pairs = job["truth"], 0, []
while True:
    began = time.process_time()
    for a, b in pairs:
        manager.add_constraint(a, b, "MUST_LINK" if truth[int(a)] == truth[int(b)] else "CANNOT_LINK")
    given += len(pairs)
    clusters = model.cluster(manager, vectors, nb_clusters=len(set(truth)))
    pairs = sampler.sample(manager, job["batch"], clustering_result=clusters, vectors=vectors)
    seconds = time.process_time() - began
    print(json.dumps([given, [clusters[row] for row in vectors], seconds]), flush=True)
    if not pairs or given >= job["answers"]:
        break
