"""`style`: attribution by writing style."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.filters import store
from newsvoices.cli.options import Db, Jsonl
from newsvoices.cli.rows import Row, answer, print_rows, read_rows
from newsvoices.cli.tables import Format
from newsvoices.errors import UsageError

if TYPE_CHECKING:
    from newsvoices.style.evaluation import Evaluation

style = typer.Typer(
    help="Tell which of a known set of authors a text most resembles. "
    "A match is no proof of authorship, and it can endanger an anonymous writer.",
    no_args_is_help=True,
)
app = typer.Typer()
app.add_typer(style, name="style")

Texts = Annotated[str, typer.Argument(metavar="CORPUS", help="JSON Lines or CSV with author, text, topic and split.")]
Folder = Annotated[Path, typer.Option("--model", metavar="DIR", help="The model's folder.")]


@style.command()
def corpus(
    output: Annotated[Path, typer.Argument(help="The JSON Lines file to write; gzipped if it ends in .gz.")],
    jsonl: Jsonl = None,
    db: Db = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Fixes the splits.")] = 0,
    lang: Annotated[str | None, typer.Option(help="The language to keep.", show_default="the commonest")] = None,
    min_stories: Annotated[int, typer.Option(min=3, help="The least stories by an author.")] = 10,
    min_characters: Annotated[int, typer.Option(min=0, help="The least characters by an author.")] = 10_000,
    min_training: Annotated[int, typer.Option(min=1, help="The least training characters of an author.")] = 5_000,
) -> None:
    """Build a cross-topic corpus from the store, or from the stories in a file."""
    from newsvoices.style.corpus import Sizes, build_corpus
    from newsvoices.style.files import read_corpus, write_corpus
    from newsvoices.style.stored import stored_stories
    from newsvoices.style.stories import Story

    if jsonl and db:
        raise UsageError("give either --jsonl or --db")
    if jsonl and Path(jsonl).resolve() == output.resolve():
        raise UsageError(f"{output}: the corpus would replace its stories; name another file")
    stories, faults = read_corpus(jsonl, Story) if jsonl else (stored_stories(store(db)), [])
    sizes = Sizes(stories=min_stories, author=min_characters, training=min_training)
    built = build_corpus(stories, sizes, seed, lang and lang.lower())
    checksum = write_corpus(output, built.jsonl())
    counts = {"read": len(stories), **{f"dropped: {step}": count for step, count in built.dropped.items()}}
    for label, count in (counts | Counter(str(text.split) for text in built.texts)).items():
        print(f"{count:>8,}  {label}")
    authors = len({text.author for text in built.texts})
    print(f"{authors} authors, {built.regions_apart} with regions apart. Topics from {built.topics_from}.")
    print(f"SHA-256 {checksum}")
    print_rows(faults)


@style.command()
def train(
    source: Texts,
    folder: Folder,
    method: Annotated[
        Literal["ngrams", "function-words", "transformer"],
        typer.Option(case_sensitive=False, help="How texts are compared."),
    ] = "ngrams",
) -> None:
    """Learn the authors of a corpus, from its training split if it has splits."""
    from newsvoices.style.files import read_corpus
    from newsvoices.style.model import StyleModel
    from newsvoices.style.texts import Text, in_split

    if method == "transformer":
        raise UsageError(
            "a transformer needs torch; in a checkout, run `python -m training.style CORPUS DIR --base NAME`"
        )
    texts, faults = read_corpus(source, Text)
    texts = in_split(texts, "train")
    model = StyleModel.train(texts, method)
    model.save(folder)
    card = model.card
    notes = [
        f"Trained on {len(texts):,} texts by {len(card.topics):,} authors. "
        f"Of {card.held_out.texts:,} held-out texts, {card.held_out.right:,} went to the right one."
    ]
    if lone := [author for author, count in Counter(text.author for text in texts).items() if count == 1]:
        notes.append(f"Authors with only one text will rarely be recognised; add more by {', '.join(map(repr, lone))}.")
    if card.calibration.sure_probability is None:
        notes.append("No answer will be marked sure: too few held-out answers were reliably right.")
    print(*notes, sep="\n", file=sys.stderr)
    print_rows(faults)


@style.command()
def predict(
    folder: Folder,
    jsonl: Annotated[str, typer.Option(metavar="FILE", help="Rows with id and text; - is standard input.")],
    top: Annotated[int, typer.Option(min=1, help="The most candidates for a text.")] = 5,
) -> None:
    """List the authors whom each text most resembles."""
    from newsvoices.style.model import BATCH, StyleModel
    from newsvoices.style.texts import Passage

    model, rows = StyleModel.load(folder), read_rows(jsonl)

    def answers() -> Iterator[Row]:
        while batch := [answer(row, lambda row: {"text": Passage.from_row(row).text}) for row in islice(rows, BATCH)]:
            found = iter(model.predict([row["text"] for row in batch if "text" in row], top))
            yield from ({"id": row["id"], **next(found).model_dump()} if "text" in row else row for row in batch)

    print_rows(answers())


@style.command()
def evaluate(
    source: Texts,
    folder: Folder,
    split: Annotated[
        Literal["validation", "test"], typer.Option(case_sensitive=False, help="Used if the corpus has splits.")
    ] = "test",
    format_: Format = "table",
) -> None:
    """Measure a model on texts that it has not seen."""
    from newsvoices.style import evaluation
    from newsvoices.style.files import read_corpus
    from newsvoices.style.model import StyleModel
    from newsvoices.style.texts import Text, in_split

    model = StyleModel.load(folder)
    texts, faults = read_corpus(source, Text)
    result = evaluation.evaluate(model, in_split(texts, split))
    if format_ == "json":
        print(result.model_dump_json())
    else:
        _print_evaluation(result)
    print_rows(faults)


def _print_evaluation(result: "Evaluation") -> None:
    print(f"{result.authors} authors; chance is {result.chance:.3f}.")
    print(f"{'':<34}{'texts':>6}  accuracy  95% interval  top-5")
    for row in result.rows:
        figures = f"{row.accuracy:8.3f}   {row.ci_low:.3f}-{row.ci_high:.3f}  {row.top_5:.3f}" if row.texts else ""
        print(f"{row.group:<34}{row.texts:>6}  {figures}".rstrip())
    if result.trained_on or result.unknown_author:
        print(f"Left out: {result.trained_on} texts that were trained on, {result.unknown_author} by other authors.")
