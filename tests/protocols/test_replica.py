from itertools import permutations

from inkd_protocols.replica import PageReplica


def hello(page):
    return {"type": "hello", "page": {"id": page}}


def stroke(name, revision=1, order=0, page="p"):
    return {"type": "stroke", "page": page, "stroke": name, "revision": revision, "order": order}


def erase(name, revision):
    return {"type": "erase", "page": "p", "strokes": [{"stroke": name, "revision": revision}]}


def shown_after(*messages):
    replica = PageReplica()
    for message in messages:
        replica.apply(message)
    return [(shown["stroke"], shown["revision"]) for shown in replica.strokes]


def test_the_highest_revision_wins_in_any_order():
    history = [stroke("a", 1), erase("a", 2), stroke("a", 3), erase("a", 4)]
    for messages in permutations(history[:3]):
        assert shown_after(hello("p"), *messages) == [("a", 3)]
    for messages in permutations(history):
        assert shown_after(hello("p"), *messages) == []


def test_strokes_are_in_writing_order():
    assert shown_after(hello("p"), stroke("a", order=1), stroke("b")) == [("b", 1), ("a", 1)]


def test_a_snapshot_replaces_the_page():
    before = hello("p"), stroke("a"), stroke("b")
    assert shown_after(*before, hello("p"), stroke("b")) == [("b", 1)]


def test_other_pages_unknown_types_and_commands_are_ignored():
    others = [{"type": "weather"}, {"type": "erase", "strokes": ["b"]}, {"type": "hello"}, {}]
    assert shown_after(hello("p"), stroke("a", page="q"), stroke("b"), *others) == [("b", 1)]
