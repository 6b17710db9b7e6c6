"""The base models' tokenizer, cut to the pieces that the languages use."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tokenizers import Tokenizer
from transformers.utils import cached_file

from newsvoices.tagger.encoding import Encoder
from newsvoices.tagger.segments import Sentence

_SPECIAL = 4
_LAST_ALPHABETIC = "\u052f"


def full_tokenizer(base: str, pieces: list[int] | None = None) -> Tokenizer:
    """The base model's tokenizer for single words, with all of its pieces or only the given ones."""
    spec = json.loads(Path(cached_file(base, "tokenizer.json")).read_bytes())
    if pieces is not None:
        spec["model"]["vocab"] = [spec["model"]["vocab"][piece] for piece in pieces]
    spec |= {"added_tokens": [], "pre_tokenizer": None, "post_processor": None, "decoder": None}
    return Tokenizer.from_str(json.dumps(spec | {"normalizer": {"type": "NFKC"}}))


def commonest_pieces(tokenizer: Tokenizer, texts: Iterable[tuple[str, list[Sentence]]], size: int) -> list[int]:
    """The special pieces, every single letter, and the commonest others, with each language given equal weight."""
    encoder, shares = Encoder(tokenizer), Counter[int]()
    for lang, sentences in texts:
        counts = Counter(p for s in sentences for window in encoder.windows(s, lang) for p in window.pieces)
        total = counts.total()
        shares.update({piece: count * 10**9 // total for piece, count in counts.items()})
    letters = {piece for text, piece in tokenizer.get_vocab().items() if len(text) == 1 and text <= _LAST_ALPHABETIC}
    always = {*range(_SPECIAL), *letters}
    return sorted([*always, *[piece for piece, _ in shares.most_common() if piece not in always][: size - len(always)]])
