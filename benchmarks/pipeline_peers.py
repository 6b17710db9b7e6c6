"""The published designs, run by a Python that has their libraries: `bert|spacy FILE...`. Prints CPU seconds as JSON."""

import gzip
import json
import re
import sys
import time
from pathlib import Path

import trafilatura


def bert():
    """Multilingual BERT-base over each sentence, in batches sorted by length."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    name = "google-bert/bert-base-multilingual-cased"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    @torch.inference_mode()
    def read(text):
        sentences = sorted(filter(None, re.split(r"(?<=[.!?])\s+|\n+", text)), key=len)
        for start in range(0, len(sentences), 8):
            model(**tokenizer(sentences[start : start + 8], padding=True, truncation=True, return_tensors="pt"))

    return read


def spacy():
    """spaCy's smallest English parser and NER, which is the least that the Gender Gap Tracker runs."""
    import spacy

    return spacy.load("en_core_web_sm", exclude=["tagger", "attribute_ruler", "lemmatizer"])


if __name__ == "__main__":
    read = {"bert": bert, "spacy": spacy}[sys.argv[1]]()
    loaded = time.process_time()
    pages = (gzip.decompress(Path(file).read_bytes()) for file in sys.argv[2:])
    texts = [found.text if (found := trafilatura.bare_extraction(p, with_metadata=True)) else "" for p in pages]
    extracted = time.process_time()
    for text in texts:
        read(text or "")
    print(json.dumps({"start": loaded, "extract": extracted - loaded, "tag": time.process_time() - extracted}))
