"""Windows: how a file is cut, what an edit costs, and how windows are shared among threads and stored."""

import threading
from itertools import count, islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reviewer_helpers import TINY, Store, byte_tokenizer, tiny_reviewer

from varmisuse.detect.reviewer.api import Job, load_reviewer
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.detect.reviewer.tokens import Lexer
from varmisuse.detect.reviewer.windows import MASK, Text
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import parse

LEXER = Lexer(byte_tokenizer())
FUNCTIONS = [f"def f{number}(a, b):\n    cost = a * {number}\n    return cost + b\n\n\n" for number in range(40)]
PIECES = ["größe", " = ", "f(a)", "\n", "\n    ", "# 注释 ", "'" + "é" * 300 + "'", "[MASK]", ", x" * 90, "\t", "\0"]


def parsed(source):
    return parse(source, language_of("a.py"), ask_judge=False)


def text_of(source):
    file = parsed(source)
    return Text(file.source, Sites(file.source, file.reading.tree), LEXER, TINY.window)


@pytest.fixture
def reviewer(tmp_path):
    return load_reviewer(*tiny_reviewer(tmp_path), 3, print)


def review(reviewer, source, store, spans=None):
    (detections,) = reviewer.review([Job(parsed(source), [], True, spans)], store, lambda done, total: None)
    return detections


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_passages_cover_the_file_and_every_window_fits(source):
    text = text_of(source)
    passages = text.passages()
    assert (passages[0].start, passages[-1].stop) == (0, len(source.encode()))
    assert all(earlier.stop == later.start for earlier, later in pairwise(passages))
    for passage in passages:
        window = text.window(text.around(passage), {})
        assert len(window.ids) <= TINY.window + 2
        assert LEXER.mask not in window.ids
        assert set(text.sites.starting_in(*passage)) <= set(window.sites)
        assert (window.last - window.first + 1).tolist()[1:] == [len(name) for name in window.names[1:]]


def test_a_mask_hides_a_name_and_its_length():
    windows = []
    for name in ("größe", "b"):
        text = text_of(f"# é\nx = {name} + 1\n")
        windows.append(text.window(text.around_site(1), {1: MASK}))
    assert windows[0].ids.tolist() == windows[1].ids.tolist()
    assert windows[0].ids[windows[0].first[2]] == LEXER.mask


def test_passages_start_at_functions():
    source = "".join(FUNCTIONS)
    passages = text_of(source).passages()
    assert len(passages) > 10
    assert all(source.startswith("def ", passage.start) for passage in passages)


@pytest.mark.parametrize("place", [0, 13, 27])
def test_an_edit_changes_only_the_windows_near_it(place):
    def windows(functions):
        text = text_of("".join(functions))
        return {text.window(text.around(passage), {}).ids.tobytes() for passage in text.passages()}

    edited = [*FUNCTIONS[:place], "def g(x):\n    return x\n\n\n", *FUNCTIONS[place:]]
    assert 1 <= len(windows(edited) - windows(FUNCTIONS)) <= 4


def test_stored_windows_are_not_read_again_and_damaged_ones_are(reviewer, monkeypatch):
    source, store = "".join(FUNCTIONS[:6]), Store()
    first = review(reviewer, source, store)
    assert first
    assert review(reviewer, source, Store(dict.fromkeys(store, b"\xc1"))) == first
    monkeypatch.setattr(reviewer.network, "answer", lambda *_: pytest.fail("a window was read again"))
    assert review(reviewer, source, store) == first


def test_spans_give_what_the_whole_file_gives_there_for_fewer_windows(reviewer):
    source = "".join(FUNCTIONS[:15])
    start = source.index("def f7")
    span = (start, start + len(FUNCTIONS[7].rstrip()))
    whole_store, part_store = Store(), Store()
    expected = [found for found in review(reviewer, source, whole_store) if span[0] <= found.offset < span[1]]
    assert expected
    assert review(reviewer, source, part_store, [span]) == expected
    assert len(part_store) < len(whole_store) / 5
    assert review(reviewer, source, None, []) == []


def test_results_come_in_order_whatever_the_threads_and_jobs_are_taken_lazily(reviewer):
    sources = ["".join(FUNCTIONS[: 7 - number]) for number in range(8)]
    alone = [review(reviewer, source, Store()) for source in sources]
    taken, progress = count(), []
    jobs = (Job(parsed((sources + FUNCTIONS)[number]), [], True) for number in taken)
    results = reviewer.review(jobs, Store(), lambda *counts: progress.append(counts))
    assert list(islice(results, 8)) == alone
    results.close()
    assert next(taken) < 20
    assert all(done <= total for done, total in progress)
    assert sum(done == total for done, total in progress) == 7  # the last file is empty


def test_an_interrupted_review_stops_its_threads_and_resumes(reviewer):
    source, store = "".join(FUNCTIONS[:10]), Store()

    def interrupt(done, total):
        if done >= 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(reviewer.review([Job(parsed(source), [], True)], store, interrupt))
    kept = len(store)  # equal windows share an entry
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("reviewer")]
    assert review(reviewer, source, store) == review(reviewer, source, Store())
    assert 0 < kept < len(store)
