"""Reads the words around a name, or the phrase for an unnamed speaker, for a role and for signs of gender."""

from dataclasses import dataclass

from newsvoices.people.gender import Clue
from newsvoices.people.lexicon import Lexicon
from newsvoices.tagger.decoding import Reading, Statement

_REACH = 4
_ASIDE_REACH = 12
_ASIDES = frozenset(",(-–—")


@dataclass(frozen=True, slots=True)
class Description:
    """What a phrase says of a person. `roles` are the nouns by which the text may refer to them again."""

    clues: tuple[Clue, ...]
    roles: frozenset[str]


def describe_name(reading: Reading, name: range, statement: Statement | None, words: Lexicon) -> Description:
    """From a title or role before the name, an aside after it, and the speaker's phrase if the name heads one."""
    text, start, stop = reading.lowered, name.start, name.stop
    phrase = statement.speaker if statement and statement.speaker else name
    first, end = phrase.start, phrase.stop
    nouns = [_noun_before(text, start, stop, first, words), _noun_after(text, stop, end, words)]
    clues = [clue for noun in nouns if noun is not None and (clue := _noun_clue(text, noun, words))]
    before = [word for word in text[max(0, start - 3) : start] if word != "."]
    if before and (gender := words.titles.get(before[-1])):
        clues.append(Clue(gender, "title", before[-1]))
    elif before and before[-1] in words.neutral_titles:
        clues.append(Clue("X", "title", before[-1]))
    elif not clues and start and words.is_feminine(text[start - 1]):
        clues.append(Clue("F", "grammar", text[start - 1]))
    elif not clues and statement and first < start and _article_shows(text[first:start], statement.kind, words):
        clues.append(_grammar(words.determiners[text[first]], " ".join(text[first : first + 2]), words))
    if stated := _stated_neither(text, start, stop, words):
        clues.append(Clue("X", "statement", stated))
    roles = {words.role_key(text[noun]) for noun in nouns if noun is not None}
    before_name, after_name = nouns
    first = first if before_name is None else min(first, before_name)
    end = end if after_name is None else max(end, after_name + _REACH)
    roles |= {words.role_key(word) for word in text[first:start] + text[stop:end] if len(word) > 3 and word.isalpha()}
    if start and text[start - 1].isalpha() and len(text[start - 1]) > 3:
        roles.add(words.role_key(text[start - 1]))
    return Description(tuple(clues), frozenset(roles))


def describe_phrase(text: list[str], kind: str, words: Lexicon) -> Description:
    """From the head of a phrase with no name in it, or else from the model's reading of its grammar."""
    head = _head(text, words)
    if head is None:
        return Description((), frozenset())
    clue = _noun_clue(text, head, words)
    if not clue and text[head] not in words.epicene and (gender := words.determiners.get(text[0])) == kind and gender:
        clue = _grammar(gender, " ".join(text[:2]), words)
    return Description((clue,) if clue else (), frozenset({words.role_key(text[head])}))


def is_body(phrase: list[str], words: Lexicon) -> bool:
    """Whether a phrase names an organisation and no person in it, as *the Lee Trust* does."""
    return any(map(words.is_organisation, phrase[-1:] if words.head_last or words.natural_gender else phrase[:2])) and (
        not any(map(words.noun, phrase)) and words.indefinite.isdisjoint(phrase)
    )


def is_complement(before: list[str], words: Lexicon) -> bool:
    """Whether the name after these words is not their subject: *an aide to Mayor Lee*, unlike *Head of Sales Lee*."""
    breaks = [i for i, word in enumerate(before) if word in words.phrase_breaks and word not in words.conjunctions]
    if not breaks:
        return False
    between = [word for word in before[breaks[-1] + 1 :] if word not in ".'’" and not words.is_function_word(word)]
    if not between:
        return True
    is_titled = between[-1] in words.titles or bool(words.noun(between[-1]))
    return is_titled and "," not in between and any(map(words.noun, before[: breaks[-1]]))


def _article_shows(before: list[str], kind: str, words: Lexicon) -> bool:
    """Whether the article before a name is the person's: the model agrees, or only a role stands between them."""
    if before[0] not in words.determiners or not words.epicene.isdisjoint(before[:2]):
        return False
    return words.determiners[before[0]] == kind or len([word for word in before if word != ","]) == 2


