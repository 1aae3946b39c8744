"""What the demo writes. Words recur on purpose: a word is neatened by its earlier fellows."""

DEMO_TEXT = (
    "Hello! This writer is synthetic. You can take over at any time.\n"
    "When the hand is in a hurry, the same word never comes out the same: "
    "the hand slips a little here, and the hand slips a little there. "
    "But the more the hand writes the same word, the more inkd learns how "
    "the hand meant to write that word. The little slips cancel out, and "
    "the writing comes out neater, in the same hand.\n"
    "Now you take over: write here with a mouse, a finger or a pen. "
    "Write the same word again and again and again, then switch from "
    "neat to raw and see how the writing comes out."
)
