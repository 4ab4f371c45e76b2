"""Pasting and uploading gene lists."""

from playwright.sync_api import expect

from goforest.data.builtin import builtin_annotations
from tests.support.steps import click, paste, report, upload


def test_an_untidy_list_gives_every_gene_and_a_result_is_asked_about(tab, tmp_path):
    human = builtin_annotations()
    genes = human.genes["symbol"].iloc[human.links["gene"].unique()[:60]].tolist()
    tab.open("data")
    paste(tab, ["My best hits", *(f"[{at + 1}] {' '.join(genes[at : at + 10])}" for at in range(0, 60, 10))])
    expect(report(tab).get_by_role("row").filter(has_text="my genes").first).to_contain_text("60")
    expect(report(tab)).to_contain_text("No identifier (7)")
    expect(report(tab)).to_contain_text("My best hits")

    result = tmp_path / "de.csv"
    result.write_text(
        "gene,logFC,FDR\n" + "".join(f"{gene},2.{i},0.01\n" for i, gene in enumerate(genes[:45]))
    )
    upload(tab, "list-0", result)
    expect(tab.main).to_contain_text("Which genes are the hits?")
    expect(report(tab).get_by_role("row")).to_have_count(0)
    click(tab, "Every row is a hit")
    expect(report(tab).get_by_role("row").filter(has_text="my genes").first).to_contain_text("45")
