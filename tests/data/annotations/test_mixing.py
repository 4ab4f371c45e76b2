"""Pathways beside GO, several annotation files, and the weaker qualifiers."""

import gzip

import pytest
from click.testing import CliRunner

from goforest.cli import main
from goforest.data import load_dataset
from goforest.data.term_sources import term_sources
from goforest.errors import InputError

GLYCOLYSIS = ["HK1", "PFKM", "ALDOA", "GAPDH", "PKM", "PGK1", "ENO1", "TPI1", "GPI", "PGAM1"]


def genes_of(dataset, term):
    column = dataset.features["term"].tolist().index(term)
    return set(dataset.genes["symbol"][dataset.X[:, [column]].toarray().ravel() > 0])


@pytest.mark.parametrize(("spell", "code"), [(str.upper, "HSA"), (str.capitalize, "MMU")])
def test_pathways_join_go_each_in_its_own_hierarchy(spell, code):
    options = {"lists": {"hits": list(map(spell, GLYCOLYSIS))}, "without_evidence": ["IEA"]}
    dataset, alone = load_dataset(**options, pathways=["reactome", "hallmark"]), load_dataset(**options)
    glycolysis, metabolism, sources = f"R-{code}-70171", f"R-{code}-1430728", term_sources(dataset.features)
    terms = ["GO:0006096", glycolysis, "HALLMARK_GLYCOLYSIS", "total"]
    assert sources[terms].tolist() == ["GO", "Reactome", "Hallmark", ""]
    assert term_sources(dataset.features.drop(columns="source")).equals(sources)
    assert spell("PFKM") in genes_of(dataset, glycolysis)
    assert genes_of(dataset, glycolysis) < genes_of(dataset, metabolism)
    assert genes_of(dataset, "GO:0006096") == genes_of(alone, "GO:0006096")
    assert dataset.ontology.parents(glycolysis) == [f"R-{code}-70326"]
    edges = dataset.ontology.edges
    assert edges["child"].str.startswith("GO:").equals(edges["parent"].str.startswith("GO:"))
    assert [source.role for source in dataset.sources[1:]] == ["Annotations"] * 3 + ["Ontology"] * 2


def test_reactome_alone_has_the_genes_of_its_source(shared):
    dataset = load_dataset(lists={"hits": GLYCOLYSIS}, annotations="reactome", background="annotated")
    with gzip.open(shared / "shippable/reference/ReactomePathways_2025-09-02.gmt.gz", "rt") as lines:
        line = next(line for line in lines if line.startswith("Citric acid cycle (TCA cycle)\t"))
    _, term, *members = line.rstrip().split("\t")
    assert genes_of(dataset, term) == set(members) - {"MRPS36"} | {"KGD4"}  # renamed since
    assert "Gene Ontology" not in " ".join(source.name for source in dataset.sources)


def test_two_files_mix_whatever_they_call_the_genes(study):
    gaf, gmt = (
        study.write("go.gaf", study.gaf_text()),
        study.write("own.gmt", "mine\t\tsymG0\tG1\tSYMG2\tnew\n"),
    )
    study.labels.append("new,a")
    for files in ([gaf, gmt], [gmt, gaf]):
        dataset = study.load(annotations=files, evidence=["IDA"])
        assert genes_of(dataset, "mine") == {"symG0", "symG1", "symG2", "new"}
        assert len(genes_of(dataset, "GO:0000001")) == 40
        assert term_sources(dataset.features)[["mine", "GO:0000001"]].tolist() == ["own.gmt", "GO"]


def test_the_command_takes_repeated_annotations(study):
    hits = study.write("hits.txt", "\n".join(GLYCOLYSIS))
    gmt = study.write("own.gmt", "\t".join(["mine", "", *GLYCOLYSIS]))
    options = ["--labels", hits, "--annotations", "go", "--annotations", gmt, "--pathways", "hallmark"]
    result = CliRunner().invoke(main, ["check", *map(str, options), "--out", str(study.folder / "out")])
    assert result.exit_code == 0, result.output
    row = (study.folder / "out/genes.tsv").read_text().splitlines()[6]
    assert all(text in row for text in ("PGK1", "GO:0006096", "HALLMARK_GLYCOLYSIS", "mine"))


def test_what_cannot_be_mixed_is_refused(study):
    with pytest.raises(InputError, match="not for taxon 1"):
        study.load(pathways=["reactome"])
    with pytest.raises(InputError, match="Unknown pathways kegg"):
        study.load(pathways=["kegg"])
    other = study.write("other.gaf", study.row("G1", 2, taxon=2))
    with pytest.raises(InputError, match="different taxa"):
        study.load(annotations=[study.write("go.gaf", study.gaf_text()), other])


def test_weak_qualifiers_count_unless_they_are_left_out(study):
    weak = ["acts_upstream_of_or_within_positive_effect", "contributes_to", "colocalizes_with", "enables"]
    study.gaf += [study.row(f"G{i}", 5, qualifier=qualifier) for i, qualifier in enumerate(weak)]
    for without, kept in (([], "0123"), (["acts_upstream_of"], "123"), (["weak"], "3")):
        dataset = study.load(without_qualifiers=without)
        assert genes_of(dataset, "GO:0000005") == {f"symG{i}" for i in kept}
    assert "Left out 1 annotation with the qualifier contributes_to" in study.notes(dataset)
    assert "qualifiers acts_upstream_of, contributes_to" in " ".join(dataset.methods)
    with pytest.raises(InputError, match="no qualifiers"):
        load_dataset(lists={"hits": GLYCOLYSIS}, without_qualifiers=["weak"])
