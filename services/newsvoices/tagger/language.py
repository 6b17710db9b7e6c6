"""The language in which to read a text that comes from a user rather than from the extractor."""

import re

from newsvoices.errors import InputError

_ENOUGH_TO_DOUBT = 400
"""Characters from which the text itself is a better guide than the language that was given."""


def text_language(text: str, given: object = None) -> str:
    """The ISO 639-1 code of a text. `given` may be a tag such as `es-ES`."""
    if given is not None and not isinstance(given, str):
        raise InputError('"lang" must be a string, such as "es"')
    code = re.split("[-_]", given.strip().lower())[0] if given else None
    if code and len(text) < _ENOUGH_TO_DOUBT:
        return code
    if not any(character.isalpha() for character in text):
        return code or "en"
    from newsvoices.detection import detect_language

    if found := detect_language(text) or code:
        return found
    raise InputError('the language of the text cannot be told; give "lang"')
