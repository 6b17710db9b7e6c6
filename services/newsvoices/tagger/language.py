"""The language in which to read a text that comes from a user rather than from the extractor."""

import re

from newsvoices.errors import InputError


def text_language(text: str, given: object = None) -> str:
    """The ISO 639-1 code that was given, perhaps as a tag such as `es-ES`, or else that of the text."""
    if isinstance(given, str) and given.strip():
        return re.split("[-_]", given.strip().lower())[0]
    if given and not isinstance(given, str):
        raise InputError('"lang" must be a string, such as "es"')
    from newsvoices.detection import detect_language

    return detect_language(text) or "en"  # A text without letters reads the same in any language.
