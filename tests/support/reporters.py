"""Invented reporters. Each favours their own function words, and each topic has its own made-up nouns."""

import json
import random

NAMES = ("Ada Quill", "Bruno Peñalba", "Chidi Marsh", "Dagny O'Fell", "Emre Tallow", "Fern Oakhurst")
TOPICS = ("sport", "health", "law", "farming")
_FUNCTION_WORDS = """
the of and to in that for with but however although while since because also yet though thus very rather
among upon about after before under over still just even
"""


def prose(author, topic, seed, words=200):
    """Sentences in an author's manner, on a topic."""
    common = _FUNCTION_WORDS.split()
    habits = random.Random(author).sample(common, 8)
    stock = random.Random(topic)
    nouns = ["".join(stock.choices("bdfgklmnprstv", k=2) + stock.choices("aeiou", k=3)) for _ in range(150)]
    rng = random.Random(f"{author} {topic} {seed}")
    drawn = [rng.choice(rng.choice((habits, common, nouns, nouns))) for _ in range(words)]
    return " ".join(" ".join(drawn[start : start + 10]).capitalize() + "." for start in range(0, words, 10))


def stories(names=NAMES, topics=TOPICS, each=4, **fields):
    """Rows for every author on every topic."""
    return [
        {"id": f"{topic}-{number}-{place}", "author": name, "topic": topic, "lang": "en"}
        | {"text": prose(name, topic, number), **fields}
        for place, name in enumerate(names)
        for topic in topics
        for number in range(each)
    ]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
