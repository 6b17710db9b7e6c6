import json

QUOTE = "«No habrá recortes», aseguró la ministra Ana Gil."


def printed(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_bad_rows_give_errors_and_the_rest_go_on(cli):
    rows = [{"id": 1}, {"id": 2, "text": QUOTE, "lang": "ES-es"}, {"id": 3, "text": "Hej", "lang": "sv"}]
    rows += [{"id": 4, "text": ""}, {"id": 5, "text": "Ana \ud800 dijo", "lang": "es"}]
    done = cli("tag", "--jsonl", "-", stdin="\n".join([*map(json.dumps, rows), "", "{broken"]))
    missing, good, swedish, empty, surrogate, broken = printed(done)
    assert done.returncode == 1
    assert good["sources"] == [{"name": "Ana Gil", "gender": "F", "evidence": "grammar: ministra"}]
    assert (empty["quotes"], surrogate["id"]) == ([], 5)
    assert "text" in missing["error"]
    assert "'sv'" in swedish["error"]
    assert "line 7" in broken["error"]


def test_sentences_get_a_label_each(cli):
    rows = [{"id": "a", "text": QUOTE, "lang": "es"}, {"id": "b", "text": "Ayer llovió.", "lang": "es"}]
    done = cli("tag", "--sentences", "--jsonl", "-", stdin="\n".join(map(json.dumps, rows)))
    assert printed(done) == [{"id": "a", "label": "F"}, {"id": "b", "label": "Other"}]


def test_language_of_a_file_is_detected(cli, tmp_path):
    (tmp_path / "draft.txt").write_text(QUOTE, "utf-8-sig")
    (row,) = printed(cli("tag", "draft.txt"))
    assert (row["id"], row["lang"], row["quotes"][0]["start"]) == ("draft.txt", "es", 0)


def test_call_without_input_gives_one_line_and_status_2(cli):
    done = cli("tag")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_running_a_model_leaves_no_telemetry_in_the_home_folder(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    home = tmp_path / "home"
    home.mkdir()
    env = {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    done = cli("tag", "--jsonl", "-", stdin=json.dumps({"id": 1, "text": QUOTE, "lang": "es"}), env=env)
    assert (done.returncode, list(home.iterdir())) == (0, [])
