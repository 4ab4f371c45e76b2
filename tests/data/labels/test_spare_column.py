import pandas as pd

from goforest.data import load_dataset

SYMBOLS = {
    "ENSG00000141510": "TP53",
    "ENSG00000012048": "BRCA1",
    "ENSG00000139618": "BRCA2",
    "ENSG00000149311": "ATM",
}


def test_a_retired_id_is_rescued_by_its_symbol_but_not_by_an_alias_or_a_repeat():
    unknown = {"ENSG00000999991": "SPON1", "ENSG00000999992": "HER2", "ENSG00000999993": "TP53"}
    others = {f"ENSG{number:011}": "" for number in (111640, 67225, 149925, 156515, 152556, 74800, 102144)}
    table = pd.DataFrame((SYMBOLS | others | unknown).items(), columns=["gene_id", "symbol"])
    table["class"] = ["a", "b"] * 7
    dataset = load_dataset(labels=table, min_genes=1, min_class_size=2)
    fates = dataset.report.genes.set_index("gene")["status"]
    assert "SPON1" in set(dataset.genes["symbol"])
    assert fates[["ENSG00000999992", "ENSG00000999993"]].tolist() == ["unmatched", "unmatched"]
