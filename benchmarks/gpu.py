"""The tagger on a GPU: articles a second from text to events, and how far it agrees with the CPU."""

import argparse
import asyncio
import datetime as dt
import random
import time
from collections import Counter
from pathlib import Path

from newsvoices.cores import available_cores
from newsvoices.inference.devices import choose_provider
from newsvoices.inference.model import CPU, find_model, open_session
from newsvoices.inference.precision import float_graph
from newsvoices.runtime.host import StageHost
from newsvoices.runtime.messages import Message
from newsvoices.runtime.pool import Pool
from newsvoices.schemas.articles import Article, Capture
from newsvoices.schemas.events import BylinedArticle
from newsvoices.settings import Settings
from newsvoices.tagger.segments import split_sentences
from newsvoices.tagger.stage import Tagger
from newsvoices.topology import TAGGER
from training.tagger.corpora import LANGUAGES, lines, rows

ARTICLE_PIECES = 1000
PEER_BATCH = 1024


def event(text, lang):
    capture = Capture(article_id="a", url=None, outlet="o", captured_at=dt.datetime.now(dt.UTC))
    return BylinedArticle(capture=capture, article=Article(text=text, lang=lang))


def articles(data, encoder, count):
    """News in all the languages, cut into articles of 1,000 pieces, and the length of each sentence in them."""
    found, lengths = [], []
    for lang in LANGUAGES:
        paragraphs, pieces, wanted = [], 0, len(found) + count // len(LANGUAGES)
        for line in filter(None, lines(data / f"unlabelled/{lang}.txt.gz")):
            own = [len(w.pieces) for s in split_sentences(line, lang) for w in encoder.windows(s, lang)]
            paragraphs.append(line)
            lengths += own
            if (pieces := pieces + sum(own)) >= ARTICLE_PIECES:
                found.append(event("\n".join(paragraphs), lang))
                paragraphs, pieces = [], pieces - ARTICLE_PIECES
            if len(found) == wanted:
                break
    return random.Random(1).sample(found, len(found)), lengths


async def ours(events, settings):
    """Articles a second through the processes that host the tagger in both runtimes. A first fifth warms them up."""
    messages = [Message.of(TAGGER.reads[0], event) for event in events]
    async with Pool([TAGGER], settings, settings.workers) as pool:
        host, warm = StageHost(TAGGER, pool), len(messages) // 5
        share = warm // pool.size
        await asyncio.gather(*(host.process(messages[n * share : (n + 1) * share]) for n in range(pool.size)))
        start = time.perf_counter()
        tagged = await host.process(messages[warm:])
        seconds = time.perf_counter() - start
    assert {message.topic for message in tagged} == {TAGGER.writes[0]}
    return len(tagged) / seconds


def peer(lengths):
    """Articles a second through BERT-base's bare encoder in half precision. Its weights do not affect its speed."""
    import torch
    from transformers import BertConfig, BertModel

    model, lengths = BertModel(BertConfig(), add_pooling_layer=False).half().cuda().eval(), sorted(lengths)
    shapes = [(len(part := lengths[n : n + PEER_BATCH]), part[-1]) for n in range(0, len(lengths), PEER_BATCH)]
    batches = [torch.randint(1000, shape, device="cuda") for shape in shapes]
    for _ in ("warm", "timed"):
        start = time.perf_counter()
        with torch.inference_mode():
            for batch in batches:
                model(batch)
        torch.cuda.synchronize()
    return sum(lengths) / ARTICLE_PIECES / (time.perf_counter() - start)


def speed(data, count, workers):
    events, lengths = articles(data, Tagger(Settings(device="cpu")).model.encoder, count)
    print(f"| {len(events):,} articles of {sum(lengths) / len(events):,.0f} pieces | Articles a second |\n|---|---|")
    for device, size in [*(("cuda", size) for size in workers), ("cpu", max(workers))]:
        rate = asyncio.run(ours(events, Settings(device=device, workers=size)))
        print(f"| newsvoices on {device}, text to events, {size} workers | {rate:,.0f} |", flush=True)
    print(f"| BERT-base's bare encoder on cuda | {peer(lengths):,.0f} |\n")


def agreement(data):
    """Sources of real articles that training never saw. Without a GPU, the floating-point graph runs on the CPU."""
    texts = rows(data / "quotes/dev/articles.jsonl.gz") + rows(data / "pages/dev/pages.jsonl.gz")
    events = [event(row["text"], row["lang"]) for row in texts if row["text"] and row["lang"] in LANGUAGES]
    int8, other = Tagger(Settings(device="cpu")), Tagger(Settings())
    if other.provider == CPU:
        other.model.session = open_session(float_graph(find_model("tagger", Settings().models).graph, "float32"), CPU)
    on_cpu, on_other = (
        Counter((n, s.name, s.gender) for n, tagged in enumerate(tagger.process(events)) for s in tagged.voices.sources)
        for tagger in (int8, other)
    )
    same = (on_cpu & on_other).total()
    print(
        f"In {len(events)} articles, int8 finds {on_cpu.total():,} sources and floating point on {other.provider} "
        f"{on_other.total():,}, of which {same:,} are the same: {same / max(on_cpu.total(), on_other.total()):.1%}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--articles", type=int, default=8000, help="at most this many; 0 leaves the speed out")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, available_cores()])
    args = parser.parse_args()
    if args.articles and choose_provider(Settings().device) != CPU:
        speed(args.data, args.articles, args.workers)
    agreement(args.data)
