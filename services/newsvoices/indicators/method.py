"""The paragraph of method that a paper needs, from the very report that it describes."""

from newsvoices import __version__
from newsvoices.indicators.answers import Accuracy, AuditResult, Report, Versions
from newsvoices.indicators.queries import RULES, Selection

_FILTERS = {
    "outlet": "outlet",
    "group": "group of outlets",
    "language": "language",
    "section": "section",
    "byline": "gender of the byline",
    "since": "first day",
    "until": "last day",
    "headline": "words in the headline",
    "author": "author",
    "source": "source",
}


def method_paragraph(report: Report, audit: AuditResult | None = None) -> str:
    """What was counted, how, how surely, and what was left out."""
    filters = filters_in_words(report.query)
    corpus = [_corpus(report), filters and f"Articles were selected by {filters}.", mixture(report.mixed_models)]
    return " ".join(filter(None, [*corpus, *_counting(report), *_omissions(report), _audit(audit)]))


def mixture(mixed_models: Versions) -> str:
    """What a reader must know of figures that several versions of a model made. Empty if one did."""
    return " ".join(
        f"The articles were read by {len(versions)} versions of the {model} model"
        f" ({', '.join(f'{articles:,} by {version}' for version, articles in versions.items())}),"
        " so a difference between periods or groups may be the models' doing."
        for model, versions in mixed_models.items()
    )


def mixture_with_remedy(mixed_models: Versions) -> str:
    """The same, for whoever can mend it. A byline is found in the raw page, which expires."""
    which = "those whose raw page is still kept" if "byline" in mixed_models else "them all"
    return f"{mixture(mixed_models)} The command “newsvoices reprocess” reads {which} with the present one."


def _corpus(report: Report) -> str:
    articles = sum(row.articles for row in report.rows)
    days = f" published from {report.first_day} to {report.last_day}" if report.first_day else ""
    models = "; ".join(f"{model} {', '.join(versions)}" for model, versions in report.models.items())
    return (
        f"We analysed {articles:,} article{'s' * (articles != 1)}{days} with newsvoices {__version__}"
        f"{f' (models: {models})' if models else ''}."
    )


def filters_in_words(selection: Selection) -> str:
    """Empty if there are none."""
    given = {label: value for name, label in _FILTERS.items() if (value := getattr(selection, name))}
    parts = [f"{label} ({', '.join(value) if isinstance(value, tuple) else value})" for label, value in given.items()]
    return ", ".join(parts)


def _counting(report: Report) -> list[str]:
    copies = {
        "copies": "Every copy of a wire story was counted.",
        "once": "Near-identical copies of a wire story were counted once in each group.",
    }
    if report.rule == "fq":
        gender = [
            "This is the indicator FQ of Zulaika, Saralegi and San Vicente (2022). A model labelled each sentence, and"
            " articles with no sentence of either kind were left out."
        ]
    else:
        unknown = sum(row.unknown for row in report.rows)
        total = unknown + sum(row.women + row.men + row.other for row in report.rows)
        gender = [
            "People were found automatically. Their gender was taken from an editor's correction if there was one, then"
            " from pronouns, titles and grammatical marks in the article, then from the given name.",
            f"It stayed unknown in {unknown:,} of {total:,} counts, which are left out of the share of women.",
        ]
    return [
        f"We used the counting rule “{report.rule}”. {RULES[report.rule]}",
        *gender,
        copies[report.stories],
        "The 95% intervals are Wilson intervals on an effective sample size that treats the article as the unit;"
        " they allow for chance, and not for the models' errors.",
    ]


def _omissions(report: Report) -> list[str]:
    reasons = ", ".join(f"{reason.replace('_', ' ')}: {pages:,}" for reason, pages in report.coverage.items())
    outlets = len({gap.outlet for gap in report.gaps})
    return [
        f"Of the pages collected, {sum(report.coverage.values()):,} could not be counted ({reasons})."
        if reasons
        else "",
        f"Crawling was interrupted at times for {outlets} of the outlets." if outlets else "",
        f"Groups withheld for their small size ({report.withheld:,}) are in none of these counts."
        if report.withheld
        else "",
    ]


def _audit(audit: AuditResult | None) -> str:
    if audit is None or audit.corrected_share is None:
        return ""
    filters = filters_in_words(audit.audit.selection)
    return (
        f"We labelled the sources of {audit.audit.labelled:,} articles drawn at random from {audit.articles:,}"
        f"{filters and f', selected by {filters}'}."
        f" Precision and recall were {_accuracy(audit.women)} for women and {_accuracy(audit.men)} for men."
        f" Corrected for these errors, women were {audit.corrected_share:.1%} of the sources in that selection"
        f" (95% interval {audit.ci_low:.1%} to {audit.ci_high:.1%})."
    )


def _accuracy(accuracy: Accuracy) -> str:
    return " and ".join(
        "undefined" if value is None else f"{value:.2f}" for value in (accuracy.precision, accuracy.recall)
    )
