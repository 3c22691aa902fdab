"""Small labelled data, and what it holds."""

import pandas as pd

BIRDS = pd.DataFrame(
    {
        "mass": [0.9, None, 1.25, -2.0, 0.5, 3.0],
        "coast": ["north", "far south", None, "north", "far south", "north"],
        "Kind": ["tern", "gull", "tern", "Skua", "gull", "Skua"],
    }
)
ROWS = [
    {"mass": 0.9, "coast": "north"},
    {"coast": "far south"},
    {"mass": 1.25},
    {"mass": -2.0, "coast": "north"},
    {"mass": 0.5, "coast": "far south"},
    {"mass": 3.0, "coast": "north"},
]
KINDS = BIRDS["Kind"].tolist()
X, Y = [[0.5, 0.0, 2.0], [0.0, 0.0, 0.0], [-1.5, 3.0, 0.0], [7.0, 0.0, 1e-9]], [1, -1, -1, 1]


def labels(data):
    return [data.classes[label] for label in data.labels]
