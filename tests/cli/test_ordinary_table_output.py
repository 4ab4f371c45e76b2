"""An ordinary table meets no genes, terms or GO in what the commands print, the report or the workbook."""

import re

from markupsafe import Markup

from goforest.analysis import load_analysis
from goforest.report.workbook import result_tables
from tests.support.samples import ordinary_table

USERS_TEXT = "long-term gene"
COMMANDS = [
    "check",
    "rank --trees 20",
    "evaluate --trees 10 --folds 2",
    "importance --measure gini --measure permutation --measure depth --measure fisher",
    "test --method decoy --trees 20",
    "test --method xforest --trees 20",
]


def misnomers(text):
    """File names, such as genes.tsv, are the same for all data."""
    text = (
        text.replace(USERS_TEXT, "").replace("long-term…", "").replace("GO Forest", "")
    )  # a figure cuts it short
    wrong = r"\b(?:genes?|terms?|(?-i:GO))\b(?!\.tsv)|annotat|well.studied|\[[^][]*\|[^][]*\]"
    return re.findall(rf".{{0,40}}(?:{wrong}).{{0,40}}", text, re.IGNORECASE)


def test_the_commands_the_report_and_the_workbook_speak_of_rows_and_features(run, tmp_path):
    ordinary_table(tmp_path)
    printed = [run(f"{command} --matrix heart.csv --out out") for command in COMMANDS] + [run("report out")]
    assert [result.exit_code for result in printed] == [0] * len(printed)
    output = "\n".join(result.output for result in printed)

    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    body = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    report = "\n".join([Markup(body.replace("<", " <")).striptags(), *re.findall(r'title="([^"]*)"', body)])

    sheets = result_tables(load_analysis(tmp_path / "out" / "analysis.goforest"))
    workbook = "\n".join([*sheets, *sheets["methods"]["methods"]])

    for text in (output, report, workbook):
        assert USERS_TEXT in text
        assert "200 rows" in text
    assert misnomers(f"{output}\n{report}\n{workbook}") == []
