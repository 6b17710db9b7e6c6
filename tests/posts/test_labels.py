from pathlib import Path

from newsvoices.extractor.dom import parse
from newsvoices.schemas.posts import Post, PostField, PostRecords
from tests.support.discussions import ARTICLE_URL, COMMENT, NAMES, TEXTS, commented
from training.posts.examples import Reading, read
from training.posts.threads import Thread, match, tally
from training.posts.usernames import WordModel, automatic_examples, rarest

THREAD = Thread(Path("ferry.html"), ARTICLE_URL, "courier.example")


def test_name_made_of_common_words_is_not_rare():
    model = WordModel(["the admin said that a travel bug is a bug", "a guest of the admin is a guest"])
    names = ["Admin", "guest", "travelbug", "travelbug61"]
    assert rarest(names, model, 0.25) == {"travelbug61"}
    assert rarest(names, model, 0.5) == {"travelbug61", "travelbug"}


def test_rare_username_labels_its_field_and_no_other():
    reading = read(THREAD, parse(commented(COMMENT.replace("</b>", "</b><i>Subscriber</i>")).encode()))
    labels = {example.field.values[1]: example.is_author for example in automatic_examples(reading, {"marsh_wren61"})}
    assert labels == {"Odile Ferrant": True, "Subscriber": False}
    assert list(automatic_examples(reading, {"nobody_here7"})) == []


def test_list_of_threads_gives_no_labels():
    titles = PostField(values=dict(enumerate(TEXTS[:2])), features={"linked": 1})
    records = PostRecords(texts=("4 views", "9 views"), fields=(titles, PostField(values=dict(enumerate(NAMES[:2])))))
    assert list(automatic_examples(Reading(THREAD, records, {}), {"marsh_wren61"})) == []


def test_author_is_right_only_on_the_post_that_they_wrote():
    labelled = tuple(Post(author=name, text=text) for name, text in zip(NAMES[:3], TEXTS, strict=False))
    found = [Post(author="@Marsh_Wren61", text=TEXTS[0]), Post(author=NAMES[2], text=TEXTS[1])]
    thread = Thread(THREAD.path, None, THREAD.site, labelled)
    counts = tally(thread, found, match(labelled, [post.text for post in found]))
    assert counts == {"labelled": 3, "found": 2, "right": 1}
