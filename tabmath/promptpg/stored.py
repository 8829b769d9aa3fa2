"""Selectors' files, of any format. They hold no code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tabmath.formats import SELECTOR_FILE
from tabmath.problems import Problem
from tabmath.promptpg import pairs, reranker, similarity, templates
from tabmath.promptpg.features import Encoder, Source, are_alike, stored_encoder
from tabmath.promptpg.policy import Params
from tabmath.promptpg.validation import Check
from tabmath.training import checkpoints, migration

_REWARD_PER_LOGIT = 0.06
# A selector's fields that are stored as they are. An earlier release's file lacks the last few.
_PLAIN_FIELDS = (
    *("prompt_format", "shot_number", "spent", "escape_line_breaks", "chat_turns"),
    *("system_prompt", "columns", "reward"),
)


def save(selector: Any, folder: str | Path) -> None:
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    metadata = {
        **selector.encoder.record(),
        **{name: getattr(selector, name) for name in _PLAIN_FIELDS},
        "check": selector.check,
        "has_template": bool(selector.template),
        "template": templates.text_of(selector.template),
    }
    records = [example.to_record(with_extra=True) for example in selector.pool]
    # An array, since a large pool would pass the format's limit on metadata.
    pool = np.frombuffer(json.dumps(records, default=str).encode(), np.uint8)
    arrays = {"params": selector.params, "pool": pool, "pool_features": selector.pool_features}
    checkpoints.save(folder / SELECTOR_FILE, arrays, metadata)


def load(
    folder: str | Path,
    source: Encoder | Source | None,
    cache_dir: str | Path | None,
    template: templates.AnyTemplate | None,
) -> dict[str, Any]:
    """A `Selector`'s fields. `source` and `template` take the place of what the file names."""
    path = Path(folder).expanduser() / SELECTOR_FILE
    if not path.is_file():
        raise ValueError(f"{folder} holds no trained selector: it has no {SELECTOR_FILE}.")
    arrays, metadata = checkpoints.load(path)
    template = templates.resolved(template or metadata.get("template"))
    if metadata["has_template"] and not template:
        raise ValueError(f"{folder} has a template of its own; pass it to Selector.load.")
    encoder = stored_encoder(metadata, source, cache_dir)
    pool = [Problem.from_record(record) for record in json.loads(arrays["pool"].tobytes())]
    prompt_format, features = metadata["prompt_format"], arrays["pool_features"]
    # A new commit or a copy is fine, as long as it computes what the policy was trained on.
    is_same = encoder.kind == "model" and encoder.revision == metadata["model_revision"]
    if not (is_same or are_alike(encoder(pool[:1], prompt_format), features[:1])):
        raise ValueError(f"{encoder.name} is not the encoder that {folder} trained on.")
    return {
        **{name: migration.upgraded(metadata).get(name) for name in _PLAIN_FIELDS},
        "params": upgraded_weights(arrays.get("params", {}), pool, features, prompt_format),
        "pool": pool,
        "pool_features": features,
        "encoder": encoder,
        "template": template,
        "check": Check(*metadata["check"]) if metadata["check"] else None,
    }


def digest(folders: Sequence[str | Path]) -> str:
    """Of the weights as they are stored, so that it is the same in every release."""
    files = (Path(folder).expanduser() / SELECTOR_FILE for folder in folders)
    return checkpoints.digest([checkpoints.load(file)[0].get("params", {}) for file in files])


def upgraded_weights(
    params: Params, pool: Sequence[Problem], features: np.ndarray, prompt_format: str
) -> Params:
    """Format 1's `correction` becomes each example's own effects, which give the same scores."""
    if not (correction := params.get("correction")):
        return params
    keys = similarity.keys(params["resemblance"], pool, features, prompt_format)
    own = np.pad(correction["own"], ((0, len(pool) - len(correction["own"])), (0, 0)))
    effects = (keys @ correction["shared"] + own) / _REWARD_PER_LOGIT
    no_pairs = np.zeros(pairs.COUNT, np.float32)
    weights = {
        "log_trust": np.zeros((), np.float32),
        "own": effects / reranker.PRIOR_DEVIATIONS["own"],
        "shared": no_pairs,
    }
    return {"resemblance": params["resemblance"] | {"pair_weights": no_pairs}, "reranker": weights}
