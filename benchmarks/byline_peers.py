"""Runs one byline extractor over pages, in whichever Python has it: `python byline_peers.py TOOL < rows`.

Each row has a `path` and a `url`. It prints the names found in each, and the CPU seconds that they took.
"""

import gzip
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path


def split(byline):
    """The names in a tool's one string. Commas and "and" divide them, which only helps the tool."""
    return [name for name in re.split(r"\s*[;,]\s*|\s+(?:and|und|&)\s+", byline or "") if name]


def decoded(content):
    from charset_normalizer import from_bytes

    try:
        return content.decode()
    except UnicodeDecodeError:
        return str(from_bytes(content).best() or "")


def newsvoices():
    from newsvoices.reading import PageReader
    from newsvoices.settings import Settings

    reader = PageReader(Settings())
    return lambda content, url: [author.name for author in reader.read(content, url).authors]


def trafilatura():
    from trafilatura import bare_extraction

    def authors(content, url):
        document = bare_extraction(content, url=url, with_metadata=True)
        return document.author.split("; ") if document and document.author else []

    return authors


def readability():
    from readability import Readability

    return lambda content, url: split(Readability().parse(decoded(content), url=url)[0].byline)


def newspaper4k():
    from newspaper import Article

    def authors(content, url):
        article = Article(url, fetch_images=False)
        article.download(input_html=decoded(content), ignore_read_more=True)
        article.parse()
        return article.authors

    return authors


def news_please():
    from newsplease import NewsPlease

    return lambda content, url: NewsPlease.from_html(decoded(content), url=url, fetch_images=False).authors


def extractnet():
    from extractnet import Extractor

    extractor = Extractor()
    return lambda content, url: split(extractor.extract(decoded(content)).get("author"))


def ner():
    """The study's baseline: the three least frequent person names in the page's text."""
    import spacy
    from trafilatura import html2txt

    recogniser = spacy.load("xx_ent_wiki_sm")

    def authors(content, url):
        people = Counter(span.text for span in recogniser(html2txt(content)[:100_000]).ents if span.label_ == "PER")
        return sorted(people, key=people.get)[:3]

    return authors


TOOLS = {t.__name__: t for t in (newsvoices, trafilatura, readability, newspaper4k, news_please, extractnet, ner)}


def main():
    rows, out = json.load(sys.stdin), sys.stdout
    sys.stdout = sys.stderr
    authors = TOOLS[sys.argv[1]]()
    results = []
    for row in [rows[0], *rows]:
        content = gzip.decompress(Path(row["path"]).read_bytes())
        start = time.process_time()
        try:
            found = list(authors(content, row["url"] or "https://news.example/story"))
        except Exception as error:
            print(f"{row['path']}: {error!r}")
            found = None
        results.append({"found": found, "seconds": time.process_time() - start})
    json.dump(results[1:], out)  # The first call loads models, and is not counted.


if __name__ == "__main__":
    main()
