"""What a sentence tells the focus besides its speakers: its subject, its other names, and whose its pronouns are."""

from collections import deque

from newsvoices.people.gender import Clue
from newsvoices.people.lexicon import Lexicon, lower
from newsvoices.tagger.cast import Individual
from newsvoices.tagger.decoding import Reading
from newsvoices.tagger.focus import INTRODUCED, NAMED, OBLIQUE, SUBJECT, TALKED_ABOUT, Focus
from newsvoices.tagger.mentions import Mention
from newsvoices.tagger.segments import OUTSIDE

_OPENING_WORDS = 10


def weigh(reading: Reading, mention: Mention, is_first: bool, words: Lexicon) -> float:
    """How prominent a name is in its sentence."""
    text, start = reading.lowered, mention.words.start
    if reading.is_quoted(start):
        # In *Economist Ann Lee expects a fall, she said*, the reported speech introduces its own speaker.
        introduces = is_first and len(mention.parts) > 1 and reading.is_quoted(0) and not reading.sentence.marks[start]
        return INTRODUCED if introduces and start < 4 and words.natural_gender else TALKED_ABOUT
    if words.head_last:
        last = text[mention.words[-1]]
        is_oblique = last != lower(mention.parts[-1]) and not last.endswith(words.subject_ending)
        return OBLIQUE if is_oblique else SUBJECT if is_first else NAMED
    if start and text[start - 1] in words.phrase_breaks:
        return OBLIQUE
    # Where subjects are omitted, a sentence that opens with its verb names only other people.
    has_subject = words.natural_gender or words.is_function_word(text[0]) or words.noun(text[0]) or "," in text[1:5]
    return SUBJECT if is_first and (start < 2 or has_subject) else NAMED


def note_subject(focus: Focus, reading: Reading, mentions: list[Mention], words: Lexicon) -> None:
    """A sentence that opens with *the minister* or *she* is about that person, who may speak next."""
    text = reading.lowered
    if reading.sentence.marks[0] != OUTSIDE or (mentions and mentions[0].words.start < _OPENING_WORDS):
        return
    if text[0] in words.subject_pronouns and words.natural_gender:
        if individual := focus.by_pronoun(text[0]):
            focus.note(SUBJECT, individual)
        return
    opens = text[0] in words.determiners or text[0] in words.articles or text[0] in words.indefinite
    for place, word in enumerate(text[: 2 + words.natural_gender + words.head_last]):
        if reading.is_quoted(place) or not (opens or word.endswith(words.subject_ending)):
            continue
        if words.noun(word):
            focus.note(SUBJECT, focus.by_description(text[: place + 1], "person"))
            return
        if words.is_organisation(word):
            focus.note(SUBJECT, reading.sentence.phrase(range(place + 1)))
            return


def note_pronouns(focus: Focus, reading: Reading, found: dict[Mention, Individual], words: Lexicon) -> None:
    """*Lee said she*, or *Lee and her team*, where nobody else nearby could be meant."""
    speakers = {word for statement in reading.statements for word in statement.speaker or ()}
    cue_ends = {statement.cue.stop for statement in reading.statements if statement.cue}
    later, named = deque(found), []
    for place, word in enumerate(reading.lowered):
        focus.genders_seen.add(words.nouns.get(word))
        while later and later[0].words.stop <= place:
            named.append(found[later.popleft()])
        gender = words.pronouns.get(word)
        if not gender or reading.sentence.marks[place] != OUTSIDE or place in speakers:
            continue
        nearby = {party for party in focus.lately(1) if isinstance(party, Individual)}
        nearby -= {found[mention] for mention in later} - set(named)
        owners = {individual for individual in nearby if individual.gender in (gender, None)}
        follows_cue = place in cue_ends or (place - 1 in cue_ends and reading.lowered[place - 1] in words.link_words)
        speaker = named[-1] if named and follows_cue else None
        if word not in words.subject_pronouns or not focus.claim(speaker, word):
            if speaker and speaker in owners and (word not in words.subject_pronouns or len(owners) == 1):
                speaker.learn([Clue(gender, "nearby pronoun", word)])
            elif len(owners) == 1 and (set(named) == owners or len(nearby) == 1):
                owners.pop().learn([Clue(gender, "nearby pronoun", word)])
        focus.genders_seen.add(gender)
