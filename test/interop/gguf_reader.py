"""For each GGUF export: its tensors' types, and those with a row that the gguf package makes from no merged row."""

import json
import sys

import numpy as np
from gguf import GGUFReader, quantize
from safetensors.numpy import load_file


def is_from(tensor, merged):
    width = int(tensor.shape[0])
    if len(tensor.shape) == 1:
        return any(np.array_equal(np.sort(each), np.sort(tensor.data)) for each in merged if each.ndim == 1)
    matrices = [quantize(each, tensor.tensor_type) for each in merged if each.shape[1:] == (width,)]
    return {row.tobytes() for row in tensor.data} <= {row.tobytes() for matrix in matrices for row in matrix}


def report(folder, merged):
    tensors = [each for each in GGUFReader(f"{folder}/model.gguf").tensors if each.name != "rope_freqs.weight"]
    return {
        "types": sorted({each.tensor_type.name for each in tensors}),
        "strangers": [each.name for each in tensors if not is_from(each, merged)],
    }


weights = list(load_file(f"{sys.argv[1]}/model.safetensors").values())
print(json.dumps([report(folder, weights) for folder in sys.argv[2:]]))
