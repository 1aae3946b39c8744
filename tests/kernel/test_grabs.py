"""scenes/grabs.py plays what is judged here."""


def test_a_rivals_grab_is_explained(seen_in_guest):
    seen = seen_in_guest("pad_and_rival")

    assert seen["refusal"].startswith(f"{seen['node']}: another program has grabbed it")


def test_the_pads_keys_are_read_and_kept_from_the_desktop_only_while_grabbed(seen_in_guest):
    seen = seen_in_guest("pad_and_rival")

    assert seen["keys"] == [2, 0]
    assert (seen["desktop hears grabbed"], seen["desktop hears released"]) == (False, True)