def _head(text: list[str], words: Lexicon) -> int | None:
    end = next((i for i, word in enumerate(text) if i and (word in words.phrase_breaks or word == ",")), len(text))
    content = [i for i in range(end) if text[i][0].isalpha() and not words.is_function_word(text[i])]
    if words.head_last or words.natural_gender:
        content.reverse()
    return next((i for i in content if words.noun(text[i])), content[0] if content else None)


def _noun_before(text: list[str], start: int, stop: int, first: int, words: Lexicon) -> int | None:
    if words.head_last or not start:
        return None
    if first < start:
        head = _head(text[first:start], words)
        if head is not None and words.noun(text[first + head]):
            inner = _noun_before(text, start, stop, start, words) if text[start - 1] != "," else None
            return first + head if inner is None else inner
    if text[start - 1] == ",":
        return _noun_set_off(text, start - 1, words) if text[stop : stop + 1] in ([","], ["."], []) else None
    if words.noun(text[start - 1]):
        return start - 1
    # Where adjectives follow their noun, one may stand between the role and the name.
    has_adjective = start > 2 and text[start - 1].isalpha() and text[start - 1] not in words.phrase_breaks
    return start - 2 if has_adjective and text[start - 3] in words.determiners and words.noun(text[start - 2]) else None


def _noun_set_off(text: list[str], comma: int, words: Lexicon) -> int | None:
    """The role in *the minister for health, Ana Gil,*. Of two roles that differ in gender, neither is sure."""
    nouns = []
    for place in range(comma - 1, max(-1, comma - _ASIDE_REACH), -1):
        if text[place] in ".;:()":
            break
        if words.noun(text[place]) and (not place or words.natural_gender or words.is_function_word(text[place - 1])):
            nouns.append(place)
    genders = {clue.gender for place in nouns if (clue := _noun_clue(text, place, words))}
    return nouns[0] if nouns and len(genders) < 2 else None


def _noun_after(text: list[str], stop: int, end: int, words: Lexicon) -> int | None:
    if words.head_last and words.is_genitive(text[stop - 1]):
        return None
    if words.head_last:
        return next((place for place in (end - 1, stop) if stop <= place < len(text) and words.noun(text[place])), None)
    place = stop
    while place + 2 < len(text) and text[place] in ",(" and text[place + 1].isdigit():
        place += 2 + (text[place + 2].isalpha() or text[place + 2] == ")")
    if text[place : place + 1] != [","]:
        return None
    for noun in range(place + 1, min(len(text), place + 2 + _REACH)):
        if words.noun(text[noun]) and text[noun] not in words.link_words:
            # "According to Lee, the minister lied" has an article, and no comma soon after.
            has_article = text[place + 1] in words.determiners or text[place + 1] in words.articles
            return noun if not has_article or "," in text[noun : noun + _ASIDE_REACH] else None
        if not words.is_function_word(text[noun]) and not (words.natural_gender and noun > place + 1):
            break
        if text[noun] in words.phrase_breaks or text[noun] == ",":
            break
    return None


def _noun_clue(text: list[str], place: int, words: Lexicon) -> Clue | None:
    noun = words.noun(text[place])
    if noun in words.nouns:
        return _grammar(words.nouns[noun], text[place], words)
    if noun and place and (gender := words.determiners.get(text[place - 1])):
        return _grammar(gender, f"{text[place - 1]} {text[place]}", words)
    return None


def _grammar(gender: str, shown: str, words: Lexicon) -> Clue:
    if gender == "F":
        return Clue("F", "grammar", shown)
    return Clue("M", "masculine noun" if words.generic_masculine else "grammar", shown)


def _stated_neither(text: list[str], start: int, stop: int, words: Lexicon) -> str | None:
    """*Non-binary poet Kai* and *Kai, who uses they/them*, but not *Kai, who campaigns for non-binary people*."""
    before, after = text[max(0, start - 5) : start], text[stop : stop + _ASIDE_REACH]
    around = "".join(before + text[stop : stop + _ASIDE_REACH + 2])
    for phrase in words.neither:
        if (squeezed := phrase.replace(" ", "")) not in around:
            continue
        for place in range(len(before)):
            rest = "".join(before[place:])
            if rest.startswith(squeezed) and (rest == squeezed or words.noun(rest[len(squeezed) :].strip(","))):
                return phrase
        for place, word in enumerate(after):
            if "".join(after[place : place + 3]).startswith(squeezed):
                return phrase
            is_filler = word in _ASIDES or word.isdigit() or words.is_function_word(word)
            if not (is_filler or word in words.identity_words or words.noun(word)):
                break
    return None
