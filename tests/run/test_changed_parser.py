"""Two parsers' values are never mixed unseen."""

import pytest

import msapandas as msa
from tests.studies import Counting, design, run


def answering():
    return Counting(lambda _: "Yes")


@pytest.fixture
def first_block(store):
    return run(design(2, blocks=2), answering(), str.lower, store=store, block=1)


@pytest.mark.parametrize(
    "second",
    [
        lambda calls: (calls, {"resume": True}),
        lambda calls: (calls, {"block": 2}),
        lambda calls: (calls.query("block == 2"), {}),
    ],
)
def test_another_parser_is_refused_before_any_call(store, first_block, second):
    (calls, options), backend = second(design(2, blocks=2)), answering()
    with pytest.raises(ValueError, match=r"'YES' in place of 'yes'.*reparse=True"):
        run(calls, backend, str.upper, store=store, **options)
    assert not backend.calls


def test_so_it_is_without_a_store(first_block):
    with pytest.raises(ValueError, match="reparse"):
        run(first_block, answering(), str.upper, resume=True)


@pytest.mark.parametrize(("reparse", "earlier"), [(True, "YES"), (False, "yes")])
def test_reparse_chooses_and_the_store_stays(
    store, first_block, reparse, earlier, caplog
):
    options = {"store": store, "resume": True}
    runs = run(design(2, blocks=2), answering(), str.upper, reparse=reparse, **options)
    assert runs.value.tolist() == [earlier, earlier, "YES", "YES"] and not caplog.text
    assert msa.read_runs(store).value.tolist() == ["yes", "yes", "YES", "YES"]
    run(design(2, blocks=2), answering(), str.upper, **options)
    assert caplog.text.count("The parser was changed") == 2


def test_reparse_works_on_a_finished_study(store, first_block):
    runs = run(
        design(2), answering(), str.upper, store=store, resume=True, reparse=True
    )
    assert runs.value.tolist() == ["YES", "YES"]


def test_values_from_parse_stay(store, first_block):
    runs = run(
        first_block.msa.parse(str.upper),
        answering(),
        str.upper,
        store=store,
        resume=True,
    )
    assert runs.value.tolist() == ["YES"] * 4
    cleared = run(runs.msa.parse(lambda _: None), answering(), store=store, resume=True)
    assert cleared.value.isna().all()


def test_another_prompt_in_the_store_may_have_had_its_own(store, first_block):
    runs = run(design(1, {"other": "{text}"}), answering(), len, store=store)
    assert runs.value.tolist() == ["3"]


def test_values_stay_through_a_change_of_type(store, first_block):
    parsed = first_block.head(2).msa.parse(len).astype({"value": float})
    runs = run(parsed.dropna(axis=1, how="all"), answering(), store=store, resume=True)
    assert runs.value.tolist() == ["3", "3"]


@pytest.mark.parametrize(
    ("first", "second", "retried"), [(str, lambda _: None, 1), (lambda _: None, str, 0)]
)
def test_this_parser_decides_which_cut_off_answers_gave_no_value(
    store, first, second, retried
):
    backend = Counting(lambda _: {"text": "So", "meta": {"finish_reason": "length"}})
    run(design(1), backend, first, store=store)
    run(
        design(1),
        backend,
        second,
        store=store,
        resume=True,
        reparse=True,
        retry_cut_off=True,
    )
    assert len(backend.calls) == 1 + retried
