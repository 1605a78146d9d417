import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.analysis.studies import frame, in_blocks, real, study, words

CHANCES = np.resize([0.95, 0.05], 60)


def sitting(seed, chances=CHANCES, reps=3):
    draws = np.random.default_rng(seed).random((len(chances), 1, reps))
    return frame(np.where(draws < chances[:, None, None], "yes", "no"))


def test_a_steady_model_passes():
    result = in_blocks(*map(sitting, range(5))).msa.drift()
    assert result.passed is True and result.table["block"].tolist() == [2, 3, 4, 5]
    assert result.conclusion.startswith("No drift since block 1 is shown, in 4 checks")


def test_false_alarms_are_rare_with_gaps_and_unequal_replicates():
    passed = [
        in_blocks(sitting(seed, reps=4), sitting(seed + 100, reps=2))
        .sample(frac=0.8, random_state=seed)
        .msa.drift()
        .passed
        for seed in range(40)
    ]
    assert np.mean(passed) >= 0.9


def test_changes_that_cancel_are_found_and_listed():
    moved = np.where(np.arange(60) < 10, 1 - CHANCES, CHANCES)
    result = in_blocks(sitting(0), sitting(1), sitting(2, moved)).msa.drift(
        baseline=[1, 2]
    )
    row = result.table.iloc[0]
    assert not result.passed and row["drifted"] and row["lower"] < 0 < row["upper"]
    assert result.items["item_id"].tolist() == list(range(10))
    assert result.items.iloc[0][["before", "after"]].tolist() == ["yes", "no"]
    assert row["changed"] == approx(10 / 60)


def test_a_shift_of_numbers_in_one_model():
    runs = study(reps=4)
    runs["block"] = 1 + (runs["rep"] > 2)
    runs["value"] += 0.3 * ((runs["block"] == 2) & (runs["model_id"] == "m1"))
    result = runs.msa.drift()
    assert result.table["drifted"].tolist() == [False, True]
    assert result.table["shift"].tolist() == approx([0, 0.3], abs=0.06)
    assert "For m1 in block 2, the mean shifted by 0." in words(result)


@pytest.mark.parametrize("runs", [sitting(0), study(60, 1, 1, 3)])
def test_answers_that_stop_being_readable_are_drift_but_errors_are_not(runs):
    unread = runs.assign(value=runs["value"].mask(runs.index < 45))
    result = in_blocks(runs, unread).msa.drift()
    assert not result.passed and result.table["changed"].item() == 0.25
    failed = unread.assign(error=np.where(unread["value"].isna(), "Timeout", None))
    assert in_blocks(runs, failed).msa.drift().passed


def test_open_answers():
    names = frame(np.repeat([f"name {i}" for i in range(300)], 2).reshape(-1, 1, 2))
    changed = names.assign(
        value=names["value"] + np.where(names.index < 20, " Ltd", "")
    )
    assert in_blocks(names, names).msa.drift().passed
    assert not in_blocks(names, changed).msa.drift().passed


def test_what_could_not_be_checked_does_not_pass():
    first = sitting(0).assign(response="text")
    pending = first.assign(response=None, value=None)
    assert in_blocks(first, first, pending).msa.drift().passed
    for later in (
        pending.assign(error="Timeout"),
        first.head(9),
        first.assign(model_id="new"),
    ):
        result = in_blocks(first, later).msa.drift()
        assert not result.passed and result.conclusion.startswith("There are too few")
    assert not first.msa.drift().passed and "nothing to check" in words(
        first.msa.drift()
    )


def test_pending_blocks_share_the_chance_of_a_false_alarm():
    first, second = (sitting(seed).assign(response="text") for seed in (0, 1))
    pending = first.assign(response=None, value=None)
    row = in_blocks(first, second.assign(value="no"), pending).msa.drift().table.iloc[0]
    assert row["p_adjusted"] == 2 * row["p_value"]


def test_blocks_before_the_baseline_are_ignored():
    runs = in_blocks(sitting(0, 1 - CHANCES), sitting(1), sitting(2))
    assert runs.msa.drift(baseline=2).passed
    with pytest.raises(ValueError, match="baseline=7 won't work"):
        runs.msa.drift(baseline=7)


def test_a_change_is_still_found_among_many_checks():
    steady = sitting(0, CHANCES[:20], reps=1)
    runs = pd.concat([steady.assign(block=block) for block in range(1, 121)])
    runs.loc[runs["block"] == 120, "value"] = None
    assert runs.msa.drift().table.query("drifted")["block"].tolist() == [120]


def test_real_drift():
    result = real("studies/primes_drift").msa.drift()
    assert result.table["drifted"].all() and not result.passed
    assert result.table["shift"].tolist() == approx([0.55, -0.62], abs=0.01)
    assert "only a net shift can be seen" in words(result)


def test_groups_print_by_name_and_pass_only_together():
    rows = [
        (field, item, block, "yes" if (field, block) == ("b", 2) or item % 2 else "no")
        for field in "ab"
        for item in range(40)
        for block in (1, 2)
    ]
    runs = pd.DataFrame(rows, columns=["field", "item_id", "block", "value"])
    drifts = runs.assign(prompt_id="p", model_id="m").msa.drift(by="field")
    assert drifts["a"].passed and not drifts.passed
    assert (
        "== b ==\nThere is drift" in repr(drifts) and ">b</h4>" in drifts._repr_html_()
    )


def test_items_that_the_model_begins_to_refuse_do_not_pass_unseen():
    def failing(runs, share, seed):
        fails = np.random.default_rng(seed).random(len(runs)) < share
        error = pd.Series("the model refused", runs.index).where(fails)
        meta = '{"finish_reason": "stop"}'
        return runs.assign(value=runs["value"].mask(fails), error=error, meta=meta)

    old, new = sitting(0, reps=1), sitting(1, reps=1)
    refusing = in_blocks(old, failing(new, 0.4, 2)).msa.drift()
    assert not refusing.passed and "now gave only refusals" in words(refusing)
    assert in_blocks(failing(old, 0.3, 3), failing(new, 0.3, 4)).msa.drift().passed


def test_free_text_does_not_pass_for_steady():
    numbers = np.random.default_rng(0).permutation(240).reshape(2, 40, 1, 3)
    texts = numbers.astype(str).astype(object) + " words"
    result = in_blocks(frame(texts[0]), frame(texts[1])).msa.drift()
    assert not result.passed and "given only once" in words(result)
    names = frame(texts[0, :, :, :1])
    assert in_blocks(names, names).msa.drift().passed


def test_too_little_evidence_is_neither_drift_nor_a_pass():
    runs = sitting(0)
    outage = runs.assign(error=pd.Series("HTTP 500", runs.index)[runs["item_id"] > 9])
    outage["value"] = outage["value"].mask(outage["error"].notna())
    unread = runs.assign(value=None)
    few = frame([[["a"] * 9]] * 2), frame([[["b"] * 9]] * 2)
    for blocks, reason in [
        ((runs, outage), "only 10 of 60 items"),
        ((unread, unread), "no answer has a value"),
        (few, "too few items"),
    ]:
        result = in_blocks(*blocks).msa.drift()
        assert not result.passed and not result.table["drifted"].any()
        assert reason in words(result)
