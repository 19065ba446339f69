"""`model.py download|shorten|export FOLDER`: SmolLM2-135M-Instruct, a tenth of it, and its ONNX for transformers.js."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def download(folder: Path) -> None:
    from huggingface_hub import snapshot_download

    snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=folder, allow_patterns=["*.json", "model.safetensors"])


def shorten(folder: Path) -> None:
    """A tenth of the layers and of the vocabulary, which keeps each part's share of a step."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(folder, num_hidden_layers=3)
    model.resize_token_embeddings(4912)
    model.save_pretrained(f"{folder}-short")
    AutoTokenizer.from_pretrained(folder).save_pretrained(f"{folder}-short")


def export(folder: Path) -> None:
    """With ONNX Runtime's own builder, whose graph has its fused attention and norms."""
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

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
    # What transformers.js calls q8: 8-bit weights, and activations rounded as they come.
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT, "MatMulConstBOnly": True}
    quantize_dynamic(model, folder / "onnx/model_quantized.onnx", weight_type=QuantType.QInt8, extra_options=options)


if __name__ == "__main__":
    {"download": download, "shorten": shorten, "export": export}[sys.argv[1]](Path(sys.argv[2]))
