"""How an encoder is meant to be used, as sentence-transformers' files beside it say."""

import re
from pathlib import Path

from tabmath.networks.pretrained import Pretrained

# Only their cards say that they need a prefix. Those tuned on instructions take none.
_E5 = re.compile(r"(?i)(?<![a-z0-9])e5-(small|base|large)(?!-instruct)")
_POOLING_FILE = "1_Pooling/config.json"


def pooling(model: Pretrained) -> str:
    """cls or mean. Any other pooling is refused, and so is a layer after it."""
    for module in model.read_json("modules.json"):
        kind = module["type"].rpartition(".")[2]
        is_pooling = (kind, module["path"]) == ("Pooling", "1_Pooling")
        if not (is_pooling or kind in ("Transformer", "Normalize")):
            raise ValueError(
                f"The model {model.name!r} has a {kind} module, which is not supported."
            )
    settings = model.read_json(_POOLING_FILE)
    # Older files switch each mode on or off, as with pooling_mode_mean_tokens.
    switched = [name for name, on in settings.items() if on and name.startswith("pooling_mode_")]
    modes = settings.get("pooling_mode") or [
        re.sub("^pooling_mode_|_tokens?$", "", n) for n in switched
    ]
    found = modes if isinstance(modes, str) else " and ".join(modes) or "cls"
    if found not in ("cls", "mean"):
        raise ValueError(
            f"The model {model.name!r} has {found} pooling; only cls or mean is supported."
        )
    return found


def max_length(model: Pretrained, context_size: int) -> int:
    """The tokens that a text is cut to."""
    stated = model.read_json("sentence_bert_config.json").get("max_seq_length")
    # Newer files leave it to the tokenizer's. A BERT's stored vectors were made without that.
    if not stated and model.config["model_type"] != "bert":
        stated = model.read_json("tokenizer_config.json").get("model_max_length")
    return int(min(stated or context_size, context_size))


def prefix(model: Pretrained) -> str:
    """What goes before a text that is compared with others of its own kind.

    A model that marks both queries and passages has never seen bare text, and takes the queries'
    mark on both sides, as E5's authors advise. A mark for queries alone is meant for search.
    """
    is_sentence_encoder = bool(model.read_json("modules.json"))
    settings = model.fetch_json("config_sentence_transformers.json") if is_sentence_encoder else {}
    prompts = settings.get("prompts") or {}
    marks_passages = any(prompts.get(name) for name in ("document", "passage", "corpus"))
    name = settings.get("default_prompt_name") or ("query" if marks_passages else None)
    if not any(prompts.values()) and _E5.search(Path(model.location).name):
        return "query: "
    found = prompts.get(name) or ""
    if found and not model.read_json(_POOLING_FILE).get("include_prompt", True):
        raise ValueError(
            f"The model {model.name!r} has include_prompt = False, which is not supported."
        )
    return found
