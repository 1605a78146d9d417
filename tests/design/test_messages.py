import json
import pickle
import sqlite3
from contextlib import closing
from io import StringIO

import pandas as pd
import pytest

ITEMS = pd.DataFrame(
    {"item_id": ["a", "b"], "text": ["één", 'a "two"\n\\{text}'], "shop": ["X", "Y"]}
)


def turn(role, content):
    return {"role": role, "content": content}


FEW_SHOT = [
    turn("user", 'At {shop}:\t"good"'),
    turn("assistant", '{"label": "positive"}'),
    turn("user", "At {shop}: {text}"),
]


def design(prompts="Rate: {text}", models="m", items=ITEMS, **options):
    return items.msa.design(prompts, models, **{"reps": 1, "order": "fixed"} | options)


def digests(calls):
    return {row.prompt_id: row.prompt.template for row in calls.itertuples()}


def test_the_system_message_is_a_template():
    calls = design(system="You work at {shop}.")
    assert calls.system.tolist() == ["You work at X.", "You work at Y."]
    assert calls.prompt_id.tolist() == ["P1", "P1"] and "base_prompt" not in calls


def test_an_item_column_named_system_is_sent_only_when_asked_for():
    items = ITEMS.assign(system=["SAP", "DeepL"])
    with pytest.raises(ValueError, match=r"system='\{system\}'.*system=''"):
        design(items=items)
    sent = design(items=items, system="{system}")
    assert sent.system.tolist() == sent.item_system.tolist() == ["SAP", "DeepL"]
    data = design("{system}: {text}", items=items, system="")
    assert data.system.tolist() == ["", ""]
    assert data.loc[0, ["prompt", "item_system"]].tolist() == ["SAP: één", "SAP"]


def test_earlier_turns_are_filled_and_kept_as_json():
    quoting = [turn("system", "Judge {text}"), turn("user", "Well?")]
    calls = design({"few": FEW_SHOT, "plain": "{text}", "quoting": quoting})
    few, plain, quoted = calls[calls.item_id == "b"].itertuples()
    assert few.prompt == "At Y: " + ITEMS.text[1]
    assert json.loads(few.msa_turns) == [turn("user", 'At Y:\t"good"'), FEW_SHOT[1]]
    assert plain.msa_turns == "[]"
    assert json.loads(quoted.msa_turns) == [turn("system", "Judge " + ITEMS.text[1])]
    assert calls.msa_turns[2] == '[{"role":"system","content":"Judge één"}]'


def test_a_list_may_start_with_a_system_message_if_system_is_empty():
    prompts = {"p": [turn("system", "Be brief."), turn("user", "{text}")]}
    assert design(prompts, system="").system.tolist() == ["", ""]
    with pytest.raises(ValueError, match="system= gives another"):
        design(prompts, system="Be kind.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prompts": FEW_SHOT}, "give it an id"),
        ({"prompts": {"p": []}}, "none of them empty"),
        ({"prompts": {"p": FEW_SHOT[:2]}}, "'p' ends with the role 'assistant'"),
        ({"prompts": {"p": ["{text}"]}}, "message 1.*'role' and 'content'"),
        ({"prompts": {"p": [FEW_SHOT[2] | {"name": "x"}]}}, "'role' and 'content'"),
        ({"prompts": {"p": [turn("human", "{text}")]}}, "'human'.*'user'"),
        ({"prompts": {"p": [turn("user", None)]}}, "content None"),
        ({"prompts": {"p": [turn("user", "{txet}"), *FEW_SHOT]}}, "message 1.*'text'"),
        ({"prompts": {"p": [turn("user", "Hello")]}}, "no placeholder"),
        (
            {"prompts": {"p": [FEW_SHOT[0], turn("system", "x"), FEW_SHOT[2]]}},
            "put it first",
        ),
        ({"system": ["a", "b"]}, r"system=\['a', 'b'\].*vary="),
        ({"system": "{shpo}"}, "^system .*Did you mean 'shop'"),
        ({"system": "{shop}", "items": ITEMS.assign(shop=["X", None])}, "items 'b'"),
    ],
)
def test_bad_messages_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        design(**arguments)


def test_the_templates_digest_never_changes():
    # Stores hold it. It begins the SHA-256 of [["user", ["Rate: ", "text", ""]]].
    assert digests(design()) == {"P1": "8e89b7ab4cc6"}
    assert digests(design({"p": FEW_SHOT}, system="Be brief.")) == {"p": "3908093bb058"}


def test_the_digest_follows_the_messages_and_nothing_else():
    same = [
        design(system=""),
        design(items=ITEMS.assign(text="other", more=1)),
        design(["Rate: {text}", "{text}?"], ["x", "y"], settings={"seed": [1, 2]}),
        design({"p": [turn("user", "Rate: {text}")]}),
        design("{verb}: {text}{end}", vary={"verb": ["Rate", "Say"], "end": [""]}),
    ]
    assert {calls.prompt[0].template for calls in same} == {digests(design())["P1"]}

    different = [
        design(),
        design("Rate: {shop}"),
        design("Rate:  {text}"),
        design(system="Be brief."),
        design({"p": [turn("user", "Hi"), turn("user", "Rate: {text}")]}),
        design({"p": [turn("assistant", "Hi"), turn("user", "Rate: {text}")]}),
    ]
    assert len({calls.prompt[0].template for calls in different}) == len(different)


def test_each_prompt_id_has_one_digest():
    calls = design(
        "{text} {shop}",
        system="{persona}",
        vary={"persona": ["", "Be kind."]},
        rotate={"A": "text", "B": "shop"},
    )
    pairs = {(row.prompt_id, row.prompt.template) for row in calls.itertuples()}
    assert len(pairs) == len({digest for _, digest in pairs}) == 4


@pytest.mark.parametrize(
    "change",
    [
        lambda calls: calls.take([3, 0]),
        lambda calls: calls[calls.item_id == "b"].copy(),
        lambda calls: calls.sample(3, random_state=0),
        lambda calls: calls.sort_values("prompt"),
        lambda calls: calls.merge(ITEMS, on="item_id"),
        lambda calls: pd.concat([calls.head(1), calls.tail(1)]),
        lambda calls: pickle.loads(pickle.dumps(calls)),
    ],
)
def test_prompts_keep_their_digest_when_the_frame_is_rearranged(change):
    calls = design(["{text}", "{text}!"], reps=2)
    assert digests(change(calls)).items() <= digests(calls).items()


def test_a_design_is_saved_as_plain_text(tmp_path):
    calls = design({"few": FEW_SHOT}, system="{shop}", settings={"stop": [["."]]})
    with closing(sqlite3.connect(":memory:")) as database:
        calls.to_sql("calls", database, index=False)
        from_sql = pd.read_sql("select * from calls", database)
    calls.to_parquet(tmp_path / "calls.parquet")
    copies = [
        from_sql,
        pd.read_parquet(tmp_path / "calls.parquet"),
        pd.read_csv(StringIO(calls.to_csv(index=False))),
        pd.read_json(StringIO(calls.to_json())),
    ]
    for copy in copies:
        assert copy.to_dict("list") == calls.to_dict("list")


def test_rows_share_their_text():
    calls = design(
        {"few": [turn("user", "An example."), turn("user", "{text}")]},
        system="{persona}",
        vary={"persona": ["Be kind.", "Be harsh."]},
        settings={"seed": [1, 2]},
        reps=3,
    )
    copies = {name: len(set(map(id, calls[name]))) for name in ("prompt", "system")}
    assert copies == {"prompt": 4, "system": 2}
    assert len(set(map(id, calls.msa_turns))) == 1
