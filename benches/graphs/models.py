"""The real models, from Hugging Face, and inputs for them."""

from pathlib import Path

import numpy as np

from benches.arrays import Array

FOLDER = Path(__file__).resolve().parents[2] / "build" / "models"
TOKENS = 128
SIDE = 224


def fetch(model: str) -> Path:
    return {"MiniLM": _fetch_minilm, "ResNet-18": _export_resnet}[model]()


def make_inputs(model: str, batch: int, tokens: int = TOKENS) -> dict[str, Array]:
    generator = np.random.default_rng(batch)
    if model == "ResNet-18":
        return {"images": generator.standard_normal((batch, 3, SIDE, SIDE), np.float32)}
    ids = generator.integers(1000, 30000, (batch, tokens))
    # Each sentence is shorter than the one before.
    mask = (np.arange(tokens) < tokens - np.arange(batch)[:, None] * tokens // (2 * batch)).astype(np.int64)
    return {"input_ids": ids * mask, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}


def _fetch_minilm() -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


def _export_resnet() -> Path:
    """PyTorch puts the weights in a second file."""
    path = FOLDER / "resnet18.onnx"
    if not path.exists():
        import timm
        import torch

        FOLDER.mkdir(parents=True, exist_ok=True)
        model, example = timm.create_model("resnet18.a1_in1k", pretrained=True).eval(), torch.zeros(2, 3, SIDE, SIDE)
        torch.onnx.export(model, (example,), path, input_names=["images"], dynamic_shapes=[{0: "batch"}], verbose=False)
    return path
