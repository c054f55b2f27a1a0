"""Runs naffprop in a process of its own: `peer.py GRAPH.npz PREFERENCE MAXITS RESULT.npy`."""

import json
import sys
import time
import warnings

import naffprop
import numpy as np
from scipy import sparse

graph = sparse.csr_matrix(sparse.load_npz(sys.argv[1]))
warnings.simplefilter("ignore")
started = time.perf_counter()
result = naffprop.apcluster(graph, p=float(sys.argv[2]), maxits=int(sys.argv[3]), seed=0)
seconds = time.perf_counter() - started
np.save(sys.argv[4], np.append(result.exemplars, -1).astype(np.int64)[result.labels])
print(json.dumps({"seconds": seconds, "iterations": int(result.iterations)}))
