"""`model.py download|export FOLDER`: SmolLM2-135M-Instruct, and the same in f32 ONNX for transformers.js."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def download(folder: Path) -> None:
    from huggingface_hub import snapshot_download

    snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=folder, allow_patterns=["*.json", "model.safetensors"])


def export(folder: Path) -> None:
    """With ONNX Runtime's own builder, whose graph has its fused attention and norms."""
    import onnx

    with tempfile.TemporaryDirectory() as built:
        options = ["-i", str(folder), "-o", built, "-c", built, "-p", "fp32", "-e", "cpu"]
        subprocess.run([sys.executable, "-m", "onnxruntime_genai.models.builder", *options], check=True)
        model = onnx.load(Path(built) / "model.onnx")
    # The builder leaves the size of a head open, and transformers.js reads it from here.
    config = json.loads((folder / "config.json").read_text())
    for value in [*model.graph.input, *model.graph.output]:
        if value.name.startswith(("past_key_values", "present")):
            value.type.tensor_type.shape.dim[3].dim_value = config["hidden_size"] // config["num_attention_heads"]
    (folder / "onnx").mkdir(exist_ok=True)
    onnx.save(model, folder / "onnx/model.onnx")


if __name__ == "__main__":
    {"download": download, "export": export}[sys.argv[1]](Path(sys.argv[2]))
