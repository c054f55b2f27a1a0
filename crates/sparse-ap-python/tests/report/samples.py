"""Inputs that several tests of the report use."""

from sklearn.datasets import make_blobs

HOSTILE = [
    "</script><script>window.ran = 1</script>",
    '<img src=x onerror="window.ran = 1">',
    "<!--<script>",
    "'\"`${window.ran = 1}`\\",
    "&lt;b> <!-- omissions -->",
    "__proto__",
    "\u202eleft 中文 \U0001f600\u2028x",
    "</svg><b>]]>",
]
X, CLASSES = make_blobs([300, 150, 40, 10], n_features=5, random_state=3)
NAMES = [f"p{point}" for point in range(len(X))]
# The sizes of a laptop's window and of a phone's.
WINDOWS = [(1300, 650), (360, 640)]
