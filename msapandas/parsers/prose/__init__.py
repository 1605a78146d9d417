"""Reading a label or a number out of prose. docs/parser-rules.md states the rules.

A reply passes through these in turn:

- `cleaning` removes markup;
- `labels` or `numerals` finds each `candidate`;
- `sentences` judges each by the `words` around it, and `lists` by its neighbours;
- `rules` picks the winner, from the `set_forms` or else from the prose;
- `doubts` and `unfinished` look for a reason to withdraw it.
"""
