"""Getting an embedding model's files, and loading them with fastembed."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from labwright.errors import InputError
from labwright.hashing import hash_file
from labwright.home import downloads

if TYPE_CHECKING:
    from fastembed import TextEmbedding

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
# Fixed, so that the weights stay those for which the threshold was set and the metrics checked.
REVISIONS = {
    DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    MPNET: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}
MINILM = "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
PATIENCE = 10
WEIGHTS = "onnx/model.onnx"
FILES = ("tokenizer_config.json", "tokenizer.json", WEIGHTS)
REMEDY = f"name a Hugging Face repository that can be reached, or a folder, with {', '.join(FILES)}"


def unusable(
    model: str, problem: str, error: Exception | None = None, remedy: str = REMEDY
) -> InputError:
    cause = f" ({str(error).strip().splitlines()[0][:200]})" if error and str(error).strip() else ""
    return InputError.at(model, "embedding model", problem + cause, remedy)


def locate(model: str) -> Path:
    folder = Path(model).expanduser()
    if not (folder.is_dir() or folder.is_absolute() or model.startswith(".")):
        folder = download(model)
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise unusable(model, f"it has no {missing[0]}")
    return folder


def download(model: str, files: tuple[str, ...] = FILES, remedy: str = REMEDY) -> Path:
    from huggingface_hub import model_info, snapshot_download, try_to_load_from_cache

    store, revision = downloads("models"), REVISIONS.get(model)
    try:
        kept = [try_to_load_from_cache(model, name, store, revision) for name in files]
        if all(isinstance(path, str) for path in kept):
            return Path(str(kept[0])).parent
        model_info(model, timeout=PATIENCE)  # It fails at once, where a download keeps retrying.
        return Path(
            snapshot_download(model, revision=revision, allow_patterns=[*files], cache_dir=store)
        )
    except Exception as error:  # Those of the hub and of its HTTP client share no other base.
        raise unusable(model, "it could not be downloaded", error, remedy) from error


def fingerprint(folder: Path) -> str:
    """Thresholds belong to the weights, whatever their folder is called."""
    return hash_file(folder / WEIGHTS)


def load(model: str, folder: Path, tokens: int | None = None) -> "TextEmbedding":
    from fastembed import TextEmbedding

    try:
        # One thread, because trials may be being timed on the other cores.
        loaded: Any = TextEmbedding(
            mean_pooled(), str(downloads("models")), threads=1, specific_model_path=str(folder)
        )
    except Exception as error:  # Those of ONNX Runtime share no other base.
        raise unusable(model, "it could not be loaded", error) from error
    if tokens:
        loaded.model.tokenizer.enable_truncation(tokens)
    return cast("TextEmbedding", loaded)


@cache
def mean_pooled() -> str:
    """The name under which fastembed reads a folder as a sentence transformer."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name = "labwright/mean-pooled"
    TextEmbedding.add_custom_model(
        name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0, model_file=WEIGHTS
    )
    return name
