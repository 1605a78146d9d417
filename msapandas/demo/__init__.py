"""A small sentiment study. Its 40 reviews were written for it, and model-labelled."""

from importlib.resources import files
from typing import cast

import pandas as pd

from msapandas.accessor import Frame

LABELS = ["negative", "neutral", "positive"]
PROMPTS = {
    "question": (
        "Is this review negative, neutral or positive? Answer with one word.\n\n"
        "Review: {text}"
    ),
    "review_first": 'Review: "{text}"\n\nWhat is the sentiment of this review: '
    "positive, neutral or negative?",
    "examples": (
        "Label the sentiment of the last review as negative, neutral or positive.\n\n"
        "Review: It fell apart in a week.\nSentiment: negative\n\n"
        "Review: It comes in two sizes.\nSentiment: neutral\n\n"
        "Review: I could not be happier.\nSentiment: positive\n\n"
        "Review: {text}\nSentiment:"
    ),
}


def reviews() -> Frame:
    """The items: `item_id`, `kind` (plain, mixed or ironic), `reference` and `text`.

    Examples
    --------
    >>> reviews()["kind"].value_counts().to_dict()
    {'plain': 20, 'mixed': 12, 'ironic': 8}
    """
    with files(__name__).joinpath("reviews.csv").open("rb") as file:
        return cast(Frame, pd.read_csv(file))


def truth() -> "pd.Series[float]":
    """A latent value of each review for the mock, with thresholds at -0.5 and 0.5.

    Hard ones lie nearer to those.
    """
    items = reviews().set_index("item_id")
    side = items["reference"].map({"negative": -1.0, "neutral": 0.0, "positive": 1.0})
    return side * items["kind"].map({"plain": 1.5, "mixed": 0.9, "ironic": 0.7})
