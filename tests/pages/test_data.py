"""The questions that the Data page asks."""

import pandas as pd

from goforest.data.builtin import builtin_annotations


def test_a_result_that_leaves_things_open_is_asked_about(visitor):
    human = builtin_annotations()
    genes = human.genes["symbol"][human.links["gene"].unique()[100:200]]
    one = pd.DataFrame(
        {"gene": genes, "shift": [-1.5] * 20 + [0.8] * 30 + [0.1] * 50, "label": ["a", "b"] * 50}
    )
    one["FDR"] = [1e-5] * 50 + [0.9] * 50
    table = pd.concat([one.assign(contrast="early", shift=0.1), one.assign(contrast="late")])
    visitor.open("data").set("button_group", "What do you have?", "Table or DE result")
    visitor.app.file_uploader[0].upload("result.csv", table.to_csv(index=False).encode())
    assert "Which classes of result.csv do you want?" in visitor.draw().text
    assert "holds the effect" in visitor.choose("Class column", "up, down or unchanged").text
    assert "Which scale is the column shift" in visitor.choose("Effect column", "shift").text
    assert "down (20)" in visitor.choose("Scale of the effect", "Natural log").text
    assert "up (30)" in visitor.text
    assert "The group early is left out" in visitor.text
    assert "there are no hits to learn from" in visitor.set("number_input", "Log2 fold change", 3).text
    assert "Show the findings" not in visitor.text


def test_lists_that_overlap_are_groups_unless_the_user_says_otherwise(visitor):
    human = builtin_annotations()
    genes = human.genes["symbol"][human.links["gene"].unique()[100:170]].tolist()
    table = pd.DataFrame({"liver": genes[:40], "lung": genes[30:]})
    visitor.open("data").set("button_group", "What do you have?", "Table or DE result")
    visitor.app.file_uploader[0].upload("lists.csv", table.to_csv(index=False).encode())
    assert "Group liver" in visitor.draw().text
    assert "lung (40)" in visitor.text
    assert (
        "Left out 10 genes given more than one class"
        in visitor.choose("Compare the lists", "as classes").text
    )
    assert "Group liver" not in visitor.text
